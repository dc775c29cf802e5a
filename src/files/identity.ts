// One file can have many paths: symbolic links, linked folders, hard links, another case on macOS.
import { type BigIntStats, readlinkSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { realPath } from './folders.js';

/** Linux gives up on a path after this many links. */
const MAX_LINKS = 40;

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Where the file is, or where a write would create it: links to what does not exist yet are followed too. */
export function resolveLinks(path: string): string {
  let links = 0;
  const follow = (from: string): string => {
    if (dirname(from) === from) return realPath(from);
    const here = join(follow(dirname(from)), basename(from));
    const target = linkTarget(here);
    if (target === undefined) return realPath(here);
    links += 1;
    if (links > MAX_LINKS) return here;
    // Not `join`: it would cancel a `..` against a linked folder, which the system follows first.
    return follow(isAbsolute(target) ? target : `${dirname(here)}/${target}`);
  };
  const resolved = follow(path);
  return links > MAX_LINKS ? path : resolved;
}

function statOf(path: string): BigIntStats | undefined {
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    // Some network file systems give every file inode 0.
    return stats?.ino ? stats : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A key that is equal for all paths to one file or folder, whether or not it exists yet. Never throws. A file without
 * hard links is identified by its folder and name, because its inode changes when it is saved by rename.
 */
export function fileIdentity(path: string): string {
  const stats = statOf(path);
  if (stats && (stats.isDirectory() || stats.nlink > 1)) return `${stats.dev}:${stats.ino}`;
  const real = stats ? realPath(path) : resolveLinks(path);
  const folder = statOf(dirname(real));
  return folder ? `${folder.dev}:${folder.ino}/${basename(real)}` : real;
}

export function isSameFile(one: string, other: string): boolean {
  return one === other || fileIdentity(one) === fileIdentity(other);
}
