import { setMaxListeners } from 'node:events';
import { formatDuration } from '../model/amounts.js';
import { ProbeTimeoutError } from './failure.js';
import type { ProbeOptions } from './types.js';

/** Node fires a timer that is set for longer than this at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Ends a probe's waiting when its time is up, it is cancelled or its transport fails, whichever comes first. */
export class Deadline {
  readonly #stopped = new AbortController();
  readonly #startedAt = performance.now();
  readonly #timer: NodeJS.Timeout;
  readonly #signal: AbortSignal | undefined;
  readonly #cancel = (): void => this.fail(new Error('cancelled'));

  constructor({ timeoutMs, signal }: ProbeOptions) {
    const expire = (): void => this.fail(new ProbeTimeoutError(`timed out after ${formatDuration(timeoutMs)}`));
    this.#timer = setTimeout(expire, Math.min(timeoutMs, MAX_TIMER_MS));
    this.#signal = signal;
    // Many probes may share one signal, and Node's warning about that would land on the screen.
    setMaxListeners(0, this.#stopped.signal, ...(signal ? [signal] : []));
    signal?.addEventListener('abort', this.#cancel);
    if (signal?.aborted) this.#cancel();
  }

  readonly fail = (error: unknown): void => this.#stopped.abort(error);

  get elapsedMs(): number {
    return Math.round(performance.now() - this.#startedAt);
  }

  throwIfEnded(): void {
    this.#stopped.signal.throwIfAborted();
  }

  /** Runs the work, and rejects as soon as the deadline ends. Once it has ended, no work is started. */
  async within<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = this.#stopped;
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const stop = (): void => reject(signal.reason);
      signal.addEventListener('abort', stop);
      void work()
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', stop));
    });
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#signal?.removeEventListener('abort', this.#cancel);
  }
}

/** Waits for a promise, but no longer than this. */
export async function waitAtMost(ms: number, promise: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([promise, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
  clearTimeout(timer);
}
