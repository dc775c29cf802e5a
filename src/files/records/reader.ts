import { accessSync, constants } from 'node:fs';
import type { Host } from '../../model/host.js';
import { isRecord, parseJson, type UnknownRecord } from '../../model/record.js';
import { shortHash } from '../../model/short-hash.js';
import { codeOf } from '../../model/text.js';
import { DAY_MS } from '../../model/time.js';
import { isSafeToUse, stateFolders } from '../state-folders.js';
import { Tail } from '../tail.js';
import { listSegments, type RecordStore } from './segments.js';

/** Far more than a writer puts in a segment. It bounds the reading of a damaged one. */
const MAX_SEGMENT_BYTES = 4 * 1024 * 1024;
/** A writer puts the time first, so that a line which is out of range need not be parsed. */
const LEADING_TIME = /^\{"at":(\d+),/;

/** What a reader had to pass over. */
export type SkippedRecords = {
  /** Lines that are torn, or do not fit the format. */
  damaged: number;
  /** Records of a later version. */
  newer: number;
  /** Files and folders. */
  readonly unreadable: Set<string>;
};

export type RecordQuery<Parsed> = {
  /** Only records from this time on. */
  readonly since: number;
  /** Only records before this time. */
  readonly until?: number;
  readonly streams?: readonly string[];
  /** Checks a record's fields. Undefined counts it as damaged. */
  readonly parse: (record: UnknownRecord) => Parsed | undefined;
};

/** A record, with its time and the path of its segment. */
export type LocatedRecord<Parsed> = { readonly at: number; readonly segment: string; readonly parsed: Parsed };

/** Reads a record store, and follows it as segments are begun and deleted. It never throws. */
export class RecordReader<Parsed> {
  readonly skipped: SkippedRecords = { damaged: 0, newer: 0, unreadable: new Set() };
  /** The start of the first day on which the streams have any record, in the range or not. Known after a `read`. */
  firstDay: number | undefined;
  readonly #host: Host;
  readonly #store: RecordStore;
  readonly #query: RecordQuery<Parsed>;
  #tails = new Map<string, Tail>();

  constructor(host: Host, store: RecordStore, query: RecordQuery<Parsed>) {
    this.#host = host;
    this.#store = store;
    this.#query = query;
  }

  /** The records written since the last call, oldest first. The first call returns all that match. */
  read(): Parsed[] {
    return this.readLocated().map(({ parsed }) => parsed);
  }

  /** The same, for a caller that keeps records only while the store does. */
  readLocated(): LocatedRecord<Parsed>[] {
    const since = Math.max(this.#query.since, this.#host.now() - this.#store.maxAgeMs);
    this.#tails = new Map(this.#paths(since).map((path) => [path, this.#tails.get(path) ?? this.#open(path)]));
    return [...this.#tails]
      .flatMap(([segment, tail]) => tail.read().flatMap((line) => this.#parseLine(line, segment, since) ?? []))
      .sort((a, b) => a.at - b.at);
  }

  /** Whether the store had this segment at the last read. */
  hasSegment(segment: string): boolean {
    return this.#tails.has(segment);
  }

  #paths(since: number): string[] {
    const { streams, until = Infinity } = this.#query;
    const hashes = streams && new Set(streams.map(shortHash));
    const folders = stateFolders(this.#host, this.#store.name).filter(isSafeToUse);
    return folders.flatMap(({ path: folder }) => {
      try {
        const segments = listSegments(folder, (name) => hashes?.has(name.split('.')[1] ?? '') ?? true);
        if (segments[0]) this.firstDay = Math.min(segments[0].day, this.firstDay ?? Infinity);
        return segments.filter(({ day }) => day + DAY_MS > since && day < until).map(({ path }) => path);
      } catch (error) {
        this.#noteUnreadable(folder, error);
        return [];
      }
    });
  }

  #open(path: string): Tail {
    try {
      accessSync(path, constants.R_OK);
    } catch (error) {
      this.#noteUnreadable(path, error);
    }
    return new Tail(path, MAX_SEGMENT_BYTES);
  }

  #noteUnreadable(path: string, error: unknown): void {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') this.skipped.unreadable.add(path);
  }

  #parseLine(line: string, segment: string, since: number): LocatedRecord<Parsed> | undefined {
    const isOutside = (at: number): boolean => at < since || at >= (this.#query.until ?? Infinity);
    if (isOutside(Number(LEADING_TIME.exec(line)?.[1]))) return undefined;
    const record = parseJson(line);
    if (isRecord(record) && typeof record.version === 'number') {
      const { at, version } = record;
      if (version > this.#store.version) {
        this.skipped.newer += 1;
        return undefined;
      }
      const parsed = this.#query.parse(record);
      if (typeof at === 'number' && parsed !== undefined) return isOutside(at) ? undefined : { at, segment, parsed };
    }
    this.skipped.damaged += 1;
    return undefined;
  }
}
