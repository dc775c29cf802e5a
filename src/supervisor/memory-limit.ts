/** Decides when `--max-rss` calls for a restart. */
export class MemoryLimit {
  readonly bytes: number;
  #wasEverUnder = false;
  #callsAtStart = 0;
  #lastRunWasOver = false;
  #isOver = false;

  constructor(bytes: number) {
    this.bytes = bytes;
  }

  serverStarted(calls: number): void {
    this.#lastRunWasOver = this.#isOver;
    this.#isOver = false;
    this.#wasEverUnder = false;
    this.#callsAtStart = calls;
  }

  /** A server that is over the limit from birth gains nothing by being restarted until it has done something. */
  isExceeded(memory: number, calls: number): boolean {
    this.#isOver = memory > this.bytes;
    this.#wasEverUnder ||= !this.#isOver;
    return this.#isOver && (!this.#lastRunWasOver || this.#wasEverUnder || calls > this.#callsAtStart);
  }
}
