import { formatDuration } from '../../model/amounts.js';
import { textAt } from '../../model/record.js';
import { sizeOf } from '../../protocol/bytes.js';
import {
  cancellation,
  failedReply,
  type RpcId,
  METHOD_NOT_FOUND,
  type RpcReply,
  type RpcRequest,
} from '../../protocol/message.js';
import { asksForInput, isFailure } from './call-outcome.js';
import { CallStats } from './call-stats.js';
import { Evidence, isTimeout } from './evidence.js';
import { InFlight, type PendingRequest } from './in-flight.js';
import { FailingChecks } from './failing-checks.js';
import { Verification } from './verification.js';
import type { EndKind } from './lifecycle.js';
import { Liveness } from './liveness.js';
import { Outage } from './outage.js';
import type { SessionParts } from './parts.js';
import type { Cancel } from './ports.js';
import { isPending, type QueueItem, MessageQueue } from './queue.js';
import { RecentCalls } from './recent-calls.js';
import { PlannedRestarts } from './planned-restarts.js';
import { type Death, describeStdinSharer } from './error-messages.js';

/**
 * Makes sure that each of the client's requests gets exactly one answer. A request is always in one place only: the
 * queue, `inFlight`, or the `Outage`'s list of calls that were running when the server died. Whoever removes it answers
 * it.
 */
export class Dispatcher {
  readonly queue = new MessageQueue();
  readonly inFlight = new InFlight();
  readonly stats = new CallStats();
  readonly recentCalls = new RecentCalls();
  readonly evidence: Evidence;
  readonly restarts: PlannedRestarts;
  readonly verification: Verification;
  /** The server has been silent for the whole hang timeout, but is left running because it is working on a call. */
  isUnresponsive = false;
  /** The method of the first request that the current server process was sent. */
  firstMethod: string | undefined;
  readonly #parts: SessionParts;
  readonly #outage: Outage;
  readonly #liveness: Liveness;
  readonly #failingChecks: FailingChecks;

