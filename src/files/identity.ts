// One file can have many paths: symbolic links, linked folders, hard links, another case on macOS.
import { readlinkSync, statSync } from 'node:fs';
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

function inodeOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    // Some network file systems give every file inode 0.
    return stats?.ino ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A key that is equal for all paths to one file or folder, whether or not it exists yet. Never throws.
 * Compare keys taken at the same time, and do not store them: saving by rename gives a file a new one.
 */
export function fileIdentity(path: string): string {
  return inodeOf(path) ?? resolveLinks(path);
}

export function isSameFile(one: string, other: string): boolean {
  return one === other || fileIdentity(one) === fileIdentity(other);
}
