// Reads the tool calls in a client's files of JSON lines, whole the first time and then only what is appended.
import { createReadStream, type Stats, statSync } from 'node:fs';
import { pathsIn } from '../../../files/folders.js';
import { readFirstLine } from '../../../files/tail.js';
import { MEBIBYTE } from '../../../files/text-file.js';
import { ExpiringMap } from '../../../model/expiring-map.js';
import { parseJson } from '../../../model/record.js';
import { LineSplitter } from '../../../protocol/lines.js';
import type { CallLog, CallLogQuery, LoggedCall, LoggedSession } from '../../tool-usage.js';

/** A line of a saved session may hold a tool's whole result. */
const MAX_LINE_BYTES = 64 * MEBIBYTE;

/** `server` and `project` are set where the file's place tells them. */
export type CallFile = { readonly path: string; readonly server?: string; readonly project?: string };

export type CallFileFormat = {
  /** The files that may be of this project, or with no query, enough files to name every project. */
  readonly find: (query?: CallLogQuery) => readonly CallFile[];
  /** From a file's first line. */
  readonly header: (line: unknown, file: CallFile) => { readonly project?: string; readonly startedAt?: string };
  /** Whether a file that names another project is this one's all the same. */
  readonly belongsTo?: (named: string, project: string) => boolean;
  /** Only lines with one of these texts in them are parsed. */
  readonly markers: readonly string[];
  /** Makes the reader of one file's lines. A call that it returns takes the place of an earlier one with its id. */
  readonly newParser: (file: CallFile) => (line: unknown) => readonly LoggedCall[];
};

type FileHeader = { readonly project: string; readonly startedAt: number };

/** The files at exactly this depth below a folder, where 1 is the folder's own. */
export function filesBelow(folder: string, depth: number): string[] {
  const paths = pathsIn(folder);
  return depth === 1 ? paths : paths.flatMap((path) => filesBelow(path, depth - 1));
}

function statsOf(path: string): Stats | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}

class FollowedCallFile {
  readonly inode: number;
  /** How far it has been read: to the end of a line. */
  offset = 0;
  readonly calls = new Map<string, LoggedCall>();
  readonly #path: string;
  readonly #markers: readonly string[];
  readonly #parse: (line: unknown) => readonly LoggedCall[];

  constructor(file: CallFile, inode: number, { markers, newParser }: CallFileFormat) {
    this.inode = inode;
    this.#path = file.path;
    this.#markers = markers;
    this.#parse = newParser(file);
  }

  async readTo(size: number): Promise<void> {
    const start = this.offset;
    let position = start;
    const lines = new LineSplitter(() => MAX_LINE_BYTES, {
      line: (bytes) => this.#take(Buffer.concat(bytes)),
      overflow: () => undefined,
    });
    const chunks: AsyncIterable<Buffer> = createReadStream(this.#path, { start, end: size - 1 });
    for await (const chunk of chunks) {
      lines.push(chunk);
      const lineEnd = chunk.lastIndexOf('\n') + 1;
      if (lineEnd > 0) this.offset = position + lineEnd;
      position += chunk.length;
    }
  }

  #take(line: Buffer): void {
    if (!this.#markers.some((marker) => line.includes(marker))) return;
    for (const call of this.#parse(parseJson(line.toString())))
      if ([call.startedAt, call.endedAt ?? 0].every(isTime)) this.calls.set(call.id, call);
  }
}

export function isTime(time: number): boolean {
  return !Number.isNaN(new Date(time).getTime());
}

export function callLogOfFiles(format: CallFileFormat): CallLog {
  const headers = new ExpiringMap<string, FileHeader>();
  /** By project, then by path. A file that has left the period or the disk is forgotten. */
  const followed = new ExpiringMap<string, Map<string, FollowedCallFile>>();

  function headerOf(file: CallFile, stats: Stats): FileHeader | undefined {
    const known = headers.get(file.path);
    if (known) return known;
    const { project, startedAt = '' } = format.header(parseJson(readFirstLine(file.path) ?? ''), file);
    if (project !== undefined) headers.set(file.path, { project, startedAt: Date.parse(startedAt) || stats.mtimeMs });
    return headers.get(file.path);
  }

  function recentFiles(
    files: readonly CallFile[],
    since: number,
  ): { file: CallFile; stats: Stats; header: FileHeader }[] {
    return files.flatMap((file) => {
      const stats = statsOf(file.path);
      const header = stats && stats.mtimeMs >= since ? headerOf(file, stats) : undefined;
      return stats && header ? { file, stats, header } : [];
    });
  }

  async function sessions(query: CallLogQuery): Promise<LoggedSession[]> {
    const { project, since } = query;
    const before = followed.get(project);
    const current = new Map<string, FollowedCallFile>();
    const found: LoggedSession[] = [];
    for (const { file, stats, header } of recentFiles(format.find(query), since)) {
      if (header.project !== project && !format.belongsTo?.(header.project, project)) continue;
      const key = `${file.server}\0${file.path}`;
      const earlier = before?.get(key);
      const isSameFile = earlier?.inode === stats.ino && earlier.offset <= stats.size;
      const reading = isSameFile ? earlier : new FollowedCallFile(file, stats.ino, format);
      try {
        if (reading.offset < stats.size) await reading.readTo(stats.size);
      } catch {
        // It has gone, or cannot be read.
        continue;
      }
      current.set(key, reading);
      found.push({ startedAt: header.startedAt, server: file.server, calls: [...reading.calls.values()] });
    }
    followed.set(project, current);
    return found;
  }

  return {
    projects: async (since) => [...new Set(recentFiles(format.find(), since).map(({ header }) => header.project))],
    sessions,
  };
}
