import type { Bytes } from './bytes.js';

const LINE_FEED = 0x0a;

/** How much of each end of a long line is read. A message's id lies before or after its one large member. */
const END_BYTES = 4096;

/** The start and end of a line, decoded as latin1. */
export type LineEnds = { readonly head: string; readonly tail: string };

type LineListener = {
  line(bytes: Bytes, size: number): void;
  /** A line over the limit, of which only the ends were kept. */
  overflow(ends: LineEnds, size: number): void;
};

function lastBytes(bytes: Bytes): Buffer {
  let from = bytes.length;
  for (let size = 0; from > 0 && size < END_BYTES; ) size += bytes[--from]?.length ?? 0;
  return Buffer.concat(bytes.slice(from)).subarray(-END_BYTES);
}

export function lineEnds(bytes: Bytes, size: number): LineEnds {
  return {
    head: Buffer.concat(bytes, Math.min(size, END_BYTES)).toString('latin1'),
    tail: lastBytes(bytes).toString('latin1'),
  };
}

/** Splits a stream into lines without copying them. Of a line that is over the limit, it keeps only the two ends. */
export class LineSplitter {
  readonly #limit: () => number;
  readonly #listener: LineListener;
  #pieces: Buffer[] = [];
  #size = 0;
  /** Set once the line is over the limit; `#pieces` then holds only its tail. */
  #head: string | undefined;

  constructor(limit: () => number, listener: LineListener) {
    this.#limit = limit;
    this.#listener = listener;
  }

  /** The size so far of the line that has not ended yet. */
  get pendingBytes(): number {
    return this.#size;
  }

  push(chunk: Buffer): void {
    for (let start = 0; start < chunk.length; ) {
      const feed = chunk.indexOf(LINE_FEED, start);
      const end = feed < 0 ? chunk.length : feed + 1;
      this.#add(chunk.subarray(start, end), feed >= 0);
      start = end;
    }
  }

  /** The stream is over. What came after the last line feed counts as a line. */
  end(): void {
    if (this.#size > 0) this.push(Buffer.of(LINE_FEED));
  }

  #add(piece: Buffer, complete: boolean): void {
    this.#pieces.push(piece);
    this.#size += piece.length;
    const size = this.#size;
    const over = this.#head !== undefined || size - (complete ? 1 : 0) > this.#limit();
    if (over && (complete || size > END_BYTES)) {
      this.#head ??= lineEnds(this.#pieces, size).head;
      this.#pieces = [lastBytes(this.#pieces)];
    }
    if (!complete) return;
    const pieces = this.#pieces;
    const head = this.#head;
    this.#pieces = [];
    this.#size = 0;
    this.#head = undefined;
    if (head === undefined) this.#listener.line(pieces, size);
    else this.#listener.overflow({ head, tail: lastBytes(pieces).toString('latin1') }, size);
  }
}
