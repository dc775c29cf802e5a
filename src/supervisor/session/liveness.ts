import type { Cancel, Clock } from './ports.js';

/** Silence is counted in timer ticks and not in elapsed time, so a laptop's sleep of any length counts as one tick. */
const TICKS_PER_TIMEOUT = 3;
/** If the server has not replied to anything for this long, it is checked before it is sent a call. */
const CHECK_AFTER_IDLE = 1000;

type LivenessHooks = {
  /** Sends a liveness check. Returns undefined if it cannot, because the client's handshake is not complete. */
  check(answered: () => void): Cancel | undefined;
  isPaused(): boolean;
  /** The server has been silent for the whole timeout. Called again on every further tick. */
  silent(): void;
};

/**
 * Tells a hung server from an idle one by sending it checks. Some servers ignore checks, so silence counts as a hang
 * only once a check has been answered.
 */
export class Liveness {
  /** The serial number of the last check, if no reply of any kind has come since it was sent. Otherwise 0. */
  pendingCheck = 0;
  readonly #clock: Clock;
  readonly #timeout: number;
  readonly #hooks: LivenessHooks;
  #checkCount = 0;
  #silentTicks = 0;
  #lastReplyAt = 0;
  #answersChecks = false;
  #currentProcessAnswered = false;
  #deathsOnCheck = 0;
  #stopTick: Cancel | undefined;
  #forgetCheck: Cancel | undefined;

  constructor(clock: Clock, timeout: number, hooks: LivenessHooks) {
    this.#clock = clock;
    this.#timeout = timeout;
    this.#hooks = hooks;
  }

  get isSilent(): boolean {
    return this.#silentTicks >= TICKS_PER_TIMEOUT;
  }

  get #idleLimit(): number {
    return Math.min(CHECK_AFTER_IDLE, this.#timeout / TICKS_PER_TIMEOUT);
  }

  start(): void {
    this.#currentProcessAnswered = false;
    // Some servers exit on a request that they do not know. After two deaths during a check, we stop sending checks.
    if (this.#timeout > 0 && (this.#answersChecks || this.#deathsOnCheck < 2)) {
      this.#tickAfter(this.#idleLimit);
    }
  }

  stop(): void {
    if (this.pendingCheck !== 0) this.#deathsOnCheck += 1;
    // The server may have been upgraded to a version that ignores checks. It is restarted for that only once.
    if (this.isSilent && !this.#currentProcessAnswered) this.#answersChecks = false;
    this.#stopTick?.();
    this.#stopTick = undefined;
    this.#forgetCheck?.();
    this.pendingCheck = 0;
    this.#silentTicks = 0;
  }

  replyReceived(now: number): void {
    this.#lastReplyAt = now;
    this.pendingCheck = 0;
    this.#silentTicks = 0;
  }

  /**
   * Whether a call should wait until the server has answered a check, which this sends if one is due. A call that was
   * never sent to a hung server can safely go to the next process, and is not mistaken for the cause of the silence.
   */
  holdsCall(now: number): boolean {
    if (!this.#answersChecks || !this.#stopTick) return false;
    if (this.pendingCheck === 0 && now - this.#lastReplyAt > this.#idleLimit) this.#check();
    return this.pendingCheck !== 0;
  }

  /** Sends a check ahead of its time, unless one is open or checks are off. */
  checkNow(): void {
    if (this.#stopTick && this.pendingCheck === 0) this.#check();
  }

  #tickAfter(ms: number): void {
    this.#stopTick?.();
    this.#stopTick = this.#clock.after(ms, () => this.#tick());
  }

  #tick(): void {
    this.#tickAfter(this.#timeout / TICKS_PER_TIMEOUT);
    if (this.#hooks.isPaused()) return;
    if (this.pendingCheck === 0) this.#check();
    else if (this.#answersChecks && ++this.#silentTicks >= TICKS_PER_TIMEOUT) this.#hooks.silent();
  }

  #check(): void {
    this.#forgetCheck?.();
    this.#forgetCheck = this.#hooks.check(() => {
      this.#answersChecks = true;
      this.#currentProcessAnswered = true;
    });
    if (this.#forgetCheck) this.pendingCheck = ++this.#checkCount;
    this.#tickAfter(this.#timeout / TICKS_PER_TIMEOUT);
  }
}
