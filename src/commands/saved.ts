import { resolve } from 'node:path';
import { loadSnapshot } from '../files/snapshot-file.js';
import type { Snapshot } from '../model/snapshot.js';
import type { MonitorFlags } from './monitor-options.js';
import { givenOf, ignoreFlags, refuseFlags } from './unused-flags.js';

/** The snapshot of `--from`. It was selected and judged when it was taken, so no flag can narrow it or tighten its gate. */
export function openSaved(file: string, flags: MonitorFlags & { readonly baseline?: string }): Promise<Snapshot> {
  const where = 'with --from, which shows a snapshot as it was saved';
  refuseFlags(
    givenOf({
      '--project': flags.project,
      '--client': flags.client,
      '--server': flags.server,
      '--whitelist': flags.whitelist,
      '--production': flags.production,
      '--baseline': flags.baseline,
    }),
    where,
  );
  ignoreFlags(givenOf({ '--trust-project': flags.trustProject, '--timeout': flags.timeout }), where);
  return loadSnapshot(resolve(file));
}
