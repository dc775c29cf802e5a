// Replacing files so that a kill, a power cut or a full disk leaves each of them whole.
import {
  appendFileSync,
  closeSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { chownToFolderOwner, makeFolders } from './owner.js';

export type FileWrite = {
  /** A path with its symbolic links resolved. */
  readonly target: string;
  /** Undefined deletes the file. */
  readonly bytes: Buffer | undefined;
};

type FileAccess = { readonly mode: number; readonly uid?: number; readonly gid?: number };

/** Creates a file and syncs it to disk. It is private until it has its final owner and mode. */
export function writeDurably(
  file: string,
  bytes: Buffer | string,
  { mode, uid, gid }: FileAccess = { mode: 0o600 },
): void {
  const descriptor = openSync(file, 'wx', 0o600);
  try {
    writeFileSync(descriptor, bytes);
    const made = fstatSync(descriptor);
    if (uid === undefined || gid === undefined) chownToFolderOwner(file);
    else if (made.uid !== uid || made.gid !== gid) fchownSync(descriptor, uid, gid);
    fchmodSync(descriptor, mode & 0o7777);
    fsyncSync(descriptor);
  } catch (error) {
    // An error from a descriptor does not say which disk is full.
    throw error instanceof Error ? Object.assign(error, { path: file }) : error;
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Writes in place, for a file with other hard links, which a rename would detach it from. The file first grows by
 * trailing spaces, so that a full disk leaves the old content valid. The new content is padded likewise, then
 * truncated.
 */
function overwrite(file: string, bytes: Buffer): void {
  const descriptor = openSync(file, 'r+');
  try {
    const { size } = fstatSync(descriptor);
    const spaces = (length: number): Buffer => Buffer.alloc(Math.max(0, length), ' ');
    try {
      appendFileSync(file, spaces(bytes.length - size));
    } catch (error) {
      ftruncateSync(descriptor, size);
      throw error;
    }
    writeFileSync(descriptor, Buffer.concat([bytes, spaces(size - bytes.length)]));
    ftruncateSync(descriptor, bytes.length);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function hasHardLinks(file: string): boolean {
  return (statSync(file, { throwIfNoEntry: false })?.nlink ?? 0) > 1;
}

/**
 * The temporary file for a write. Its name is fixed, so that the next repair removes what a killed one left; the lock
 * keeps two repairs apart.
 */
function stagingName(writes: readonly FileWrite[], index: number, target: string): string {
  const again = writes.findIndex((write) => write.target === target) < index;
  return join(dirname(target), `.${basename(target)}.mcptether${again ? '-2' : ''}.tmp`);
}

/**
 * Writes every new file beside its old one, and only then renames them into place, in order. Returns false, with
 * nothing replaced, unless `ready` holds just before the first rename. Calls `replaced` after each file.
 */
export function replaceFiles(writes: readonly FileWrite[], ready: () => boolean, replaced: () => void): boolean {
  const staged = writes.map((write, index) => ({ ...write, staging: stagingName(writes, index, write.target) }));
  try {
    for (const { target, bytes, staging } of staged) {
      if (!bytes) continue;
      makeFolders(dirname(target));
      rmSync(staging, { force: true });
      writeDurably(staging, bytes, statSync(target, { throwIfNoEntry: false }));
    }
    if (!ready()) return false;
    for (const { target, bytes, staging } of staged) {
      if (!bytes) rmSync(target, { force: true });
      else if (hasHardLinks(target)) overwrite(target, bytes);
      else renameSync(staging, target);
      replaced();
    }
    return true;
  } finally {
    for (const { staging } of staged) rmSync(staging, { force: true });
  }
}
