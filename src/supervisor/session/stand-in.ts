import { isRecord, valueAt } from '../../model/record.js';
import { serverCapabilities, SUBSCRIPTION_ID } from '../../protocol/eras.js';
import {
  encodeMessage,
  resultReply,
  type RpcNotification,
  type RpcReply,
  type RpcRequest,
} from '../../protocol/message.js';
import type { Dispatcher } from './dispatcher.js';
import type { SessionParts } from './parts.js';
import { type Death, tooSlowToStart } from './error-messages.js';
import type { PendingRequest } from './in-flight.js';
import { cursorOf, LISTS, replyFrom, resultIn } from './list-cache.js';
import { NO_DISCOVERY } from './memory.js';
import { isPending } from './queue.js';

/** With `--fast-start`, the start waits this long at most for `initialized`, which the replay should include. */
const INITIALIZED_WAIT = 100;
/** A client that leaves sooner than this has not reached its limit for a start. */
const SHORTEST_LIMIT = 900;
/**
 * With `answersWhenDown`, how long the server gets for the first handshake. One with nothing remembered gets most of the
 * 30 s that clients allow, since a stand-in would have no tools to offer.
 */
const HANDSHAKE_WAIT = { remembered: 4000, unknown: 20_000 };

/**
 * Answers in the server's place, from memory, while it is asleep or is starting behind the client's back. The first
 * request that it cannot answer wakes the server.
 */
export class StandIn {
  /** The handshake was answered here, and the server is not to start before a request needs it. */
  sleepsOn = false;
  readonly #name: string;
  readonly #parts: SessionParts;
  readonly #dispatcher: Dispatcher;
  /** The lists whose last page came from here. A cursor may mean nothing to another process, so the next must too. */
  readonly #paging = new Set<string>();
  /** When the client's first request came. */
  #askedAt: number | undefined;

  constructor(name: string, parts: SessionParts, dispatcher: Dispatcher) {
    this.#name = name;
    this.#parts = parts;
    this.#dispatcher = dispatcher;
  }

