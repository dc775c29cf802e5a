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
  /** Called again and again while held input does not move. `isStdinPaused`: stdin is not being read any further. */
  stalled(isStdinPaused: boolean): void;
};

/** The client's stdin. It can be held back for a server that is behind, without hiding that the client has gone. */
export class ClientInput {
  readonly #listener: InputListener;
  readonly #stdin: Readable;
  readonly #held: Buffer[] = [];
  #heldBytes = 0;
  #isHolding = false;
  #hasEnded = false;
  #stallTimer: NodeJS.Timeout | undefined;

  constructor(stdin: Readable, listener: InputListener) {
    this.#listener = listener;
    this.#stdin = stdin.on('data', (chunk: Buffer) => this.#received(chunk));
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
