import { isRecord } from '../../model/record.js';
import { cancellation, errorReply, type Id, METHOD_NOT_FOUND, type Reply } from '../../protocol/message.js';
import type { Outlet } from '../../protocol/outlet.js';
import type { Agreement } from './agreement.js';
import { CallStats } from './call-stats.js';
import { InFlight, type Pending } from './in-flight.js';
import { LastLists } from './last-lists.js';
import type { Ending, Lifecycle } from './lifecycle.js';
import { Liveness } from './liveness.js';
import { Outage } from './outage.js';
import type { OwnRequests } from './own-requests.js';
import type { Limits, Ports } from './ports.js';
import { isPending, type Item, Queue } from './queue.js';
import { RecentCalls } from './recent-calls.js';
import { Restarts } from './restarts.js';
import { type Death, duration, type Wording } from './wording.js';

export type DispatchParts = {
  readonly ports: Ports;
  readonly limits: Limits;
  readonly client: Outlet;
  readonly server: Outlet;
  readonly agreement: Agreement;
  readonly own: OwnRequests;
  readonly lifecycle: Lifecycle;
  readonly wording: Wording;
};

/**
 * Sees each of the client's requests through to its one answer. A request is always in exactly one place: the queue,
 * in flight, or with the outage as a lost call. Whoever takes it out of there answers it.
 */
export class Dispatch {
  readonly queue = new Queue();
  readonly inFlight = new InFlight();
  readonly stats = new CallStats();
  readonly recentCalls = new RecentCalls();
  readonly restarts: Restarts;
  /** Silent for the whole hang timeout, and left alone because of a call. */
  isUnresponsive = false;
  /** The first request that the current process was sent. */
  firstMethod: string | undefined;
  readonly #parts: DispatchParts;
  readonly #lists = new LastLists();
  readonly #outage: Outage;
  readonly #liveness: Liveness;

