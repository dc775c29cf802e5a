// `watch --snapshot`.
import { basename, resolve } from 'node:path';
import { isSnapshotName, SnapshotFiles } from '../../files/snapshots/followed-files.js';
import { judgeFleet } from '../../model/fleet/fleet.js';
import type { Host } from '../../model/host.js';
import { oneLine } from '../../model/text.js';
import type { Monitor } from '../../monitor/monitor.js';
import { SnapshotWriter } from '../../reports/snapshot-writer.js';

/** The other machine that keeps this file current, as when one command line was copied to several. */
async function otherWriterOf(file: string, host: Host): Promise<string | undefined> {
  const entry = judgeFleet(await new SnapshotFiles([file], host.cwd).read(), host.now())[0]?.[0];
  return entry?.state === 'current' && entry.name !== host.name ? entry.name : undefined;
}

/** Rejects if the first snapshot cannot be written. */
export async function startSnapshotWriter(file: string, monitor: Monitor, host: Host): Promise<SnapshotWriter> {
  const warn = (message: string): void => console.error(`mcptether: ${message}`);
  const other = await otherWriterOf(file, host);
  const writer = new SnapshotWriter({
    file: resolve(host.cwd, file),
    feed: monitor,
    now: host.now,
    onFailure: (message) => {
      warn(message);
      monitor.logWarning('snapshot-failed', oneLine(message));
    },
  });
  await writer.start();
  // Not an error: a container that was killed comes back under a new name.
  if (other !== undefined) warn(`${other} has just written ${file} too. Give each machine a file of its own.`);
  if (!isSnapshotName(basename(file)))
    warn(`--from FOLDER will not find ${file}: it reads only *.json, and no hidden file.`);
  return writer;
}
