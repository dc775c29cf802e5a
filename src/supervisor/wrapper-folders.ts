// The folders in which wrappers and monitors meet. A container's home is often read-only, so there are fallbacks.
import { accessSync, constants, lstatSync, mkdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { realPath } from '../files/folders.js';
import { type Host, stateFolder } from '../model/host.js';
import { makeFolder } from './wrapper-files.js';

/** `isShared`: any user can make a folder at its path, so it counts only if it is ours alone. */
export type WrapperFolder = { readonly path: string; readonly isShared: boolean };

/** FNV-1a. It only keeps one user's homes apart, and `node:crypto` would cost every wrapper memory. */
function shortHash(text: string): string {
  const hash = Buffer.from(text).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01_00_01_93), 0x81_1c_9d_c5);
  return (hash >>> 0).toString(36);
}

/**
 * A wrapper uses the first that it can write, and a monitor reads them all. XDG_STATE_HOME comes last and TMPDIR is not
 * used, since a wrapper's environment often differs from the monitor's.
 */
export function wrapperFolders({
  home,
  env: { XDG_STATE_HOME = '' },
  root,
}: Host): [WrapperFolder, ...WrapperFolder[]] {
  const name = `mcptether-${process.getuid?.()}-${shortHash(realPath(home))}`;
  return [
    { path: join(stateFolder(home), 'wrappers'), isShared: false },
    ...['tmp', 'dev/shm'].map((parent) => ({ path: join(root, parent, name), isShared: true })),
    ...(isAbsolute(XDG_STATE_HOME) ? [{ path: join(XDG_STATE_HOME, 'mcptether', 'wrappers'), isShared: false }] : []),
  ];
}

export function isSafeToUse({ path, isShared }: WrapperFolder): boolean {
  if (!isShared) return true;
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats?.isDirectory() === true && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
  } catch {
    return false;
  }
}

/** Throws if the folder cannot be made, or is not ours. */
export function makeWrapperFolder(folder: WrapperFolder): void {
  if (!folder.isShared) return makeFolder(folder.path);
  mkdirSync(folder.path, { recursive: true, mode: 0o700 });
  if (!isSafeToUse(folder)) throw new Error(`${folder.path} is not this user's private folder`);
}

export function isWritable(folder: WrapperFolder): boolean {
  try {
    makeWrapperFolder(folder);
    accessSync(folder.path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