  constructor(parts: DispatchParts) {
    const { ports, limits, agreement, own, lifecycle, wording } = parts;
    const { clock } = ports;
    this.#parts = parts;
    this.#outage = new Outage({
      clock,
      queue: this.queue,
      lifecycle,
      wording,
      restartWait: limits.restartWait,
      refuse: (pending, message, code) => this.#refuse(pending, message, code),
    });
    this.#liveness = new Liveness(clock, limits.hangTimeout, {
      check: (answered) =>
        agreement.isSettled ? own.ask(agreement.livenessCheck, (reply) => reply && answered()) : undefined,
      isMuted: () => ports.isServerMuted(),
      silent: () => this.#judgeSilence(),
    });
    this.restarts = new Restarts({
      clock,
      lifecycle,
      callsInFlight: () => this.inFlight.calls,
      isSilent: () => this.#liveness.isSilent,
      release: () => this.flush(),
    });
  }

  submit(item: Item): void {
    if (this.queue.first === undefined && this.#mayPass(item, isPending(item) ? item.arrivedAt : undefined))
      return this.#write(item);
    this.queue.push(item);
    if (this.#parts.lifecycle.phase.kind !== 'open') this.#outage.arrived(item);
  }

  flush(): void {
    for (let item = this.queue.first; item && this.#mayPass(item); item = this.queue.first) {
      this.queue.shift();
      this.#write(item);
    }
  }

  /** A server that was never sent the request need not hear of its cancellation. */
  cancel(id: Id, tellServer: () => void): void {
    const pending = this.inFlight.get(id);
    if (!pending && (this.queue.cancel(id) || this.#outage.cancel(id))) return this.flush();
    tellServer();
    if (pending) this.#abandon(pending);
  }

  /** Any reply at all shows that the server is alive. */
  heard(): void {
    this.#liveness.heard(this.#parts.ports.clock.now());
    if (!this.isUnresponsive) return;
    this.isUnresponsive = false;
    this.#parts.ports.report({ kind: 'responsive', message: 'answering again' });
  }

  answer(pending: Pending, reply: Reply): void {
    const { client, agreement, lifecycle } = this.#parts;
    client.send(reply.bytes);
    this.inFlight.remove(pending);
    if (!reply.failed) {
      agreement.granted(pending.request, reply);
      if (pending.kind === 'call') lifecycle.resetBackoff();
      else this.#lists.remember(pending.request, reply);
      if (!lifecycle.isProven) lifecycle.prove();
    }
    if (pending.kind !== 'call') return;
    this.#count(pending, reply);
    this.restarts.callEnded();
  }

  /** The client has left. What it sent last still goes to the server, as it would have without us. */
  flushAll(): void {
    if (this.#parts.lifecycle.phase.kind !== 'open') return;
    for (const item of this.queue.extract(() => true)) this.#write(item);
  }

  closed(): void {
    if (this.#parts.lifecycle.phase.kind !== 'down') return;
    this.#outage.over();
    this.#outage.review();
  }

  opened(): void {
    this.firstMethod = undefined;
    this.#liveness.start();
    this.#outage.over();
    this.restarts.opened();
    // A probe that a legacy server ignored is moot once the client has shaken hands, and might kill the next one.
    const isMoot = (item: Item): boolean =>
      isPending(item) && item.attempts > 0 && item.request.method === 'server/discover';
    if (this.#parts.agreement.era.kind === 'legacy') {
      for (const probe of this.queue.extract(isMoot).filter(isPending))
        this.#refuse(probe, 'Method not found', METHOD_NOT_FOUND);
    }
    this.flush();
  }

  interrupted(): void {
    this.isUnresponsive = false;
    this.#liveness.stop();
    this.restarts.interrupted();
    this.#outage.review();
  }

  ended(death: Death, ending: Ending): void {
    this.restarts.ended(death, ending === 'start-failed', this.inFlight.calls);
    this.#outage.inherit(this.inFlight.takeAll(), death, ending);
  }

  #mayPass(item: Item, now?: number): boolean {
    const { lifecycle, server, ports } = this.#parts;
    if (lifecycle.phase.kind !== 'open') return false;
    if (!isPending(item) || server.isBatching) return true;
    if (this.restarts.isDraining) return false;
    return item.kind !== 'call' || this.inFlight.calls > 0 || !this.#liveness.holdsCall(now ?? ports.clock.now());
  }

  #write(item: Item): void {
    const { server, agreement, lifecycle, limits, ports } = this.#parts;
    if (!isPending(item)) {
      if (item.kind === 'notification') agreement.notified(item);
      return server.send(item.bytes);
    }
    if (!server.trySend(item.request.bytes) && item.kind === 'call') {
      // It died before we had heard. The call has not run, so it can wait for the next one.
      this.queue.putBack([item]);
      lifecycle.failing();
      return;
    }
    this.firstMethod ??= item.request.method;
    item.attempts += 1;
    item.waitingSince = undefined;
    item.doubt = this.#liveness.doubt;
    this.inFlight.add(item);
    if (item.kind === 'call' && limits.callTimeout > 0) {
      item.stopTimeout = ports.clock.after(limits.callTimeout, () => this.#timeOut(item));
    }
  }

  #refuse(pending: Pending, message: string, code?: number): void {
    const { request, kind } = pending;
    this.#parts.client.send(this.#lists.answer(request) ?? errorReply(request.id, message, code));
    if (kind === 'call') this.#count(pending);
    this.#parts.ports.changed();
  }

  #count({ request, arrivedAt }: Pending, reply?: Reply): void {
    if (request.method !== 'tools/call') return;
    const result = reply?.body?.result;
    const failed = !reply || reply.failed || (isRecord(result) && result.isError === true);
    this.stats.add(this.#parts.ports.clock.now() - arrivedAt, failed);
    this.recentCalls.add(request, reply);
  }

  #timeOut(pending: Pending): void {
    const { server, lifecycle, wording, limits } = this.#parts;
    this.#refuse(pending, wording.timedOut(limits.callTimeout));
    if (lifecycle.phase.kind === 'open') server.send(cancellation(pending.request.id, 'The call timed out.'));
    this.#abandon(pending);
  }

  #abandon(pending: Pending): void {
    this.inFlight.abandon(pending);
    if (pending.kind !== 'call') return;
    this.recentCalls.add(pending.request);
    if (this.#liveness.isSilent) this.#judgeSilence();
    this.restarts.callEnded();
  }

  /** A tool that blocks its server's only thread blocks the checks too. Such a server is busy, not hung. */
  #judgeSilence(): void {
    const { lifecycle, limits, ports } = this.#parts;
    const silence = `no answer for ${duration(limits.hangTimeout)}`;
    if (!this.inFlight.all.some(({ kind, doubt }) => kind === 'call' && doubt !== this.#liveness.doubt)) {
      const remedy = 'Look for a deadlock or a blocking call in the server, or raise --hang-timeout.';
      return lifecycle.stop({ reason: 'hung', how: `hung: ${silence}`, remedy }, 'now');
    }
    if (this.isUnresponsive) return;
    this.isUnresponsive = true;
    ports.report({
      kind: 'unresponsive',
      message: `${silence}; left running, as it is working on a call`,
      cause: 'hung',
      remedy: 'Wait, cancel the call in the agent, or restart the server. --call-timeout sets a limit.',
    });
    ports.changed();
  }
}
