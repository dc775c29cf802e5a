import { closeSync, constants, openSync, readSync, statSync } from 'node:fs';

/** The most that one read takes, at the start or after a flood. Older lines are passed over. */
const WINDOW = 256 * 1024;
const NEWLINE = 0x0a;
/** Enough of what was last read to notice that the file was cut and has grown past that point again. */
const OVERLAP = 32;

function readRange(file: string, start: number, end: number): Buffer {
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
  } finally {
    closeSync(descriptor);
  }
}

/** Follows a file by name, across truncation and replacement. It holds no descriptor between reads. */
export class Tail {
  readonly #file: string;
  #stamp = '';
  #offset = 0;
  #last: Buffer = Buffer.alloc(0);

  constructor(file: string) {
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
      // Removed or locked between two calls. The next change to it brings us back.
      return [];
    }
  }

  #readTo(size: number): string[] {
    if (!readRange(this.#file, this.#offset - this.#last.length, this.#offset).equals(this.#last)) {
      this.#offset = 0;
      this.#last = Buffer.alloc(0);
    }
    const start = Math.max(this.#offset, size - WINDOW);
    const bytes = readRange(this.#file, start, Math.max(start, size));
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    if (end === 0) return [];
    const first = start > this.#offset ? bytes.indexOf(NEWLINE) + 1 : 0;
    this.#offset = start + end;
    this.#last = Buffer.from(bytes.subarray(Math.max(0, end - OVERLAP), end));
    return bytes.toString('utf8', first, end).split(/\r?\n/).filter(Boolean);
  }
}
