// A record store is a folder of files of JSON lines, called segments: `2026-12-29.1x9k2f.0.jsonl`. The name has the UTC
// day of its records, a hash of their stream, and a number that rises as each file fills. Segments are only appended to
// or deleted whole, so writers need no lock, and a reader can pass over a day by name alone.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { shortHash } from '../../model/short-hash.js';

export type RecordStore = {
  /** Its folder's name in the state folder. */
  readonly name: string;
  /** The version of the records that this release writes, and the latest that it reads. */
  readonly version: number;
  readonly maxBytes: number;
  readonly maxAgeMs: number;
};

export type Segment = {
  readonly path: string;
  /** The start of its day. */
  readonly day: number;
  readonly streamHash: string;
  readonly number: number;
};

const SEGMENT_NAME = /^(\d{4}-\d\d-\d\d)\.([\da-z]+)\.(\d{1,9})\.jsonl$/;

/** The start of the names of the segments that hold a stream's records for the day of this time. */
export function segmentPrefix(stream: string, at: number): string {
  return `${new Date(at).toISOString().slice(0, 10)}.${shortHash(stream)}.`;
}

/** Oldest first within a stream. Files with other names are not ours, and are left alone. */
export function listSegments(folder: string, isWanted: (name: string) => boolean = () => true): Segment[] {
  const segments = readdirSync(folder)
    .filter(isWanted)
    .flatMap((name) => {
      const [, date = '', streamHash = '', number] = SEGMENT_NAME.exec(name) ?? [];
      const day = Date.parse(date);
      return Number.isNaN(day) ? [] : { path: join(folder, name), day, streamHash, number: Number(number) };
    });
  return segments.sort((a, b) => a.day - b.day || a.number - b.number);
}
