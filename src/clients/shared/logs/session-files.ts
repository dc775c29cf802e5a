// Follows the JSON Lines files in which a client saves an agent's conversation, for the way that each MCP call ended.
import { statSync } from 'node:fs';
import { readFirstLine, Tail } from '../../../files/tail.js';
import { MEBIBYTE } from '../../../files/text-file.js';
import { parseJson } from '../../../model/record.js';
import type { CallReader, LogQuery, LogRecord } from '../../adapter.js';
import { earliestStart } from './own-sessions.js';

/** How often the folders are searched for a further session, once one is known. */
const SEARCH_INTERVAL_MS = 5000;
/** A conversation has long lines, since it holds the tools' results. */
const MAX_READ_BYTES = 2 * MEBIBYTE;

export type SessionFormat = {
  /** The agent's own files. */
  readonly find: (query: LogQuery) => readonly string[];
  /** Only lines with this text in them are parsed. */
  readonly marker: string;
  /** Makes the reader of one file's lines, which may remember earlier ones. */
  readonly newParser: () => (line: unknown) => readonly LogRecord[];
};

/** Those of the files that were written recently enough to matter, which spares opening the rest. */
export function recentFiles(files: readonly string[], query: LogQuery): string[] {
  return files.filter((file) => (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= earliestStart(query));
}

export const headerOf = (file: string): unknown => parseJson(readFirstLine(file) ?? '');

export function sessionFileReader({ find, marker, newParser }: SessionFormat): CallReader {
  const followed = new Map<string, { readonly tail: Tail; readonly parse: ReturnType<typeof newParser> }>();
  let searchedAt = Number.NEGATIVE_INFINITY;
  return async (query) => {
    const now = query.host.now();
    if (followed.size === 0 || now - searchedAt >= SEARCH_INTERVAL_MS) {
      searchedAt = now;
      for (const file of find(query))
        if (!followed.has(file)) followed.set(file, { tail: new Tail(file, MAX_READ_BYTES), parse: newParser() });
    }
    return [...followed.values()]
      .flatMap(({ tail, parse }) =>
        tail.read().flatMap((line) => (line.includes(marker) ? parse(parseJson(line)) : [])),
      )
      .filter(({ at }) => !Number.isNaN(at))
      .sort((a, b) => a.at - b.at);
  };
}
