import type { Cancel, Clock } from './ports.js';

type IdleHooks = {
  /** The server has work that a new process would not have: a request, a subscription or a task. */
  isBusy(): boolean;
  idle(): void;
};

/** Says when the server has not been used for the whole timeout. Checks and lists are not use. */
export class IdleTimer {
  readonly #clock: Clock;
  readonly #timeout: number;
  readonly #hooks: IdleHooks;
  #usedAt = 0;
  #stopTimer: Cancel | undefined;

  constructor(clock: Clock, timeout: number, hooks: IdleHooks) {
    this.#clock = clock;
    this.#timeout = timeout;
    this.#hooks = hooks;
  }

  start(): void {
    this.used();
    if (this.#timeout > 0) this.#checkAfter(this.#timeout);
  }

  stop(): void {
    this.#stopTimer?.();
  }

  used(): void {
    this.#usedAt = this.#clock.now();
  }

  #checkAfter(ms: number): void {
    this.stop();
    this.#stopTimer = this.#clock.after(ms, () => {
      const left = this.#usedAt + this.#timeout - this.#clock.now();
      if (left > 0) this.#checkAfter(left);
      else if (this.#hooks.isBusy()) this.#checkAfter(this.#timeout);
      else this.#hooks.idle();
    });
  }
}
