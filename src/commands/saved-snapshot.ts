import { resolve } from 'node:path';
import { loadSnapshot } from '../files/snapshot-file.js';
import type { Host } from '../model/host.js';
import type { Snapshot } from '../model/snapshot.js';
import type { MonitorFlags } from './monitor-options.js';
import { givenFlags, warnIgnoredFlags, refuseFlags } from './unused-flags.js';

/** Loads the file of `--from`. Its servers and findings were fixed when it was saved, so no flag can change them. */
export function loadSavedSnapshot(
  file: string,
  flags: MonitorFlags,
  host: Host,
  /** The command's own flags that cannot apply either, by name. */
  others: Readonly<Record<string, unknown>> = {},
): Snapshot {
  const where = 'with --from, which shows a snapshot as it was saved';
  refuseFlags(
    givenFlags({
      '--project': flags.project,
      '--client': flags.client,
      '--server': flags.server,
      '--whitelist': flags.whitelist,
      '--production': flags.production,
      ...others,
    }),
    where,
  );
  warnIgnoredFlags(givenFlags({ '--trust-project': flags.trustProject, '--timeout': flags.timeout }), where);
  return loadSnapshot(resolve(host.cwd, file));
}
