import { rmSync, statSync } from 'node:fs';
import { pathsIn } from './folders.js';

const MAX_AGE_MS = 30 * 24 * 3600_000;

/** Deletes what has not been written for a month from one of our state folders. */
export function pruneFolder(folder: string, now: number): void {
  try {
    for (const path of pathsIn(folder))
      if (now - statSync(path).mtimeMs > MAX_AGE_MS) rmSync(path, { recursive: true });
  } catch {
    // The disk is read-only, or another run is clearing the folder too.
  }
}
