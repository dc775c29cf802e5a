import type { Cancel, Clock } from './ports.js';

/** Silence is counted in beats and not in time, so a laptop's sleep of any length is one beat. */
const TICKS_PER_TIMEOUT = 3;
/** After this long without a word, a call is preceded by a check. */
const CHECK_AFTER_IDLE = 1000;

type LivenessHooks = {
  /** Sends a check, if the session is far enough along for one. */
  check(answered: () => void): Cancel | undefined;
  isPaused(): boolean;
  /** It has been silent for the whole timeout. Called again on every further beat. */
  silent(): void;
};

/** Tells a server that has stopped answering from one that is idle. */
export class Liveness {
  /** The number of the check that has had no reply of any kind after it, or 0. */
  pendingCheck = 0;
  readonly #clock: Clock;
  readonly #timeout: number;
  readonly #hooks: LivenessHooks;
  #checks = 0;
  #missed = 0;
  #lastReplyAt = 0;
  #everAnswered = false;
  #thisOneAnswered = false;
  #deathsOnCheck = 0;
  #stopTick: Cancel | undefined;
  #forgetCheck: Cancel | undefined;

  constructor(clock: Clock, timeout: number, hooks: LivenessHooks) {
    this.#clock = clock;
    this.#timeout = timeout;
    this.#hooks = hooks;
  }

  get isSilent(): boolean {
    return this.#missed >= TICKS_PER_TIMEOUT;
  }

  start(): void {
    this.#thisOneAnswered = false;
    // A server may exit on a request that it does not know. Our checks must not be what keeps killing it.
    if (this.#timeout > 0 && (this.#everAnswered || this.#deathsOnCheck < 2)) {
      this.#tickAfter(Math.min(CHECK_AFTER_IDLE, this.#timeout / TICKS_PER_TIMEOUT));
    }
  }

  stop(): void {
    if (this.pendingCheck !== 0) this.#deathsOnCheck += 1;
    // The server may have been replaced by one that ignores checks. It pays for that once.
    if (this.isSilent && !this.#thisOneAnswered) this.#everAnswered = false;
    this.#stopTick?.();
    this.#stopTick = undefined;
    this.#forgetCheck?.();
    this.pendingCheck = 0;
    this.#missed = 0;
  }

  replyReceived(now: number): void {
    this.#lastReplyAt = now;
    this.pendingCheck = 0;
    this.#missed = 0;
  }

  /**
   * Whether a call should wait for a sign of life. A call that was never written to a hung server can go to its
   * successor, and cannot be mistaken for the reason why the server is quiet.
   */
  holdsCall(now: number): boolean {
    if (!this.#everAnswered || !this.#stopTick) return false;
    if (
      this.pendingCheck === 0 &&
      now - this.#lastReplyAt > Math.min(CHECK_AFTER_IDLE, this.#timeout / TICKS_PER_TIMEOUT)
    )
      this.#check();
    return this.pendingCheck !== 0;
  }

  #tickAfter(ms: number): void {
    this.#stopTick?.();
    this.#stopTick = this.#clock.after(ms, () => this.#tick());
  }

  #tick(): void {
    this.#tickAfter(this.#timeout / TICKS_PER_TIMEOUT);
    if (this.#hooks.isPaused()) return;
    if (this.pendingCheck === 0) this.#check();
    else if (this.#everAnswered && ++this.#missed >= TICKS_PER_TIMEOUT) this.#hooks.silent();
  }

  #check(): void {
    this.#forgetCheck?.();
    this.#forgetCheck = this.#hooks.check(() => {
      this.#everAnswered = true;
      this.#thisOneAnswered = true;
    });
    if (this.#forgetCheck) this.pendingCheck = ++this.#checks;
    this.#tickAfter(this.#timeout / TICKS_PER_TIMEOUT);
  }
}
