import { readdirSync, statSync } from 'node:fs';
import { messageOf } from '../model/text.js';
import { blankDocument, type Document, encodingQuirks, type Fault, type Parser } from './document.js';
import { parseJsonDocument } from './json-document.js';
import { MEBIBYTE, readTextFile, type TextFile } from './text-file.js';

export const MAX_CONFIG_BYTES = 128 * MEBIBYTE;
const MAX_TEXT_BYTES = MEBIBYTE;
/** How long to wait for a file that seems to be half-written. */
const SAVE_MS = 100;

type PathKind = 'file' | 'folder' | 'missing';

type WatchedPath = {
  stamp: string;
  /** Only the path's existence and kind were asked for, so writes inside a folder such as `.git` are not changes. */
  onlyKind: boolean;
  used: boolean;
  document?: Document;
  /** The last reading without a fault, so that servers do not vanish while an editor is half-way through a save. */
  lastGood?: Document;
  text?: TextFile;
  names?: readonly string[];
};

function inspect(path: string): { kind: PathKind; stamp: string; writtenAt: number } {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats) {
      const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
      return { kind: stats.isDirectory() ? 'folder' : 'file', stamp, writtenAt: stats.mtimeMs };
    }
  } catch {
    // Below a file, or in a folder that we may not enter. A read of it will say which.
  }
  return { kind: 'missing', stamp: 'missing', writtenAt: 0 };
}

/** `read` is for a caller that has read the file already. */
export function readDocument(file: string, parser: Parser, read = readTextFile(file, MAX_CONFIG_BYTES)): Document {
  if (read.kind === 'missing') return blankDocument(file);
  const failed = (fault: Fault): Document => ({ ...blankDocument(file), exists: true, fault });
  if (read.kind === 'unreadable') return failed({ problem: read.reason, isOurLimit: read.isOurLimit });
  try {
    const parsed = parser(read.text);
    return { ...parsed, file, exists: true, quirks: [...encodingQuirks(read.encoding), ...parsed.quirks] };
  } catch (error) {
    return failed({ problem: messageOf(error) });
  }
}

function isComplete({ fault, quirks }: Document): boolean {
  return !fault && !quirks.some(({ kind }) => kind === 'empty');
}

/** A file that looks broken, and was written a moment ago, is most likely in the middle of being saved. */
function readSettled(file: string, parser: Parser): Document {
  const deadline = performance.now() + SAVE_MS;
  const justWritten = (): boolean => Math.abs(Date.now() - inspect(file).writtenAt) < SAVE_MS;
  let read = readDocument(file, parser);
  while (!isComplete(read) && !read.fault?.isOurLimit && performance.now() < deadline && justWritten()) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);
    read = readDocument(file, parser);
  }
  return read;
}

/**
 * Reads files once and remembers which were asked for, so that `changed` can tell when any answer is out of date.
 * It polls: watchers miss files that do not exist yet, editors that save by renaming, and network homes.
 */
export class Files {
  readonly #watched = new Map<string, WatchedPath>();

  json(file: string): Document {
    return this.document(file, parseJsonDocument);
  }

  document(file: string, parser: Parser): Document {
    const watched = this.#watch(file, false);
    if (!watched.document) {
      const read = readSettled(file, parser);
      const complete = isComplete(read);
      if (complete) watched.lastGood = read.exists ? read : undefined;
      watched.document = complete || !watched.lastGood ? read : { ...read, value: watched.lastGood.value };
    }
    return watched.document;
  }

  /** A small text file, or undefined if it cannot be read. */
  text(file: string): string | undefined {
    const read = this.textFile(file);
    return read.kind === 'text' ? read.text : undefined;
  }

  textFile(file: string): TextFile {
    const watched = this.#watch(file, false);
    watched.text ??= readTextFile(file, MAX_TEXT_BYTES);
    return watched.text;
  }

  /** The sorted names in a folder; none if it cannot be read. */
  names(folder: string): readonly string[] {
    const watched = this.#watch(folder, false);
    try {
      watched.names ??= watched.stamp === 'missing' ? [] : readdirSync(folder).sort();
    } catch {
      watched.names = [];
    }
    return watched.names;
  }

  exists(path: string): boolean {
    return this.#watch(path, true).stamp !== 'missing';
  }

  anyExists(paths: readonly string[]): boolean {
    return paths.some((path) => this.exists(path));
  }

  isFile(path: string): boolean {
    return this.exists(path) && inspect(path).kind === 'file';
  }

  /**
   * Watches the file, and returns a string that changes when it does. For callers that read and cache it themselves.
   */
  stamp(file: string): string {
    return this.#watch(file, false).stamp;
  }

  /** Whether any watched path has changed since the last call. What was cached for such a path is dropped. */
  changed(): boolean {
    let changed = false;
    for (const [path, watched] of this.#watched) {
      const found = inspect(path);
      const stamp = watched.onlyKind ? found.kind : found.stamp;
      if (stamp === watched.stamp) continue;
      this.#watched.set(path, { stamp, onlyKind: watched.onlyKind, used: watched.used, lastGood: watched.lastGood });
      changed = true;
    }
    return changed;
  }

  /** Stops watching whatever was not asked for since the last call. */
  forgetUnused(): void {
    for (const [path, watched] of this.#watched) {
      if (!watched.used) this.#watched.delete(path);
      watched.used = false;
    }
  }

  #watch(path: string, onlyKind: boolean): WatchedPath {
    let watched = this.#watched.get(path);
    if (!watched || (watched.onlyKind && !onlyKind)) {
      // Take the stamp before reading, so that a write in between shows as a change.
      const found = inspect(path);
      watched = { stamp: onlyKind ? found.kind : found.stamp, onlyKind, used: true };
      this.#watched.set(path, watched);
    }
    watched.used = true;
    return watched;
  }
}
