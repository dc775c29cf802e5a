import type { Readable } from 'node:stream';

/** How much is read and held for a server that is behind. The end of stdin can only be seen by reading up to it. */
const MAX_HELD_BYTES = 4 * 1024 * 1024;
/** How long held input may wait without moving before we check that the client is still there. */
const STALL_CHECK_INTERVAL = 500;

type InputListener = {
  data(chunk: Buffer): void;
  /** Stdin has ended, and everything before its end has been passed on. */
  ended(): void;
  failed(): void;
  /** Called at intervals while held input does not move. If `isStdinPaused`, the end of stdin cannot be seen. */
  stalled(isStdinPaused: boolean): void;
};

/**
 * Reads the client's messages. While the server is behind they are buffered here, so that we still see if the client
 * leaves.
 */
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
    // Deferred, since the caller may be in the middle of handling a chunk.
    if (!isHolding && this.#held.length > 0) queueMicrotask(() => this.#release(false));
  }

  #received(chunk: Buffer): void {
    if (!this.#isHolding && this.#held.length === 0) return this.#listener.data(chunk);
    this.#held.push(chunk);
    this.#heldBytes += chunk.length;
    if (this.#heldBytes >= MAX_HELD_BYTES) this.#stdin.pause();
    this.#stallTimer ??= setInterval(() => this.#stalled(), STALL_CHECK_INTERVAL);
  }

  /**
   * Once stdin has ended, input that has stopped moving is passed on regardless, so that a stuck server cannot delay
   * the exit.
   */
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
