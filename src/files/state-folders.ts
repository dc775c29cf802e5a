// The private folders that mcptether writes to. A container's home is often read-only, so there are fallbacks.
import { accessSync, chmodSync, constants, lstatSync, mkdirSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { type Host, stateFolder } from '../model/host.js';
import { shortHash } from '../model/short-hash.js';
import { realPath } from './folders.js';

/** `isShared`: any user can make a folder at its path, so it counts only if it is ours alone. */
export type StateFolder = { readonly path: string; readonly isShared: boolean };

/**
 * A writer uses the first that it can write, and a reader reads them all. XDG_STATE_HOME comes last and TMPDIR is not
 * used, since a wrapper's environment often differs from the monitor's. `suffix` ends the name in a temporary folder.
 */
export function stateFolders(
  { home, env: { XDG_STATE_HOME = '' }, root }: Host,
  name: string,
  suffix = `-${name}`,
): [StateFolder, ...StateFolder[]] {
  const sharedName = `mcptether-${process.getuid?.()}-${shortHash(realPath(home))}${suffix}`;
  return [
    { path: join(stateFolder(home), name), isShared: false },
    ...['tmp', 'dev/shm'].map((parent) => ({ path: join(root, parent, sharedName), isShared: true })),
    ...(isAbsolute(XDG_STATE_HOME) ? [{ path: join(XDG_STATE_HOME, 'mcptether', name), isShared: false }] : []),
  ];
}

export function isSafeToUse({ path, isShared }: StateFolder): boolean {
  if (!isShared) return true;
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats?.isDirectory() === true && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
  } catch {
    return false;
  }
}

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  if (statSync(path).mode & 0o077) chmodSync(path, 0o700);
}

/** Throws if the folder cannot be made, or is not ours. */
export function makeStateFolder(folder: StateFolder): void {
  if (!folder.isShared) return makePrivateFolder(folder.path);
  mkdirSync(folder.path, { recursive: true, mode: 0o700 });
  if (!isSafeToUse(folder)) throw new Error(`${folder.path} is not this user's private folder`);
}

export function isWritable(folder: StateFolder): boolean {
  try {
    makeStateFolder(folder);
    accessSync(folder.path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
