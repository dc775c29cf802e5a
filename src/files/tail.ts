import { closeSync, constants, openSync, readSync, statSync } from 'node:fs';

const MAX_READ_BYTES = 256 * 1024;
const NEWLINE = 0x0a;
/** How many of the last bytes read are compared again, to notice a file that was truncated and has grown back. */
const OVERLAP_BYTES = 32;

function readRange(file: string, start: number, end: number): Buffer {
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined if the file cannot be read, or its first line is unfinished or very long. */
export function readFirstLine(file: string): string | undefined {
  try {
    const bytes = readRange(file, 0, MAX_READ_BYTES);
    const end = bytes.indexOf(NEWLINE);
    return end < 0 ? undefined : bytes.toString('utf8', 0, end);
  } catch {
    return undefined;
  }
}

/** Follows a file by name, across truncation and replacement. It holds no descriptor between reads. */
export class Tail {
  readonly #file: string;
  readonly #maxBytes: number;
  #stamp = '';
  #offset = 0;
  #last: Buffer = Buffer.alloc(0);

  /** One read takes at most `maxBytes` from the end of the file. Older lines are skipped. */
  constructor(file: string, maxBytes = MAX_READ_BYTES) {
    this.#maxBytes = maxBytes;
    this.#file = file;
  }

  /** The whole lines written since the last call. */
  read(): string[] {
    try {
      const stats = statSync(this.#file, { throwIfNoEntry: false });
      const stamp = stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : this.#stamp;
      if (!stats || stamp === this.#stamp) return [];
      this.#stamp = stamp;
      return this.#readTo(stats.size);
    } catch {
      // The file was removed or is unreadable. It is tried again when it next changes.
      return [];
    }
  }

  #readTo(size: number): string[] {
    if (!readRange(this.#file, this.#offset - this.#last.length, this.#offset).equals(this.#last)) {
      this.#offset = 0;
      this.#last = Buffer.alloc(0);
    }
    const start = Math.max(this.#offset, size - this.#maxBytes);
    const bytes = readRange(this.#file, start, Math.max(start, size));
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    if (end === 0) return [];
    const first = start > this.#offset ? bytes.indexOf(NEWLINE) + 1 : 0;
    this.#offset = start + end;
    this.#last = Buffer.from(bytes.subarray(Math.max(0, end - OVERLAP_BYTES), end));
    return bytes.toString('utf8', first, end).split(/\r?\n/).filter(Boolean);
  }
}
