import { type RpcId, METHOD_NOT_FOUND } from '../../protocol/message.js';
import type { PendingRequest } from './in-flight.js';
import type { EndKind, Lifecycle } from './lifecycle.js';
import type { Cancel, Clock } from './ports.js';
import { isPending, type QueueItem, type MessageQueue } from './queue.js';
import { type Death, formatDuration, type ErrorMessages } from './error-messages.js';

/** A read that kills every server it is sent to must not be sent for ever. */
const MAX_ATTEMPTS = 3;
/** Clients give a start 30 s. Its cause has to reach them before that. */
const START_RETRY_LIMIT = 8000;
/** The longest wait for a server that is known to be in trouble. */
const SHORT_WAIT = 2000;
/** The error for a lost call waits this long to be able to say that the server is back. */
const LOST_WAIT = 5000;
const STOPPING: Death = { reason: 'exited', description: 'it is being stopped' };

type OutageParts = {
  readonly clock: Clock;
  readonly queue: MessageQueue;
  readonly lifecycle: Lifecycle;
  readonly errors: ErrorMessages;
  readonly restartWait: number;
  /** Answers from the last list if there is one, and otherwise with this error. */
  readonly refuse: (pending: PendingRequest, message: string, code?: number) => void;
};

/** Decides what becomes of requests while there is no server: which are retried, how long they wait, what they hear. */
export class Outage {
  readonly #parts: OutageParts;
  #lost: { readonly pending: PendingRequest; readonly death: Death }[] = [];
  #stopLostTimer: Cancel | undefined;
  #stopQueueTimer: Cancel | undefined;

  constructor(parts: OutageParts) {
    this.#parts = parts;
  }

  /** Sorts the requests that a server process took with it. */
  takeUnanswered(unanswered: readonly PendingRequest[], death: Death, ending: EndKind): void {
    const { clock, queue, lifecycle, errors, refuse } = this.#parts;
    const retried: PendingRequest[] = [];
    for (const pending of unanswered) {
      const isStale = ending === 'start-failed' && clock.now() - pending.arrivedAt > START_RETRY_LIMIT;
      if (ending === 'discover' && pending.request.method === 'server/discover') {
        refuse(pending, errors.exitedOnDiscover(death), METHOD_NOT_FOUND);
      } else if (pending.kind === 'call') this.#lost.push({ pending, death });
      else if (pending.acknowledged || (pending.attempts < MAX_ATTEMPTS && !isStale)) retried.push(pending);
      else if (ending === 'start-failed') refuse(pending, errors.unavailable(death, true, this.#outlook));
      else refuse(pending, errors.keepsDying(death, pending.attempts));
    }
    queue.putBack(retried);
    if (lifecycle.failedStarts > 0 || this.#isLongOutage) this.#answerLost();
    else if (this.#lost.length > 0) this.#stopLostTimer ??= clock.after(LOST_WAIT, () => this.#answerLost());
    this.expireWaiting();
  }

  end(): void {
    this.#stopQueueTimer?.();
    this.#stopQueueTimer = undefined;
    this.#answerLost();
  }

  cancel(id: RpcId): boolean {
    const before = this.#lost.length;
    this.#lost = this.#lost.filter(({ pending }) => pending.request.id !== id);
    return this.#lost.length < before;
  }

  /** Something has joined the queue. */
  arrived(item: QueueItem): void {
    if (isPending(item)) item.waitingSince = this.#parts.clock.now();
    if (!this.#stopQueueTimer || this.#isLongOutage || this.#parts.queue.isFull) this.expireWaiting();
  }

  /** Refuses the requests that have waited long enough, and sets a timer for the next. */
  expireWaiting(): void {
    const { clock, queue, lifecycle, errors, restartWait, refuse } = this.#parts;
    const { phase, isClosed, failedStarts, lastDeath } = lifecycle;
    this.#stopQueueTimer?.();
    this.#stopQueueTimer = undefined;
    // A server that is on its way out will soon say why.
    if (phase.kind === 'open' || (isClosed && phase.kind === 'ending')) return;
    const now = clock.now();
    const maxWait = this.#isLongOutage ? 0 : failedStarts > 0 ? Math.min(SHORT_WAIT, restartWait) : restartWait;
    let next = Number.POSITIVE_INFINITY;
    const expired = queue.extract((item) => {
      // A full queue stops the client from being read, so what can never expire must not fill it.
      if (!isPending(item))
        return queue.isFull && (item.kind === 'text' || item.method !== 'notifications/initialized');
      // An open listen has no answer to wait for. It outlasts any outage.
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

  /** Waiting would only delay the bad news. */
  get #isLongOutage(): boolean {
    const { phase, isClosed, failedStarts } = this.#parts.lifecycle;
    if (phase.kind !== 'down') return false;
    return isClosed || failedStarts >= MAX_ATTEMPTS || phase.until - this.#parts.clock.now() > SHORT_WAIT;
  }

  get #outlook(): string {
    const { phase, isClosed, hasServed: isProven, failedStarts } = this.#parts.lifecycle;
    if (isClosed) return 'The session is over.';
    if (phase.kind === 'open') {
      return `The server ${isProven ? 'is back' : 'has been restarted'}, without what it held in memory.`;
    }
    const delay = phase.kind === 'down' ? phase.until - this.#parts.clock.now() : 0;
    const next = delay > 0 ? `will restart it in ${formatDuration(delay)}` : 'is restarting it';
    return `mcptether ${next}${failedStarts > 0 ? ', and keeps trying' : ''}.`;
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
