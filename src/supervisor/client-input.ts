import { fstatSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';

/** How much is read and held for a server that is behind. The end of stdin can only be seen by reading up to it. */
const MAX_HELD_BYTES = 4 * 1024 * 1024;
/** How long held input may wait without moving before we check that the client is still there. */
const STALL_CHECK_EVERY = 500;

type InputListener = {
  data(chunk: Buffer): void;
  /** Stdin has ended, and everything before its end has been passed on. */
  ended(): void;
  failed(): void;
  /** Called again and again while held input does not move. `isEndHidden`: stdin is not being read any further. */
  stalled(isEndHidden: boolean): void;
};

/**
 * `onread` spares each message the stream's buffering and an allocation of 64 KiB, but only a pipe or a socket has it.
 */
function readStdin(onChunk: (chunk: Buffer) => void): Readable {
  const stats = fstatSync(0);
  if (!stats.isSocket() && !stats.isFIFO()) return process.stdin.on('data', onChunk);
  const buffer = Buffer.allocUnsafe(64 * 1024);
  const callback = (size: number): boolean => {
    const chunk = Buffer.allocUnsafe(size);
    chunk.set(new Uint8Array(buffer.buffer, buffer.byteOffset, size));
    onChunk(chunk);
    return true;
  };
  const options = { fd: 0, readable: true, writable: false, onread: { buffer, callback } };
  return new Socket(options).resume();
}

/** The client's stdin. It can be held back for a server that is behind, without hiding that the client has gone. */
export class ClientInput {
  readonly #listener: InputListener;
  readonly #stdin: Readable;
  readonly #held: Buffer[] = [];
  #heldBytes = 0;
  #isHolding = false;
  #hasEnded = false;
  #stallTimer: NodeJS.Timeout | undefined;

  constructor(listener: InputListener) {
    this.#listener = listener;
    this.#stdin = readStdin((chunk) => this.#received(chunk));
    this.#stdin.on('error', () => listener.failed());
    this.#stdin.on('end', () => {
      this.#hasEnded = true;
      if (this.#held.length === 0) listener.ended();
    });
  }

  /** While this is on, the listener gets no data. It may be called from the listener. */
  hold(isHolding: boolean): void {
    if (isHolding === this.#isHolding) return;
    this.#isHolding = isHolding;
    // The caller may be in the middle of handling a chunk.
    if (!isHolding && this.#held.length > 0) queueMicrotask(() => this.#release(false));
  }

  #received(chunk: Buffer): void {
    if (!this.#isHolding && this.#held.length === 0) return this.#listener.data(chunk);
    this.#held.push(chunk);
    this.#heldBytes += chunk.length;
    if (this.#heldBytes >= MAX_HELD_BYTES) this.#stdin.pause();
    this.#stallTimer ??= setInterval(() => this.#stalled(), STALL_CHECK_EVERY);
  }

  /** A server that is only slow gets all of its input before the end. One that is stuck is not waited for. */
  #stalled(): void {
    this.#listener.stalled(this.#heldBytes >= MAX_HELD_BYTES);
    if (this.#hasEnded) this.#release(true);
  }

  #release(isForced: boolean): void {
    if (this.#held.length === 0) return;
    for (let chunk; (isForced || !this.#isHolding) && (chunk = this.#held.shift()); ) {
      this.#heldBytes -= chunk.length;
      this.#stallTimer?.refresh();
      this.#listener.data(chunk);
    }
    if (this.#heldBytes < MAX_HELD_BYTES) this.#stdin.resume();
    if (this.#held.length > 0) return;
    clearInterval(this.#stallTimer);
    this.#stallTimer = undefined;
    if (this.#hasEnded) this.#listener.ended();
  }
}
