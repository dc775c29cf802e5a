import { rmSync, statSync } from 'node:fs';
import { DAY_MS } from '../model/time.js';
import { pathsIn } from './folders.js';

type FolderLimits = { readonly maxAgeMs?: number; readonly maxFiles?: number; readonly maxBytes?: number };

const A_MONTH: FolderLimits = { maxAgeMs: 30 * DAY_MS };

/** Brings one of our state folders within its limits, by deleting what was written longest ago. */
export function pruneFolder(folder: string, now: number, limits = A_MONTH): void {
  const { maxAgeMs = Infinity, maxFiles = Infinity, maxBytes = Infinity } = limits;
  try {
    const entries = pathsIn(folder).flatMap((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats ? { path, bytes: stats.size, writtenAt: stats.mtimeMs } : [];
    });
    let total = 0;
    for (const [rank, { path, bytes, writtenAt }] of entries.sort((a, b) => b.writtenAt - a.writtenAt).entries()) {
      total += bytes;
      if (rank >= maxFiles || total > maxBytes || now - writtenAt > maxAgeMs)
        rmSync(path, { recursive: true, force: true });
    }
  } catch {
    // The disk is read-only.
  }
}
