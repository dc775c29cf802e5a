import { closeSync, constants, fstatSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Host } from '../../model/host.js';
import { codeOf, messageOf } from '../../model/text.js';
import { DAY_MS } from '../../model/time.js';
import { isWritable, type StateFolder, stateFolders } from '../state-folders.js';
import { pruneRecords } from './prune.js';
import { listSegments, type RecordStore, segmentPrefix } from './segments.js';

const SEGMENT_BYTES = 64 * 1024;
/** The store is pruned whenever a segment begins, or grows past a multiple of this. */
const PRUNE_STEP_BYTES = 16 * 1024;
const OPEN_FLAGS =
  constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NOFOLLOW | constants.O_NONBLOCK;
/** Something that we cannot append to has the segment's name. The next number is then used. */
const TAKEN = new Set(['EISDIR', 'ELOOP', 'ENXIO', 'EACCES', 'EPERM']);
const MAX_SKIPPED_SEGMENTS = 8;

type SegmentFile = { readonly file: number; bytes: number };
type OpenSegment = SegmentFile & { readonly stream: string; readonly day: number };

/** Undefined if the segment is full, or is not a file of ours. */
function openSegment(path: string): SegmentFile | undefined {
  try {
    const file = openSync(path, OPEN_FLAGS, 0o600);
    const stats = fstatSync(file);
    if (stats.isFile() && stats.size < SEGMENT_BYTES) return { file, bytes: stats.size };
    closeSync(file);
    return undefined;
  } catch (error) {
    if (TAKEN.has(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** Appends to a record store. Any number of processes may do so at once, and any may be killed at any moment. */
export class RecordWriter {
  /** Why the latest append failed. Undefined if it worked. */
  failure: string | undefined;
  readonly #host: Host;
  readonly #store: RecordStore;
  #folder: StateFolder | undefined;
  /** The segment of the latest append. Another to the same stream and day need not list the folder. */
  #latest: { readonly prefix: string; readonly path: string } | undefined;
  readonly #keepsOpen: boolean;
  #open: OpenSegment | undefined;
  #isPruneDue = false;

  /**
   * `keepsOpen`: the latest segment stays open until `close`, which makes a run of appends several times quicker. What is
   * appended after the file has been deleted is lost, so close it soon.
   */
  constructor(host: Host, store: RecordStore, { keepsOpen = false } = {}) {
    this.#keepsOpen = keepsOpen;
    this.#host = host;
    this.#store = store;
  }

  /**
   * Stores `{ at, version, ...fields }`, and returns whether that worked. It never throws. `stream` is any text that
   * names the record's origin, such as a server and its project: a stream that floods the store loses its own records.
   */
  append(stream: string, at: number, fields: object): boolean {
    try {
      if (at < this.#host.now() - this.#store.maxAgeMs) return true;
      // A line feed comes first too, so that a line torn by a kill or a full disk does not swallow this one.
      const line = `\n${JSON.stringify({ at: Math.round(at), version: this.#store.version, ...fields })}\n`;
      try {
        this.#appendToStream(stream, Math.round(at), line);
      } catch {
        // The folder may have been deleted, or have become read-only, since it was chosen.
        this.#folder = undefined;
        this.#latest = undefined;
        this.close();
        this.#appendToStream(stream, Math.round(at), line);
      }
      this.failure = undefined;
    } catch (error) {
      this.failure = messageOf(error);
      this.#isPruneDue = true;
    }
    return this.failure === undefined;
  }

  close(): void {
    const file = this.#open?.file;
    this.#open = undefined;
    try {
      if (file !== undefined) closeSync(file);
    } catch {
      // A network file system may report a failed write only now. The descriptor is released all the same.
    }
  }

  /** Keeps the store within its limits. It looks at every file, so it is apart from `append`: call it soon after. */
  pruneIfDue(): void {
    if (this.#isPruneDue && this.#folder) pruneRecords(this.#folder.path, this.#store, this.#host.now());
    this.#isPruneDue = false;
  }

  #appendToStream(stream: string, at: number, line: string): void {
    const day = Math.floor(at / DAY_MS);
    const held = this.#open;
    const isUsable = held?.stream === stream && held.day === day && held.bytes < SEGMENT_BYTES;
    if (!isUsable) this.close();
    const open = isUsable ? held : { stream, day, ...this.#openLatest(segmentPrefix(stream, at)) };
    this.#open = open;
    try {
      // One write in append mode, which the kernel does not interleave with another process's.
      const written = writeSync(open.file, line);
      if (written < Buffer.byteLength(line)) throw new Error('the disk is full');
      this.#isPruneDue ||= open.bytes === 0 || (open.bytes % PRUNE_STEP_BYTES) + written >= PRUNE_STEP_BYTES;
      open.bytes += written;
    } finally {
      if (!this.#keepsOpen) this.close();
    }
  }

  #openLatest(prefix: string): SegmentFile {
    const same = this.#latest?.prefix === prefix ? openSegment(this.#latest.path) : undefined;
    if (same) return same;
    const folders = this.#folder ? [] : stateFolders(this.#host, this.#store.name);
    this.#folder ??= folders.find(isWritable);
    if (!this.#folder) throw new Error(`none of these can be written: ${folders.map(({ path }) => path).join(', ')}`);
    const { path } = this.#folder;
    const latest = listSegments(path, (name) => name.startsWith(prefix)).at(-1)?.number ?? 0;
    for (let number = latest; number <= latest + MAX_SKIPPED_SEGMENTS; number += 1) {
      this.#latest = { prefix, path: join(path, `${prefix}${number}.jsonl`) };
      const opened = openSegment(this.#latest.path);
      if (opened) return opened;
    }
    throw new Error(`no file in ${path} can be written`);
  }
}
