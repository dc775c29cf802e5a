// Through links, one file can appear at several of the paths that clients read or ignore. Its entries count once.
import { isAbsolute } from 'node:path';
import { fileIdentity } from '../../files/identity.js';
import type { ConfigEntry, EntryLocation } from '../../model/config-entry.js';
import type { ResolvedConfig } from '../adapter.js';

/** The file's identity. Config given inline, in a flag or a variable, has a name instead of a path, and keeps it. */
export function fileKey(file: string): string {
  return isAbsolute(file) ? fileIdentity(file) : file;
}

/** The `key` of the entry at a location. It asks the file system, so prefer the key that an entry already has. */
export function entryKey({ file, path }: Pick<EntryLocation, 'file' | 'path'>): string {
  return [fileKey(file), ...path].join('\0');
}

export const isIgnored = ({ state }: ConfigEntry): boolean => state === 'ignored';

/**
 * Drops an ignored entry if one of `readers` does read it, or if its file is a link to a file that one of them reads.
 */
export function withoutLinkedEntries(resolution: ResolvedConfig, readers: readonly ResolvedConfig[]): ResolvedConfig {
  if (!resolution.entries.some(isIgnored)) return resolution;
  const readFiles = new Set(readers.flatMap(({ sources }) => sources.map(fileKey)));
  const read = readers.flatMap(({ entries }) => entries.filter((entry) => !isIgnored(entry)));
  const isRead = (entry: ConfigEntry): boolean =>
    (!resolution.sources.includes(entry.file) && readFiles.has(fileKey(entry.file))) ||
    // A client that lists the same path only to reject it is no reader.
    read.some((other) => other.key === entry.key && (other.state !== 'invalid' || other.file !== entry.file));
  return { ...resolution, entries: resolution.entries.filter((entry) => !isIgnored(entry) || !isRead(entry)) };
}

/** Where one entry was reached by several paths, keeps the active one, or else the user's, or else the first. */
export function withoutDuplicates(resolution: ResolvedConfig): ResolvedConfig {
  const rank = ({ state, fromProject }: ConfigEntry): number => (state === 'active' ? 2 : fromProject ? 0 : 1);
  const best = new Map<string, ConfigEntry>();
  for (const entry of resolution.entries) {
    const key = `${entry.name}\0${entry.key}`;
    const earlier = best.get(key);
    if (!earlier || rank(entry) > rank(earlier)) best.set(key, entry);
  }
  const kept = new Set(best.values());
  return { ...resolution, entries: resolution.entries.filter((entry) => kept.has(entry)) };
}
