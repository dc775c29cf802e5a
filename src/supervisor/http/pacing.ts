import { setTimeout as sleep } from 'node:timers/promises';
import { systemClock } from '../clock.js';
import type { StreamPosition } from './bodies.js';

const FIRST_DELAY = 100;
const MAX_DELAY = 30_000;
/** A stream that stayed open for this long was working, so its successor starts the back-off afresh. */
const STABLE_AFTER = 1000;

/** The pauses between attempts to open one stream again. */
export class StreamPacing {
  /** Attempts in a row that came to nothing. */
  failures = 0;
  readonly #position: StreamPosition;
  #opened: { readonly at: number; readonly eventId: string | undefined } | undefined;

  constructor(position: StreamPosition) {
    this.#position = position;
  }

  opened(): void {
    this.#opened = { at: systemClock.now(), eventId: this.#position.lastEventId };
  }

  /** Waits for at least as long as the stream's `retry` field asked. */
  async pause(signal: AbortSignal): Promise<void> {
    const { lastEventId, retry = 0 } = this.#position;
    const opened = this.#opened;
    this.#opened = undefined;
    if (opened && (opened.eventId !== lastEventId || systemClock.now() - opened.at + retry >= STABLE_AFTER))
      this.failures = 0;
    const delay = Math.max(retry, FIRST_DELAY * 2 ** this.failures++);
    await sleep(Math.min(delay, MAX_DELAY), undefined, { signal });
  }
}