  constructor(parts: SessionParts) {
    const { ports, limits, lifecycle, errors } = parts;
    const { clock } = ports;
    this.#parts = parts;
    this.evidence = new Evidence(ports);
    this.#outage = new Outage({
      clock,
      queue: this.queue,
      lifecycle,
      errors,
      restartWait: limits.restartWait,
      refuse: (pending, message, code) => this.#refuse(pending, message, code),
    });
    this.#liveness = new Liveness(clock, limits.hangTimeout, {
      check: (answered) => this.#check(answered),
      isPaused: () => ports.upstream.isPaused,
      silent: () => this.#handleSilence(),
    });
    this.restarts = new PlannedRestarts({
      clock,
      lifecycle,
      callsInFlight: () => this.inFlight.calls,
      isSilent: () => this.#liveness.isSilent,
      release: () => this.flush(),
    });
    const { evidence, restarts } = this;
    this.#failingChecks = new FailingChecks({ ports, evidence, restarts, recheck: () => this.#liveness.checkNow() });
    this.verification = new Verification({
      ...parts,
      callsInFlight: () => this.inFlight.calls,
      hasListed: () => evidence.hasListedTools,
      release: () => this.flush(),
    });
  }

  /** Sends a message from the client to the server, or queues it if it has to wait. */
  submit(item: QueueItem): void {
    if (isPending(item) && item.request.method === 'tools/call')
      this.#parts.ports.usage?.callStarted(item, textAt(item.request.params, 'name') ?? '');
    if (this.queue.first === undefined && this.#maySend(item)) return this.#write(item);
    this.queue.push(item);
    if (this.#parts.lifecycle.phase.kind !== 'open') this.#outage.arrived(item);
  }

  /** Sends queued messages, in order, until one has to wait. */
  flush(): void {
    for (let item = this.queue.first; item && this.#maySend(item); item = this.queue.first) {
      this.queue.shift();
      this.#write(item);
    }
  }

  /** The client has cancelled a request. The server is told only if it may have received that request. */
  cancel(id: RpcId, reason: unknown, tellServer: () => void): void {
    const pending = this.inFlight.get(id);
    const queued = pending ? [] : this.queue.cancel(id);
    const lost = pending || queued.length > 0 ? [] : this.#outage.cancel(id);
    for (const call of pending ? [pending] : queued) this.#recordCancelled(call, isTimeout(reason));
    for (const call of lost) this.#recordCancelled(call, true);
    if (queued.length + lost.length > 0) return this.flush();
    tellServer();
    if (!pending) return;
    this.evidence.cancelled(pending, reason);
    this.#abandon(pending);
  }

  /** Any reply at all shows that the server is alive. */
  replyReceived(): void {
    this.#liveness.replyReceived(this.#parts.ports.clock.now());
    if (!this.isUnresponsive) return;
    this.isUnresponsive = false;
    this.#parts.ports.report({ kind: 'responsive', message: 'answering again' });
  }

  /** Sends the client a reply, of the server's or in its place. */
  reply(request: RpcRequest, reply: RpcReply): void {
    const { client, memory } = this.#parts;
    client.send(reply.bytes);
    this.evidence.answered(request, reply);
    if (request.method === 'initialize' && !reply.failed) memory.initialized(reply);
  }

  /** Forwards the server's reply to the client. */
  answer(pending: PendingRequest, reply: RpcReply): void {
    const { handshake, lifecycle, lists, memory, ports, used } = this.#parts;
    const { request } = pending;
    this.#recordCall(pending, reply);
    this.reply(request, reply);
    if (request.method === 'tools/list' && this.evidence.hasListedTools)
      ports.usage?.listed(this.evidence.toolPages.flat());
    this.inFlight.remove(pending);
    if (!reply.failed) {
      handshake.recordSuccess(request, reply);
      if (pending.kind === 'call') lifecycle.resetBackoff();
      if (!lifecycle.hasServed) lifecycle.markServing();
    }
    if (pending.kind !== 'call' && (lists.remember(request, reply) || request.method === 'initialize')) memory.save();
    else if (request.method !== 'ping') used();
    if (pending.kind !== 'call') return;
    if (reply.failed && lifecycle.phase.kind === 'open') this.#failingChecks.callFailed();
    this.restarts.callEnded();
  }

  /** Answers a request that has failed on its way, while the server goes on serving others. */
  fail(pending: PendingRequest, message: string): void {
    this.#refuse(pending, message);
    this.inFlight.remove(pending);
    if (pending.kind === 'call') this.restarts.callEnded();
  }

  /** Sends everything queued, because the client has left. Without the wrapper the server would have got it too. */
  flushAll(): void {
    if (this.#parts.lifecycle.phase.kind !== 'open') return;
    for (const item of this.queue.extract(() => true)) this.#write(item);
  }

  /** The client has left. If the server is down it will not be restarted, so waiting requests are answered now. */
  closed(): void {
    const { kind } = this.#parts.lifecycle.phase;
    if (kind !== 'down' && kind !== 'asleep') return;
    this.#outage.end();
    this.#outage.expireWaiting();
  }

  /** A new server process is ready for the client's requests. */
  opened(): void {
    this.firstMethod = undefined;
    this.evidence.clearFailures();
    this.#liveness.start();
    this.#outage.end();
    this.restarts.opened();
    // A client tries `server/discover` to find the era, and a legacy server may ignore it. After `initialize` there is
    // no point in sending it again, and it might crash the new process.
    const isObsolete = (item: QueueItem): boolean =>
      isPending(item) && item.attempts > 0 && item.request.method === 'server/discover';
    if (this.#parts.handshake.era.kind === 'legacy') {
      for (const discover of this.queue.extract(isObsolete).filter(isPending))
        this.#refuse(discover, 'Method not found', METHOD_NOT_FOUND);
    }
    this.flush();
  }

  /** The server process is ending, and can no longer be written to. */
  interrupted(): void {
    this.isUnresponsive = false;
    this.#liveness.stop();
    this.#failingChecks.interrupted();
    this.verification.stop();
    this.restarts.interrupted();
    this.#outage.expireWaiting();
  }

  /** The server process has ended, and all its output has been read. */
  ended(death: Death, endKind: EndKind, notRun?: ReadonlySet<RpcId>): void {
    this.restarts.ended(death, endKind === 'start-failed', this.inFlight.calls);
    this.#outage.takeUnanswered(this.inFlight.takeAll(), death, endKind, notRun);
  }

  #maySend(item: QueueItem): boolean {
    const { lifecycle, server, ports } = this.#parts;
    if (lifecycle.phase.kind !== 'open') return false;
    if (!isPending(item) || server.isBatching) return true;
    if (this.restarts.isDraining) return false;
    if (item.kind !== 'call') return true;
    if (this.#failingChecks.holdsCalls || this.verification.holdsCalls) return false;
    return this.inFlight.calls > 0 || !this.#liveness.holdsCall(ports.clock.now());
  }

  #check(answered: () => void): Cancel | undefined {
    const { handshake, own } = this.#parts;
    if (!handshake.isComplete) return undefined;
    this.verification.inspect();
    return own.ask(handshake.livenessCheck, (reply) => {
      if (!reply) return;
      answered();
      this.#failingChecks.answered(reply);
    });
  }

  #write(item: QueueItem): void {
    const { server, handshake, lifecycle, limits, ports } = this.#parts;
    if (!isPending(item)) {
      if (item.kind === 'notification') handshake.recordNotification(item);
      return server.send(item.bytes);
    }
    if (!server.trySend(item.request.bytes) && item.kind === 'call') {
      // The server has died, and its exit is not reported yet. The call has not run, so it can wait for the next
      // process.
      this.queue.putBack([item]);
      lifecycle.failing();
      return;
    }
    this.firstMethod ??= item.request.method;
    item.attempts += 1;
    item.waitingSince = undefined;
    item.pendingCheck = this.#liveness.pendingCheck;
    this.inFlight.add(item);
    if (item.kind === 'call' && limits.callTimeout > 0) {
      item.stopTimeout = ports.clock.after(limits.callTimeout, () => this.#timeOut(item));
    }
  }

  /** Answers without the server: from the list cache if possible, and otherwise with an error. */
  #refuse(pending: PendingRequest, message: string, code?: number): void {
    const { request, kind } = pending;
    const reply = this.#parts.lists.answer(request) ?? failedReply(request.id, message, code);
    this.#recordCall(pending);
    this.#parts.client.send(reply.bytes);
    // A call that a death has cost says nothing of the process that has taken over.
    if (kind !== 'call' || this.#parts.lifecycle.phase.kind !== 'open' || this.inFlight.get(request.id) === pending)
      this.evidence.answered(request, reply);
    this.#parts.ports.changed();
  }

  /** Comes before the reply is sent: a client may kill us as soon as it has that. */
  #recordCall(pending: PendingRequest, reply?: RpcReply): void {
    const { request, arrivedAt } = pending;
    if (request.method !== 'tools/call') return;
    const { clock, usage } = this.#parts.ports;
    const ms = clock.now() - arrivedAt;
    const failed = !reply || isFailure(reply);
    const resultBytes = reply && !reply.failed ? sizeOf(reply.bytes) : undefined;
    this.stats.add(ms, failed);
    this.recentCalls.add(request, reply);
    usage?.callEnded(pending, reply && asksForInput(reply) ? undefined : { failed, ms, resultBytes });
  }

  #recordCancelled(pending: PendingRequest, failed: boolean): void {
    const { clock, usage } = this.#parts.ports;
    usage?.callEnded(pending, { failed, ms: failed ? clock.now() - pending.arrivedAt : undefined });
  }

  #timeOut(pending: PendingRequest): void {
    const { server, lifecycle, errors, limits } = this.#parts;
    const { detail } = describeStdinSharer(this.#parts.ports.upstream);
    this.#refuse(pending, errors.timedOut(limits.callTimeout, detail));
    this.evidence.timedOut(limits.callTimeout);
    if (lifecycle.phase.kind === 'open') server.send(cancellation(pending.request.id, 'The call timed out.'));
    this.#abandon(pending);
  }

  #abandon(pending: PendingRequest): void {
    this.inFlight.abandon(pending);
    this.#parts.used();
    if (pending.kind !== 'call') return;
    this.recentCalls.add(pending.request);
    if (this.#liveness.isSilent) this.#handleSilence();
    this.restarts.callEnded();
  }

  /** Restarts a silent server, unless it is busy: a tool that blocks the server's only thread blocks our checks too. */
  #handleSilence(): void {
    const { lifecycle, limits, ports } = this.#parts;
    const sharer = describeStdinSharer(ports.upstream);
    const silence = `no answer for ${formatDuration(limits.hangTimeout)}${sharer.detail}`;
    if (ports.upstream.isRemote) {
      const remedy =
        'Check the network and the server. If one of its tools blocks it for that long, raise --hang-timeout.';
      return lifecycle.stop({ reason: 'hung', description: silence, remedy }, 'immediate');
    }
    // A call that was sent after the unanswered check cannot be the cause of the silence.
    const { pendingCheck } = this.#liveness;
    const isBusy = this.inFlight.all.some(
      (pending) => pending.kind === 'call' && pending.pendingCheck !== pendingCheck,
    );
    if (!isBusy) {
      const remedy = `${sharer.remedy}Look for a deadlock or a blocking call in the server, or raise --hang-timeout.`;
      return lifecycle.stop({ reason: 'hung', description: `hung: ${silence}`, remedy }, 'immediate');
    }
    if (this.isUnresponsive) return;
    this.isUnresponsive = true;
    ports.report({
      kind: 'unresponsive',
      message: `${silence}; left running, as it is working on a call`,
      cause: 'hung',
      remedy: `${sharer.remedy}Wait, cancel the call in the agent, or restart the server. --call-timeout sets a limit.`,
    });
    ports.changed();
  }
}
