import { formatDuration } from '../../model/amounts.js';
import type { RestartResult } from '../../model/journal.js';
import { count } from '../../model/text.js';
import type { Lifecycle } from './lifecycle.js';
import type { Cancel, Clock } from './ports.js';
import type { Death } from './error-messages.js';

/** How long calls in flight get to finish. New requests wait meanwhile. */
const DRAIN_TIMEOUT = 3000;
/**
 * A restart between calls never interrupts a call. If a call outlasts the drain, new requests are held again only this
 * often.
 */
const DRAIN_INTERVAL = 15_000;
/** With no handshake to replay, a new process that stays up this long counts as restarted. */
const MIN_UPTIME = 500;
const REQUESTED: Death = { reason: 'requested', description: 'restarted on request' };

type RestartParts = {
  readonly clock: Clock;
  readonly lifecycle: Lifecycle;
  readonly callsInFlight: () => number;
  readonly isSilent: () => boolean;
  /** Lets the waiting requests through again. */
  readonly release: () => void;
};

/**
 * Restarts a running server, on request or for a reason that can wait for calls to end. It drains first: new requests wait while calls
 * finish.
 */
export class PlannedRestarts {
  readonly #parts: RestartParts;
  /** The reason for a restart that is waiting for calls to finish. */
  #planned: Death | undefined;
  #stopDrain: Cancel | undefined;
  #stopUptimeTimer: Cancel | undefined;
  #drainedAt = Number.NEGATIVE_INFINITY;
  #waiting: ((result: RestartResult) => void)[] = [];
  #askedAt = 0;
  #lostCalls = 0;

  constructor(parts: RestartParts) {
    this.#parts = parts;
  }

  get isDraining(): boolean {
    return this.#stopDrain !== undefined;
  }

  /** A second request while one is under way shares its result. */
  request(done: (result: RestartResult) => void): void {
    const { clock, lifecycle, isSilent } = this.#parts;
    if (lifecycle.isClosed) return done({ ok: false, message: 'its client has left', lostCalls: 0 });
    if (this.#waiting.push(done) > 1) return;
    this.#askedAt = clock.now();
    this.#lostCalls = 0;
    lifecycle.resetBackoff();
    if (lifecycle.isAsleep) lifecycle.wake();
    else if (lifecycle.phase.kind === 'down') lifecycle.start(REQUESTED);
    else if (lifecycle.phase.kind !== 'open' || isSilent()) lifecycle.stop(REQUESTED, 'immediate');
    else this.#drain(REQUESTED, () => lifecycle.stop(REQUESTED, 'graceful'));
  }

  /** Restarts at the first moment when no call is in flight. */
  betweenCalls(death: Death): void {
    const { clock, lifecycle, release } = this.#parts;
    if (lifecycle.phase.kind !== 'open' || this.isDraining) return;
    if (this.#planned && clock.now() - this.#drainedAt < DRAIN_INTERVAL) return;
    this.#drain(death, release);
  }

  /** Calls off the restart that `betweenCalls` planned for this reason. */
  cancel(death: Death): void {
    if (this.#planned !== death) return;
    this.interrupted();
    this.#parts.release();
  }

  callEnded(): void {
    if (this.#planned && this.#parts.callsInFlight() === 0) this.#parts.lifecycle.stop(this.#planned, 'graceful');
  }

  interrupted(): void {
    this.#planned = undefined;
    this.#stopDrain?.();
    this.#stopDrain = undefined;
    this.#stopUptimeTimer?.();
  }

  opened(): void {
    if (this.#waiting.length > 0) this.#stopUptimeTimer = this.#parts.clock.after(MIN_UPTIME, () => this.serving());
  }

  serving(): void {
    if (this.#planned) return;
    this.#stopUptimeTimer?.();
    const lost = this.#lostCalls > 0 ? `; ${count(this.#lostCalls, 'call')} lost` : '';
    this.#settle(true, `back in ${formatDuration(this.#parts.clock.now() - this.#askedAt)}${lost}`);
  }

  ended(death: Death, failedToStart: boolean, lostCalls: number): void {
    this.#lostCalls += lostCalls;
    if (this.#parts.lifecycle.isClosed) this.#settle(false, 'its client has left');
    else if (failedToStart) this.#settle(false, `could not start: ${death.description}`);
  }

  #drain(death: Death, outOfTime: () => void): void {
    const { clock } = this.#parts;
    this.#planned = death;
    this.#drainedAt = clock.now();
    this.#stopDrain?.();
    this.#stopDrain = clock.after(DRAIN_TIMEOUT, () => {
      this.#stopDrain = undefined;
      outOfTime();
    });
    this.callEnded();
  }

  #settle(ok: boolean, message: string): void {
    for (const done of this.#waiting.splice(0)) done({ ok, message, lostCalls: this.#lostCalls });
  }
}
