// The file of `check --save-baseline`: only names, sorted, so that it diffs cleanly and fits any checkout.
import { relative, resolve } from 'node:path';
import * as z from 'zod';
import { serverId } from '../clients/discovery.js';
import { realPath } from '../files/folders.js';
import { loadStored } from '../files/snapshots/load.js';
import { writeAtomically } from '../files/write-atomically.js';
import type { Baseline } from '../model/baseline.js';
import { CLIENT_IDS } from '../model/client.js';
import { openEnum } from '../model/open-enum.js';
import { valueAt } from '../model/record.js';
import { type Server, type Snapshot, snapshotSchema } from '../model/snapshot.js';
import { messageOf } from '../model/text.js';

const baselineSchema = z.object({
  version: z.literal(1),
  baseline: z.array(
    z.object({
      name: z.string(),
      client: openEnum(CLIENT_IDS),
      /** Only where two servers share a name and a client: the file or project of this one, from the first project. */
      from: z.string().optional(),
      tools: z.array(z.string()),
    }),
  ),
});

/** Opens such a file, or a saved snapshot. */
export function loadBaseline(file: string, project: string): Baseline {
  const stored = loadStored<z.infer<typeof baselineSchema> | Snapshot>(file, 'snapshot or baseline', (value) =>
    valueAt(value, 'baseline') === undefined ? snapshotSchema : baselineSchema,
  );
  if ('servers' in stored) return stored;
  return {
    servers: stored.baseline.map(({ name, client, from = '', tools }) => ({
      id: serverId(client, name, resolve(project, from)),
      name,
      client,
      tools: { offered: tools },
    })),
  };
}

function baselineOf(servers: readonly Server[], project: string): z.infer<typeof baselineSchema> {
  const records = servers.map(({ id, name, client, tools }) => {
    const isAmbiguous = servers.some((other) => other.id !== id && other.name === name && other.client === client);
    const from = isAmbiguous ? relative(project, id.slice(serverId(client, name, '').length)) : undefined;
    return { name, client, from, tools: [...new Set(tools?.offered)].sort() };
  });
  const keyOf = ({ name, client, from }: (typeof records)[number]): string => [name, client, from].join('\0');
  return { version: 1, baseline: records.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)) };
}

/** Throws, and leaves the file as it was, unless every server was listed: a gap would let its tools vanish unseen. */
export function saveBaseline(file: string, { servers, findings, projects: [project = ''] }: Snapshot): void {
  const refuse = (reason: string): Error => new Error(`${file} was not written: ${reason}.`);
  const wanted = servers.filter(({ registrations }) =>
    registrations.some(({ state }) => state === 'active' || state === 'unapproved' || state === 'invalid'),
  );
  const unlisted = wanted.filter(({ tools, probe }) => !tools || probe.state !== 'ok').map(({ name }) => name);
  if (unlisted.length > 0)
    throw refuse(`the tools of ${unlisted.join(', ')} were not listed. Mend that, or choose the others with --server`);
  if (findings.some(({ rule, severity }) => rule === 'config-unreadable' && severity === 'error'))
    throw refuse('a config file cannot be read');
  if (wanted.length === 0) throw refuse('no server was found');
  try {
    writeAtomically(realPath(file), `${JSON.stringify(baselineOf(wanted, project), null, 2)}\n`, 0o666);
  } catch (error) {
    throw refuse(messageOf(error));
  }
}
