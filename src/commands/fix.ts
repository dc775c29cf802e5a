import { hasFailed } from '../model/reply.js';
import { lookThrough } from '../monitor/actions/look-through.js';
import { harmLines } from '../monitor/harm-lines.js';
import { Monitor } from '../monitor/monitor.js';
import { proposeRepairs } from '../repair/propose.js';
import { defineCommand, type ValuesOf } from './command.js';
import { DIAGNOSIS, SELECTION, yes as yesFlag } from './flags.js';
import { optionsOf, thisInstallation } from './monitor-options.js';
import { membersNamed } from './named.js';
import { converse, print } from './output.js';
import { oneOf } from './values.js';

const FLAGS = {
  yes: { ...yesFlag, help: 'apply without asking' },
  wrap: { usage: '--wrap', help: 'put healthy stdio servers under mcptether wrap too' },
  unwrap: { usage: '--unwrap', help: 'take servers out of mcptether wrap', conflicts: 'wrap' },
  shared: { usage: '--shared', help: "allow edits to a project's shared file" },
  keep: {
    usage: '--keep <scope>',
    help: 'reduce a server to its entry in this scope: local, project or user',
    read: oneOf(['local', 'project', 'user']),
  },
  whitelistAdd: { usage: '--whitelist-add', help: 'add stripped tools to the whitelist' },
  endOrphans: { usage: '--end-orphans', help: 'end servers whose agent is gone or has abandoned them' },
  ...SELECTION,
  ...DIAGNOSIS,
};

async function fix(flags: ValuesOf<typeof FLAGS>, [name]: readonly string[]): Promise<number> {
  const { wrap, unwrap, shared, keep, whitelistAdd, endOrphans, production, yes = false } = flags;
  // Only adding tools needs to know them. Without it, `fix` in a container's entrypoint starts no server.
  const monitor = new Monitor(optionsOf(flags, { followAgents: false, probing: whitelistAdd ? 'once' : 'never' }));
  try {
    await monitor.settle();
    const harm = harmLines(monitor.collectors.survival.harms(), monitor.collectors.shown);
    if (harm.length > 0) {
      print([...harm, { text: 'Nothing was changed.', tone: 'plain' }]);
      return 2;
    }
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
    const offer = await proposeRepairs(lookThrough(monitor), monitor.options.host, thisInstallation(), options);
    const reply = await converse(offer, yes);
    return reply.kind !== 'question' && hasFailed(reply) ? 2 : 0;
  } finally {
    await monitor.close();
  }
}

export const command = defineCommand({
  flags: FLAGS,
  examples: [
    ['mcptether fix', 'show, then ask'],
    ['mcptether fix --wrap --yes', "in a container's entrypoint"],
    ['mcptether fix agent-hub --keep user', 'one scope'],
  ],
  run: fix,
});
