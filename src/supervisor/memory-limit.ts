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

  /**
   * Whether to restart. If the last process was over the limit and this one has been from its start, another restart is
   * pointless until it has handled a call.
   */
  isExceeded(memory: number, calls: number): boolean {
    this.#isOver = memory > this.bytes;
    this.#wasEverUnder ||= !this.#isOver;
    return this.#isOver && (!this.#lastRunWasOver || this.#wasEverUnder || calls > this.#callsAtStart);
  }
}
