import { createBlockMasker } from '../model/mask.js';

/** Enough for the traceback of a Python exception group. */
const TAIL_BYTES = 64 * 1024;
/** Bounds the work of reading a flood of short lines. */
const TAIL_LINES = 1000;
const KEY_MARKER = /-{4} ?(?:BEGIN|END) /;

/** The last lines of a stream. Chunks are stored as they are, and decoded only when lines are taken. */
export class StderrTail {
  #chunks: Buffer[] = [];
  #size = 0;
  #isCut = false;
  readonly #maskBlocks = createBlockMasker();

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < 2 * TAIL_BYTES && this.#chunks.length < 256) return;
    const kept = Buffer.concat(this.#chunks).subarray(-TAIL_BYTES);
    this.#isCut ||= kept.length < this.#size;
    this.#chunks = [kept];
    this.#size = kept.length;
  }

  /** Completes a last line that has no line feed. */
  endLine(): void {
    const last = this.#chunks.at(-1)?.at(-1);
    if (last !== undefined && last !== 0x0a) this.add(Buffer.from('\n'));
  }

  /**
   * Takes out the lines that are complete, with secrets of several lines masked. A secret that has lost its start would
   * not be recognised, so the rest of a line or of a PEM block that was cut is left out.
   */
  takeLines(): string[] {
    if (!this.#chunks.some((chunk) => chunk.includes('\n'))) return [];
    const all = Buffer.concat(this.#chunks);
    const end = all.lastIndexOf('\n');
    const lines = all.toString('utf8', 0, end).split('\n');
    const isCut = this.#isCut || lines.length > TAIL_LINES;
    this.#chunks = [all.subarray(end + 1)];
    this.#size = all.length - end - 1;
    this.#isCut = false;
    const kept = lines.slice(-TAIL_LINES).map((line) => this.#maskBlocks(line));
    if (!isCut) return kept;
    const marker = kept.findIndex((line) => KEY_MARKER.test(line));
    const startsInBlock = marker >= 0 && !kept[marker]?.includes('BEGIN');
    return kept.slice(startsInBlock ? marker + 1 : 1);
  }
}
