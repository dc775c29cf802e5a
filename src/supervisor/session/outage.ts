import { type RpcId, METHOD_NOT_FOUND } from '../../protocol/message.js';
import type { PendingRequest } from './in-flight.js';
import type { EndKind, Lifecycle } from './lifecycle.js';
import type { Cancel, Clock } from './ports.js';
import { isPending, type QueueItem, type MessageQueue } from './queue.js';
import type { Death, ErrorMessages } from './error-messages.js';

/** A retryable request that crashes every process it is sent to must not be retried for ever. */
const MAX_ATTEMPTS = 3;
/**
 * How long a request is retried while the server fails to start. Clients time out at 30 s, and should learn the cause
 * first.
 */
const START_RETRY_LIMIT = 8000;
/** The longest that a request waits for a server whose last start failed, or that is backing off. */
const SHORT_WAIT = 2000;
/**
 * The error for a call that was running when the server died waits up to this long, so that it can say the server is
 * back.
 */
const LOST_WAIT = 5000;
const STOPPING: Death = { reason: 'exited', description: 'it is being stopped' };

type OutageParts = {
  readonly clock: Clock;
  readonly queue: MessageQueue;
  readonly lifecycle: Lifecycle;
  readonly errors: ErrorMessages;
  readonly restartWait: number;
  /** Answers from the list cache if possible, and otherwise with this error. */
  readonly refuse: (pending: PendingRequest, message: string, code?: number) => void;
};

/** Handles requests while the server is down: which are retried, how long they wait, and what error they get. */
export class Outage {
  readonly #parts: OutageParts;
  /** Calls that were running when the server died. They may have taken effect, so they are never retried. */
  #lost: { readonly pending: PendingRequest; readonly death: Death }[] = [];
  #stopLostTimer: Cancel | undefined;
  #stopQueueTimer: Cancel | undefined;

  constructor(parts: OutageParts) {
    this.#parts = parts;
  }

