import type { Readable, Writable } from 'node:stream';
import { oneLine } from '../model/text.js';

/** Enough for the traceback of a Python exception group. */
const TAIL_BYTES = 64 * 1024;
const LINES_SHOWN = 20;
const MOST_UNSENT = 1024 * 1024;
/** A client that has not read its stderr for this long is not going to. */
const READER_WAIT = 1000;

/** The last bytes of a stream, from the start of a line: a secret cut in half would not be recognised. */
class Tail {
  #chunks: Buffer[] = [];
  #size = 0;
  #isCut = false;

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < 2 * TAIL_BYTES && this.#chunks.length < 256) return;
    const kept = Buffer.concat(this.#chunks).subarray(-TAIL_BYTES);
    this.#isCut ||= kept.length < this.#size;
    this.#chunks = [kept];
    this.#size = kept.length;
  }

  get text(): string {
    const text = Buffer.concat(this.#chunks).toString();
    return this.#isCut ? text.replace(/^[^\n]*\n?/, '') : text;
  }

  /** Takes out the lines that are complete. */
  takeLines(): string[] {
    if (!this.#chunks.some((chunk) => chunk.includes('\n'))) return [];
    const all = Buffer.concat(this.#chunks);
    const end = all.lastIndexOf('\n') + 1;
    const lines = all
      .toString('utf8', 0, end)
      .split('\n')
      .slice(this.#isCut ? 1 : 0);
    this.#chunks = [all.subarray(end)];
    this.#size = all.length - end;
    this.#isCut = false;
    return lines;
  }
}

/** Passes the server's stderr on to ours, and keeps the end of it to explain an exit. */
export class StderrRelay {
  readonly #output: Writable;
  readonly #mask: (text: string) => string;
  #ofThisRun = new Tail();
  readonly #unread = new Tail();
  #lines: readonly string[] = [];
  #isIgnored = false;

  constructor(output: Writable, mask: (text: string) => string) {
    this.#output = output;
    this.#mask = mask;
    output.on('error', () => {}).on('drain', () => (this.#isIgnored = false));
  }

  /** A slow reader slows the server, as it would without us. One that never reads loses lines, and stalls nothing. */
  add(chunk: Buffer, source: Readable | undefined): void {
    this.#ofThisRun.add(chunk);
    this.#unread.add(chunk);
    if (!this.#output.writable || this.#isIgnored) return;
    this.#output.write(chunk);
    if (this.#output.writableLength < MOST_UNSENT || !source) return;
    source.pause();
    const resume = (): void => {
      clearTimeout(timer);
      this.#output.off('drain', resume);
      this.#isIgnored = this.#output.writableLength >= MOST_UNSENT;
      source.resume();
    };
    const timer = setTimeout(resume, READER_WAIT);
    this.#output.once('drain', resume);
  }

  /** Text from stdout goes where the server should have sent it. */
  divert(text: Buffer): void {
    if (!this.#output.writable || this.#output.writableLength >= MOST_UNSENT) return;
    this.#output.write(text.at(-1) === 0x0a ? text : Buffer.concat([text, Buffer.from('\n')]));
  }

  /** What the process that has just ended wrote last, unmasked. */
  endRun(): string {
    const { text } = this.#ofThisRun;
    this.#ofThisRun = new Tail();
    this.#unread.add(Buffer.from('\n'));
    return text;
  }

  /** The last lines, masked. Each is masked once, while the calls that it may quote are still known. */
  lines(): readonly string[] {
    const fresh = this.#unread.takeLines().filter((line) => line.trim() !== '');
    if (fresh.length === 0) return this.#lines;
    const masked = fresh.slice(-LINES_SHOWN).map((line) => /^ {0,8}/.exec(line)?.[0] + oneLine(this.#mask(line)));
    this.#lines = [...this.#lines, ...masked].slice(-LINES_SHOWN);
    return this.#lines;
  }
}
