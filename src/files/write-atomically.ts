import { renameSync, rmSync, writeFileSync } from 'node:fs';

/** Writes a temporary file and renames it, so that a reader never sees half a file. If it throws, the file is as it was. */
export function writeAtomically(path: string, text: string, mode = 0o600): void {
  const temporary = `${path}.${process.pid}.new`;
  try {
    writeFileSync(temporary, text, { mode });
    renameSync(temporary, path);
  } catch (error) {
    try {
      rmSync(temporary, { force: true });
    } catch {
      // The first error says why.
    }
    throw error;
  }
}
