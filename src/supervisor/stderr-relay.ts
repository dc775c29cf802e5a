import type { Readable, Writable } from 'node:stream';
import { oneLine } from '../model/text.js';
import { toBuffer } from '../protocol/bytes.js';
import { StderrTail } from './stderr-tail.js';

const LINES_SHOWN = 20;
/** `diagnose` cuts lines at this length, which could cut a secret so that it is no longer recognised. */
const MAX_DIAGNOSED_LENGTH = 1000;
const MAX_UNSENT = 1024 * 1024;
/** Text diverted from stdout gets a larger buffer: stdout cannot be paused for it, since replies would wait too. */
const MAX_UNSENT_NOISE = 8 * MAX_UNSENT;
const LINE_FEED = Buffer.from('\n');
/** If the client has not read our stderr for this long, output is dropped until it does. */
const READER_WAIT = 1000;

/** Passes the server's stderr on to ours, and keeps the end of it to explain an exit. */
export class StderrRelay {
  readonly #output: Writable;
  readonly #mask: (text: string) => string;
  readonly #unmasked = new StderrTail();
  #diverted: Buffer[] = [];
  #lines: readonly string[] = [];
  /** How many of those the current process wrote. */
  #linesOfRun = 0;
  #isDropping = false;

  constructor(output: Writable, mask: (text: string) => string) {
    this.#output = output;
    this.#mask = mask;
    output.on('error', () => {}).on('drain', () => (this.#isDropping = false));
  }

  /**
   * Forwards a chunk. A client that reads slowly slows the server, as it would without us. One that never reads loses
   * lines, and blocks nothing. `run` keeps the end of this one process's stderr.
   */
  add(chunk: Buffer, source: Readable | undefined, run: StderrTail): void {
    run.add(chunk);
    this.#unmasked.add(chunk);
    if (!this.#output.writable || this.#isDropping) return;
    this.#output.write(chunk);
    if (this.#output.writableLength < MAX_UNSENT || !source) return;
    source.pause();
    const resume = (): void => {
      clearTimeout(timer);
      this.#output.off('drain', resume);
      this.#isDropping = this.#output.writableLength >= MAX_UNSENT;
      source.resume();
    };
    const timer = setTimeout(resume, READER_WAIT);
    this.#output.once('drain', resume);
  }

  /** Writes text from the server's stdout to stderr, where it belongs. The lines of one chunk are sent in one write. */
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
   * Returns the last stderr of the process that has just ended, for `diagnose`. Masking could hide the words that name
   * the cause, so a line is masked only when it is quoted. Secrets of several lines, and lines that `diagnose` would
   * cut, are masked here, since they could not be recognised later.
   */
  endRun(run: StderrTail): string {
    for (const tail of [run, this.#unmasked]) tail.endLine();
    const lines = run.takeLines();
    return lines.map((line) => (line.length > MAX_DIAGNOSED_LENGTH ? this.#mask(line) : line) + '\n').join('');
  }

  /**
   * The last lines, masked. New lines are masked by this call, so call it while the tool calls that they may quote are
   * recent.
   */
  lines(): readonly string[] {
    const fresh = this.#unmasked.takeLines().filter((line) => line.trim() !== '');
    if (fresh.length === 0) return this.#lines;
    const masked = fresh.slice(-LINES_SHOWN).map((line) => /^ {0,8}/.exec(line)?.[0] + oneLine(this.#mask(line)));
    this.#lines = [...this.#lines, ...masked].slice(-LINES_SHOWN);
    this.#linesOfRun = Math.min(LINES_SHOWN, this.#linesOfRun + masked.length);
    return this.#lines;
  }

  /** Those of the last lines that came from the process which has just ended. */
  takeLinesOfRun(): readonly string[] {
    const lines = this.lines();
    const own = lines.slice(lines.length - this.#linesOfRun);
    this.#linesOfRun = 0;
    return own;
  }
}
