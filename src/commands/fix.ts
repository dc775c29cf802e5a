import { hasFailed } from '../model/reply.js';
import { lookThrough } from '../monitor/actions/look-through.js';
import { Monitor } from '../monitor/monitor.js';
import { offerRepairs } from '../repair/offer.js';
import type { RepairOptions } from '../repair/options.js';
import { type Flags, optionsOf, thisInstallation } from './flags.js';
import { membersNamed } from './named.js';
import { converse } from './output.js';

type FixFlags = Flags &
  Pick<RepairOptions, 'wrap' | 'unwrap' | 'shared' | 'keep' | 'whitelistAdd' | 'endOrphans'> & {
    readonly yes?: boolean;
  };

export async function fix(name: string | undefined, flags: FixFlags): Promise<number> {
  const { wrap, unwrap, shared, keep, whitelistAdd, endOrphans, production, yes = false } = flags;
  // Only adding tools needs to know them. Without it, `fix` in a container's entrypoint starts no server.
  const monitor = new Monitor(optionsOf(flags, { followAgents: false, probing: whitelistAdd ? 'once' : 'never' }));
  try {
    await monitor.settle();
    const serverIds =
      name === undefined ? undefined : membersNamed(monitor, name).map(({ registered }) => registered.id);
    const options = {
      serverIds,
      wrap,
      unwrap,
      shared,
      keep,
      whitelistAdd,
      endOrphans,
      production,
      asked: yes ? 'yes' : 'terminal',
    } as const;
    const offer = await offerRepairs(lookThrough(monitor), monitor.options.host, thisInstallation(), options);
    const reply = await converse(offer, yes);
    return reply.kind !== 'question' && hasFailed(reply) ? 2 : 0;
  } finally {
    await monitor.close();
  }
}
