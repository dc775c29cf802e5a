// Links can put one file in several of the places that clients read or ignore. It is still one file.
import { isAbsolute } from 'node:path';
import { fileIdentity } from '../../files/identity.js';
import type { ConfigEntry, EntryLocation, ResolvedConfig } from '../adapter.js';

/** Text from a flag or a variable has a name, not a path. */
export function fileKey(file: string): string {
  return isAbsolute(file) ? fileIdentity(file) : file;
}

/** Entries are made anew whenever a file changes, and compared at every poll in between. */
const keys = new WeakMap<object, string>();

/** Equal for one entry of one file, by whichever path it was reached. */
export function entryKey(place: Pick<EntryLocation, 'file' | 'path'>): string {
  const key = keys.get(place) ?? [fileKey(place.file), ...place.path].join('\0');
  keys.set(place, key);
  return key;
}

export const isIgnored = ({ state }: ConfigEntry): boolean => state === 'ignored';

/** Drops each ignored entry that one of `readers` does read, or whose place is another path to a file that it reads. */
export function withoutLinkedEntries(resolution: ResolvedConfig, readers: readonly ResolvedConfig[]): ResolvedConfig {
  if (!resolution.entries.some(isIgnored)) return resolution;
  const readFiles = new Set(readers.flatMap(({ sources }) => sources.map(fileKey)));
  const read = readers.flatMap(({ entries }) => entries.filter((entry) => !isIgnored(entry)));
  const isRead = (entry: ConfigEntry): boolean =>
    (!resolution.sources.includes(entry.file) && readFiles.has(fileKey(entry.file))) ||
    // A client that lists the same path only to reject it is no reader.
    read.some(
      (other) => entryKey(other) === entryKey(entry) && (other.state !== 'invalid' || other.file !== entry.file),
    );
  return { ...resolution, entries: resolution.entries.filter((entry) => !isIgnored(entry) || !isRead(entry)) };
}

/** Of the entries that are one and the same, keeps the active one, or else the user's, or else the first. */
export function withoutDuplicates(resolution: ResolvedConfig): ResolvedConfig {
  const rank = ({ state, fromProject }: ConfigEntry): number => (state === 'active' ? 2 : fromProject ? 0 : 1);
  const best = new Map<string, ConfigEntry>();
  for (const entry of resolution.entries) {
    const key = `${entry.name}\0${entryKey(entry)}`;
    const earlier = best.get(key);
    if (!earlier || rank(entry) > rank(earlier)) best.set(key, entry);
  }
  const kept = new Set(best.values());
  return { ...resolution, entries: resolution.entries.filter((entry) => kept.has(entry)) };
}
