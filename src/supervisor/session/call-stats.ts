import { LATENCY_BOUNDS, type WrapperStatus } from '../../model/journal.js';

const MEDIAN_SAMPLES = 50;

/** Counts and times tool calls, for the status and the metrics. */
export class CallStats {
  #total = 0;
  #failed = 0;
  #seconds = 0;
  readonly #recent: number[] = [];
  readonly #buckets = LATENCY_BOUNDS.map(() => 0);

  add(ms: number, failed: boolean): void {
    this.#recent[this.#total % MEDIAN_SAMPLES] = ms;
    this.#total += 1;
    this.#seconds += ms / 1000;
    if (failed) this.#failed += 1;
    const bucket = LATENCY_BOUNDS.findIndex((bound) => ms <= bound * 1000);
    if (bucket >= 0) this.#buckets[bucket] = (this.#buckets[bucket] ?? 0) + 1;
  }

  summary(inFlight: number): WrapperStatus['calls'] {
    const median = this.#recent.toSorted((a, b) => a - b)[this.#recent.length >> 1];
    let below = 0;
    return {
      inFlight,
      total: this.#total,
      failed: this.#failed,
      latencyMs: median === undefined ? null : Math.round(median * 100) / 100,
      seconds: this.#seconds,
      buckets: this.#buckets.map((inBucket) => (below += inBucket)),
    };
  }
}
