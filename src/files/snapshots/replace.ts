// Writes the file of `watch --snapshot`. Nothing here blocks, since a network folder can hang for minutes.
import { randomBytes } from 'node:crypto';
import { open, readFile, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Snapshot } from '../../model/snapshot.js';
import { codeOf, messageOf } from '../../model/text.js';

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'its folder does not exist',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EISDIR: 'it is a folder',
};

export function whyUnwritable(error: unknown): string {
  return REASONS[codeOf(error) ?? ''] ?? messageOf(error);
}

/** Rejects if writing here would destroy something other than a snapshot, as after a slip on the command line. */
export async function checkReplaceable(file: string): Promise<void> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats) return;
  if (stats.isDirectory()) throw new Error('it is a folder. Name a file in it');
  if (!stats.isFile()) throw new Error('it is not a regular file');
  const text = await readFile(file, 'utf8');
  // Not parsed, so that a damaged snapshot can be replaced.
  if (text.trim() !== '' && !text.includes('"takenAt"')) throw new Error('it exists, and is not a snapshot');
}

/** A reader sees the old snapshot or the new one, whole. A link stays a link, and the file keeps its permissions. */
export async function replaceSnapshot(file: string, snapshot: Snapshot): Promise<void> {
  const target = await realpath(file).catch(() => file);
  const existing = await stat(target).catch(() => undefined);
  // A pid would not do: other machines write to this folder too.
  const temporary = join(dirname(target), `.${basename(target)}.${randomBytes(4).toString('hex')}.tmp`);
  const handle = await open(temporary, 'wx');
  try {
    try {
      // Some network file systems have no permissions to set.
      if (existing) await handle.chmod(existing.mode & 0o777).catch(() => undefined);
      await handle.writeFile(`${JSON.stringify(snapshot)}\n`);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}
