import type { Readable, Writable } from 'node:stream';
import { oneLine } from '../model/text.js';
import { toBuffer } from '../protocol/bytes.js';
import { StderrTail } from './stderr-tail.js';

const LINES_SHOWN = 20;
/** `diagnose` cuts lines at this length, and may quote a piece of one in its remedy. */
const MAX_DIAGNOSED_LENGTH = 1000;
const MAX_UNSENT = 1024 * 1024;
/** Stdout is never slowed for the sake of its noise, since replies wait behind it. So more of that is kept. */
const MAX_UNSENT_NOISE = 8 * MAX_UNSENT;
const LINE_FEED = Buffer.from('\n');
/** A client that has not read its stderr for this long is not going to. */
const READER_WAIT = 1000;

/** Passes the server's stderr on to ours, and keeps the end of it to explain an exit. */
export class StderrRelay {
  readonly #output: Writable;
  readonly #mask: (text: string) => string;
  #ofThisRun = new StderrTail();
  readonly #unread = new StderrTail();
  #diverted: Buffer[] = [];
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
    if (this.#output.writableLength < MAX_UNSENT || !source) return;
    source.pause();
    const resume = (): void => {
      clearTimeout(timer);
      this.#output.off('drain', resume);
      this.#isIgnored = this.#output.writableLength >= MAX_UNSENT;
      source.resume();
    };
    const timer = setTimeout(resume, READER_WAIT);
    this.#output.once('drain', resume);
  }

  /** Text from stdout goes where the server should have sent it, in one write for all the lines of a chunk. */
  divert(text: Buffer): void {
    if (this.#diverted.length === 0) queueMicrotask(() => this.#writeDiverted());
    this.#diverted.push(text);
    if (text.at(-1) !== 0x0a) this.#diverted.push(LINE_FEED);
  }

  /** Prints an error of our own, masked. */
  printError(message: string): void {
    this.divert(Buffer.from(`mcptether wrap: ${this.#mask(message)}`));
  }

  #writeDiverted(): void {
    const pieces = this.#diverted;
    this.#diverted = [];
    if (this.#output.writable && this.#output.writableLength < MAX_UNSENT_NOISE) this.#output.write(toBuffer(pieces));
  }

  /**
   * What the process that has just ended wrote last. Masking could hide the words that name the cause, so it is left to
   * whoever quotes a line, except where that would be too late: for secrets of several lines, and lines that get cut.
   */
  endRun(): string {
    for (const tail of [this.#ofThisRun, this.#unread]) tail.add(LINE_FEED);
    const lines = this.#ofThisRun.takeLines();
    this.#ofThisRun = new StderrTail();
    return lines.map((line) => (line.length > MAX_DIAGNOSED_LENGTH ? this.#mask(line) : line)).join('\n');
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