  /**
   * Takes the requests that a dead process left unanswered, and queues each for a retry or sees that it gets an error.
   */
  takeUnanswered(
    unanswered: readonly PendingRequest[],
    death: Death,
    endKind: EndKind,
    notRun?: ReadonlySet<RpcId>,
  ): void {
    const { clock, queue, lifecycle, errors, refuse } = this.#parts;
    const retried: PendingRequest[] = [];
    for (const pending of unanswered) {
      const isStale = endKind === 'start-failed' && clock.now() - pending.arrivedAt > START_RETRY_LIMIT;
      const wasNotRun = notRun?.has(pending.request.id) === true;
      if (endKind === 'discover' && pending.request.method === 'server/discover') {
        refuse(pending, errors.exitedOnDiscover(death), METHOD_NOT_FOUND);
      } else if (pending.kind === 'call' && !wasNotRun) this.#lost.push({ pending, death });
      else if (pending.acknowledged || (pending.attempts < MAX_ATTEMPTS && !isStale)) retried.push(pending);
      else if (endKind === 'start-failed' || wasNotRun) refuse(pending, errors.unavailable(death, true, this.#outlook));
      else refuse(pending, errors.keepsDying(death, pending.attempts));
    }
    queue.putBack(retried);
    if (lifecycle.failedStarts > 0 || this.#isLongOutage) this.#answerLost();
    else if (this.#lost.length > 0) this.#stopLostTimer ??= clock.after(LOST_WAIT, () => this.#answerLost());
    this.expireWaiting();
  }

  /** The server is back, or the session is over. */
  end(): void {
    this.#stopQueueTimer?.();
    this.#stopQueueTimer = undefined;
    this.#answerLost();
  }

  /** Forgets the lost calls with an id that the client has cancelled, and returns them. */
  cancel(id: RpcId): PendingRequest[] {
    const cancelled = this.#lost.filter(({ pending }) => pending.request.id === id);
    this.#lost = this.#lost.filter(({ pending }) => pending.request.id !== id);
    return cancelled.map(({ pending }) => pending);
  }

  /** A message has been queued while the server is down. */
  arrived(item: QueueItem): void {
    const { clock, lifecycle } = this.#parts;
    if (isPending(item)) item.waitingSince = clock.now();
    const { phase } = lifecycle;
    lifecycle.wake();
    // Whatever kept the server from starting may be over, and the first call after an outage should work.
    if (isPending(item) && item.kind === 'call') lifecycle.startNow();
    if (!this.#stopQueueTimer || lifecycle.phase !== phase || this.#isLongOutage || this.#parts.queue.isFull)
      this.expireWaiting();
  }

  /** Refuses the requests that have waited long enough, and sets a timer for the next. */
  expireWaiting(): void {
    const { clock, queue, lifecycle, errors, refuse } = this.#parts;
    const { phase, isClosed, failedStarts, lastDeath } = lifecycle;
    this.#stopQueueTimer?.();
    this.#stopQueueTimer = undefined;
    // After the client has left, wait for the process to end, so that the errors can give the cause.
    if (phase.kind === 'open' || (isClosed && phase.kind === 'ending')) return;
    const now = clock.now();
    const maxWait = this.#maxWait;
    let next = Number.POSITIVE_INFINITY;
    const expired = queue.extract((item) => {
      // A full queue stops us from reading the client. Messages that need no answer never expire, so they are dropped
      // then.
      if (!isPending(item))
        return queue.isFull && (item.kind === 'text' || item.method !== 'notifications/initialized');
      // An acknowledged `subscriptions/listen` waits for no answer, so it stays queued through any outage.
      if (item.acknowledged && !isClosed) return false;
      const deadline = (item.waitingSince ??= now) + maxWait;
      if (deadline > now) next = Math.min(next, deadline);
      return deadline <= now;
    });
    const death = (phase.kind === 'ending' ? phase.death : lastDeath) ?? STOPPING;
    for (const pending of expired.filter(isPending)) {
      refuse(pending, errors.unavailable(death, failedStarts > 0, this.#outlook));
    }
    if (Number.isFinite(next)) this.#stopQueueTimer = clock.after(next - now, () => this.expireWaiting());
  }

  get #maxWait(): number {
    const { lifecycle, restartWait } = this.#parts;
    if (this.#isLongOutage) return 0;
    if (lifecycle.failedStarts > 0) return lifecycle.isAwaited ? restartWait : Math.min(SHORT_WAIT, restartWait);
    // A wake is no outage. `--start-timeout` is what ends one that takes too long.
    return lifecycle.isWaking ? Number.POSITIVE_INFINITY : restartWait;
  }

  /** The server will not be back soon, so requests are refused at once. */
  get #isLongOutage(): boolean {
    const { phase, isClosed, failedStarts } = this.#parts.lifecycle;
    if (phase.kind !== 'down') return isClosed && phase.kind === 'asleep';
    return isClosed || failedStarts >= MAX_ATTEMPTS || phase.until - this.#parts.clock.now() > SHORT_WAIT;
  }

  /** A sentence for the end of an error message, on where the server stands now. */
  get #outlook(): string {
    const { phase, isClosed, hasServed, failedStarts } = this.#parts.lifecycle;
    if (isClosed) return 'The session is over.';
    if (phase.kind === 'open') return this.#parts.errors.back(hasServed);
    const delay = phase.kind === 'down' ? phase.until - this.#parts.clock.now() : 0;
    return this.#parts.errors.retrying(delay, failedStarts > 0);
  }

  #answerLost(): void {
    const { lifecycle, errors, refuse } = this.#parts;
    this.#stopLostTimer?.();
    this.#stopLostTimer = undefined;
    for (const { pending, death } of this.#lost.splice(0)) {
      const latest = lifecycle.lastDeath;
      const setback = latest && latest !== death ? `It then could not start (${latest.description}). ` : '';
      refuse(pending, errors.lost(death, setback + this.#outlook));
    }
  }
}