  /** Returns false if the request is for the server. */
  takes(pending: PendingRequest): boolean {
    const { handshake, lifecycle } = this.#parts;
    const { request } = pending;
    if (handshake.era.kind === 'unknown' && this.#opens(request)) return true;
    const isNextPage = this.#paging.delete(request.method) && cursorOf(request) !== null;
    if (handshake.era.kind === 'unknown' || !(lifecycle.isWaking || isNextPage)) return false;
    if (pending.kind === 'listen') return this.#acknowledges(pending);
    const reply = this.#parts.lists.answer(request) ?? this.#setLevel(request);
    if (!reply) return false;
    this.#paging.add(request.method);
    this.#dispatcher.reply(request, reply);
    return true;
  }

  /** `isGreeted`: the replay has passed the point at which it sends `initialized`. */
  takesNotification(notification: RpcNotification, isGreeted: boolean): boolean {
    const { handshake, lifecycle } = this.#parts;
    if (!lifecycle.isWaking || handshake.era.kind === 'unknown' || lifecycle.phase.kind === 'open') return false;
    // Anything else, such as a change of roots, is nothing to a process that has yet to start.
    if (notification.method !== 'notifications/initialized') return lifecycle.isAsleep;
    if (isGreeted) return false;
    handshake.recordNotification(notification);
    if (!this.sleepsOn) lifecycle.wake();
    return true;
  }

  /** A start has failed. With `answersWhenDown`, a handshake that is waiting for it is answered. */
  startFailed(): void {
    const { limits, handshake } = this.#parts;
    if (!limits.answersWhenDown || handshake.era.kind !== 'unknown') return;
    this.#dispatcher.queue.extract((item) => isPending(item) && this.takes(item));
  }

  clientLeft(): void {
    const { handshake, lifecycle, limits, memory, ports } = this.#parts;
    if (!(limits.fastStart || limits.lazy) || handshake.era.kind !== 'unknown' || lifecycle.failedStarts > 0) return;
    if (this.#askedAt !== undefined && ports.clock.now() - this.#askedAt >= SHORTEST_LIMIT) memory.clientGaveUp();
  }

  #opens(request: RpcRequest): boolean {
    const { handshake, lifecycle, limits, lists, memory, ports } = this.#parts;
    this.#askedAt ??= ports.clock.now();
    const isDown = limits.answersWhenDown === true && lifecycle.failedStarts > 0;
    if (!lifecycle.isAsleep && !isDown) {
      if (limits.answersWhenDown)
        this.#limitHandshake(HANDSHAKE_WAIT[memory.knows(request) ? 'remembered' : 'unknown']);
      return false;
    }
    const reply = memory.recall(request) ?? (isDown || memory.gaveUpBefore(request) ? this.#blank(request) : undefined);
    if (!reply) return false;
    this.#dispatcher.reply(request, reply);
    if (reply.failed) return true;
    handshake.recordSuccess(request, reply);
    this.#paging.add(request.method);
    // With no tools no call would ever come, and nothing would show that the server has some now.
    this.sleepsOn = limits.lazy === true && (!handshake.offers('tools') || lists.items('tools/list').length > 0);
    lifecycle.standIn();
    if (!this.sleepsOn) ports.clock.after(handshake.isComplete ? 0 : INITIALIZED_WAIT, () => lifecycle.wake());
    return true;
  }

  #limitHandshake(wait: number): void {
    const { handshake, lifecycle, ports } = this.#parts;
    const tooSlow: Death = { ...tooSlowToStart(wait), remedy: undefined };
    ports.clock.after(wait, () => {
      if (handshake.era.kind === 'unknown' && lifecycle.failedStarts === 0) lifecycle.stop(tooSlow, 'immediate');
    });
  }

  /** A handshake for a server of which nothing is known. Its lists are empty, and may change. */
  #blank({ id, method, params }: RpcRequest): RpcReply | undefined {
    if (method === 'server/discover') return replyFrom(NO_DISCOVERY, id);
    if (method !== 'initialize') return undefined;
    for (const [list, { field }] of Object.entries(LISTS))
      this.#parts.lists.add({ method: list, cursor: null, ...resultReply(id, { [field]: [] }) });
    return resultReply(id, {
      protocolVersion: valueAt(params, 'protocolVersion'),
      capabilities: Object.fromEntries(Object.values(LISTS).map((list) => [list.capability, { listChanged: true }])),
      serverInfo: { name: this.#name, version: 'unknown' },
    });
  }

  /** The level is replayed to the server with the handshake. */
  #setLevel(request: RpcRequest): RpcReply | undefined {
    const { handshake, lifecycle } = this.#parts;
    const isReplayed = request.method === 'logging/setLevel' && handshake.era.kind === 'legacy';
    if (!isReplayed || !lifecycle.isAsleep || !handshake.offers('logging')) return undefined;
    handshake.recordSuccess(request);
    return resultReply(request.id, {});
  }

  /** Claude Code listens for list changes from the start. No list changes while its server sleeps. */
  #acknowledges(listen: PendingRequest): boolean {
    const { client, lifecycle, lists } = this.#parts;
    const { id, params } = listen.request;
    const [discovery] = lists.pages('server/discover');
    const filter = valueAt(params, 'notifications');
    if (!discovery || !isRecord(filter) || lifecycle.phase.kind === 'open') return false;
    const capabilities = serverCapabilities(resultIn(discovery));
    const wanted = Object.keys(filter).filter((key) => filter[key] !== false && JSON.stringify(filter[key]) !== '[]');
    if (!wanted.every((key) => key.endsWith('ListChanged'))) return false;
    const granted = wanted.filter(
      (key) => valueAt(capabilities, key.replace('ListChanged', ''), 'listChanged') === true,
    );
    const notifications = JSON.stringify(Object.fromEntries(granted.map((key) => [key, true])));
    client.send(
      encodeMessage(
        `"method":"notifications/subscriptions/acknowledged","params":{"notifications":${notifications},"_meta":{"${SUBSCRIPTION_ID}":${id}}}`,
      ),
    );
    listen.acknowledged = true;
    this.#dispatcher.queue.push(listen);
    return true;
  }
}
