import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside } from '../model/paths.js';
import type { Files } from './files.js';

/** The folder, then each one above it, as far as `top`. */
export function ancestors(folder: string, top?: string): string[] {
  if (top !== undefined && !isInside(top, folder)) return [];
  return dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder), top)];
}

/** A path that does not exist stays as it is. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

export function gitRoot(folder: string, files: Files): string | undefined {
  return ancestors(folder).find((candidate) => files.exists(join(candidate, '.git')));
}

/**
 * For a linked worktree, the checkout that it belongs to. The link must hold both ways: an unpacked archive can
 * ship a `.git` file that points at a trusted checkout, but it cannot make that checkout point back.
 */
export function mainCheckout(root: string, files: Files): string {
  const link = join(root, '.git');
  if (!files.isFile(link)) return root;
  const target = /^gitdir: (.+)$/m.exec(files.text(link) ?? '')?.[1]?.trim();
  if (!target) return root;
  const folder = realPath(resolve(root, target));
  const back = files.text(join(folder, 'gitdir'))?.trim();
  if (basename(dirname(folder)) !== 'worktrees' || !back || realPath(resolve(folder, back)) !== link) return root;
  const common = dirname(dirname(folder));
  return basename(common) === '.git' ? dirname(common) : common;
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Sorted, and none when the folder cannot be read. Unlike `Files`, it leaves nothing to be checked at each poll. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

export function pathsIn(folder: string): string[] {
  return namesIn(folder).map((name) => join(folder, name));
}
