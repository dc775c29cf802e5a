import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Snapshot } from '../../model/snapshot.js';
import { codeOf } from '../../model/text.js';

/** Writes a new file, readable by its owner alone, and returns its path. A write that fails leaves nothing behind. */
export function saveSnapshot(snapshot: Snapshot, folder: string, now: number): string {
  const takenAt = new Date(now).toISOString();
  const stamp = takenAt.replace(/[-:]|\.\d+/g, '');
  for (let attempt = 1; ; attempt += 1) {
    const file = join(folder, `mcptether-${stamp}${attempt > 1 ? `-${attempt}` : ''}.json`);
    let descriptor: number | undefined;
    try {
      descriptor = openSync(file, 'wx', 0o600);
      writeFileSync(descriptor, `${JSON.stringify({ ...snapshot, takenAt }, null, 2)}\n`);
      return file;
    } catch (error) {
      if (descriptor !== undefined) rmSync(file, { force: true });
      if (codeOf(error) !== 'EEXIST') throw error;
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }
}
