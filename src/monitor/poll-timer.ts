// When a monitor that is left open polls: once a second, and sooner after a change, a death or a grace period.
import type { Host } from '../model/host.js';
import { osOf } from '../os/index.js';
import type { InstanceTracker } from './instances/tracker.js';

const POLL_INTERVAL_MS = 1000;
/** Between polls, a cheap check that each unwrapped server still exists. A wrapper reports a death by itself. */
const LIVENESS_INTERVAL_MS = 250;
/** A busy wrapper reports all the time. This limits the polls that it causes, yet a death still shows quickly. */
const MIN_POLL_GAP_MS = 60;

type PollTarget = {
  readonly tracker: () => InstanceTracker;
  /** Whether something has changed that the snapshot does not show yet. */
  readonly isDirty: () => boolean;
  readonly poll: () => Promise<void>;
};

export class PollTimer {
  readonly #host: Host;
  readonly #target: PollTarget;
  #isRunning = false;
  #timer: NodeJS.Timeout | undefined;
  #timerAt = 0;
  #polledAt = Number.NEGATIVE_INFINITY;

  constructor(host: Host, target: PollTarget) {
    this.#host = host;
    this.#target = target;
  }

  start(): void {
    this.#isRunning = true;
    this.wakeNow();
  }

  stop(): void {
    this.#isRunning = false;
    clearTimeout(this.#timer);
  }

  /** Call at the end of every poll, whoever asked for it. */
  polled(): void {
    this.#polledAt = performance.now();
  }

  wakeNow(): void {
    this.#wake(0);
  }

  /** As soon as the gap after the last poll allows. */
  wakeSoon(): void {
    this.#wake(Math.max(0, this.#polledAt + MIN_POLL_GAP_MS - performance.now()));
  }

  #wake(inMs: number): void {
    const at = performance.now() + inMs;
    if (!this.#isRunning || (this.#timer && this.#timerAt <= at)) return;
    clearTimeout(this.#timer);
    this.#timerAt = at;
    this.#timer = setTimeout(() => void this.#tick(), inMs);
  }

  async #tick(): Promise<void> {
    const { isDirty, poll } = this.#target;
    // The snapshot reports a failure.
    if (isDirty() || this.#untilDue() < MIN_POLL_GAP_MS / 2 || this.#hasLostProcess())
      await poll().catch(() => undefined);
    this.#timer = undefined;
    const interval = this.#unwrappedPids().length > 0 ? LIVENESS_INTERVAL_MS : POLL_INTERVAL_MS;
    this.#wake(isDirty() ? MIN_POLL_GAP_MS : Math.max(MIN_POLL_GAP_MS / 2, Math.min(interval, this.#untilDue())));
  }

  /** The time until the next regular poll, or until a grace period ends. */
  #untilDue(): number {
    const { dueAt = Number.POSITIVE_INFINITY } = this.#target.tracker();
    return Math.min(this.#polledAt + POLL_INTERVAL_MS - performance.now(), dueAt - this.#host.now());
  }

  #hasLostProcess(): boolean {
    const { fastLookups } = osOf(this.#host);
    return fastLookups !== undefined && this.#unwrappedPids().some((pid) => !fastLookups.exists(pid));
  }

  #unwrappedPids(): number[] {
    const instances = this.#target.tracker().instances();
    return instances.flatMap(({ wrapper, top }) => (wrapper ? [] : top.pid));
  }
}
