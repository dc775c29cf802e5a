import type { LineTime } from '../cause.js';

/** How many of the last lines of stderr a diagnosis reads. */
export const MAX_DIAGNOSED_LINES = 400;
/** A server may log an error, send one last reply and then die of that error. After two, it has survived it. */
const REPLIES_TO_SURVIVE = 2;
const REPLY_START_BYTES = 128;

/** Remembers when each of the last lines of a server's stderr was written. Times are in milliseconds. */
export class LineTimes {
  #lines: { readonly at: number; readonly replies: number }[] = [];
  #replies = 0;
  #isLineOpen = false;

  stderr(chunk: Buffer, now: number): void {
    if (chunk.length === 0) return;
    // A line that is written in pieces has the time of its last piece.
    if (this.#isLineOpen) this.#lines.pop();
    this.#isLineOpen = chunk.at(-1) !== 0x0a;
    let count = this.#isLineOpen ? 1 : 0;
    for (let at = chunk.indexOf(0x0a); at >= 0 && count < MAX_DIAGNOSED_LINES; at = chunk.indexOf(0x0a, at + 1))
      count += 1;
    const line = { at: now, replies: this.#replies };
    for (; count > 0; count -= 1) this.#lines.push(line);
    if (this.#lines.length > 2 * MAX_DIAGNOSED_LINES) this.#lines = this.#lines.slice(-MAX_DIAGNOSED_LINES);
  }

  /** Counts a chunk that starts a successful reply. Logs and errors are what a dying server writes too. */
  stdout(chunk: Buffer): void {
    const isNeeded = this.#replies - (this.#lines.at(-1)?.replies ?? -Infinity) < REPLIES_TO_SURVIVE;
    if (isNeeded && chunk.subarray(0, REPLY_START_BYTES).includes('"result"')) this.#replies += 1;
  }

  at(now: number): LineTime[] {
    return this.#lines.map(({ at, replies }) => ({
      ageMs: now - at,
      survived: this.#replies - replies >= REPLIES_TO_SURVIVE,
    }));
  }
}
