// The journals and sockets in a folder of wrappers. Both the wrapper and the monitor use this.
import { readdirSync, statSync, unlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DAY_MS } from '../model/time.js';

/** `sun_path` holds 104 bytes on macOS and 108 on Linux, and Node silently cuts a longer path. */
const MAX_SOCKET_PATH = 100;
const MAX_AGE = 7 * DAY_MS;
const MAX_ENDED_WRAPPERS = 200;

export const journalPath = (folder: string, id: string): string => join(folder, `${id}.jsonl`);
export const socketPath = (folder: string, id: string): string => join(folder, `${id}.sock`);

export function wrapperId(pid: number, startedAt: number): string {
  return `${pid}-${startedAt.toString(36)}`;
}

/** The ids of the wrappers that have a file in the folder. */
export function listWrapperIds(folder: string): string[] {
  try {
    return [
      ...new Set(readdirSync(folder).flatMap((name) => /^(\d+-[\da-z]+)\.(?:jsonl|sock)$/.exec(name)?.[1] ?? [])),
    ];
  } catch {
    return [];
  }
}

export function removeFile(path: string): void {
  try {
    unlinkSync(path);
  } catch {
    // It is already gone, or the folder is read-only.
  }
}

/**
 * Calls `use` with an address for the socket at `path`. If the path is too long, the address is relative and the
 * working folder is changed for the call. That is safe because Node binds and connects synchronously.
 */
export function withSocketAddress<Result>(path: string, use: (address: string) => Result): Result {
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH) return use(path);
  const cwd = process.cwd();
  process.chdir(dirname(path));
  try {
    return use(`./${basename(path)}`);
  } finally {
    process.chdir(cwd);
  }
}

/** Removes the files of wrappers that ended over a week ago, or that are not among the latest to have ended. */
export function clearOld(folder: string, now: number, isAlive: (id: string) => boolean): void {
  const changedAt = (id: string): number => {
    try {
      return statSync(journalPath(folder, id)).mtimeMs;
    } catch {
      return 0;
    }
  };
  const dead = listWrapperIds(folder)
    .filter((id) => !isAlive(id))
    .map((id) => ({ id, at: changedAt(id) }))
    .sort((a, b) => b.at - a.at);
  for (const { id } of dead.filter(({ at }, rank) => rank >= MAX_ENDED_WRAPPERS || now - at > MAX_AGE)) {
    for (const path of [journalPath(folder, id), `${journalPath(folder, id)}.new`, socketPath(folder, id)]) {
      removeFile(path);
    }
  }
}
