import { valueAt } from '../../model/record.js';
import { statelessHello } from '../../protocol/eras.js';
import { errorReply, METHOD_NOT_FOUND, type RpcReply, type RpcRequest } from '../../protocol/message.js';
import type { Handshake } from './handshake.js';
import { type CachedAnswer, type ListCache, replyFrom } from './list-cache.js';
import type { MemoryStore } from './ports.js';

/** What a legacy server is remembered to say to `server/discover`, even if it ignored the request or exited on it. */
export const NO_DISCOVERY: CachedAnswer = {
  method: 'server/discover',
  cursor: null,
  failed: true,
  bytes: errorReply('0', 'Method not found', METHOD_NOT_FOUND),
};

/** All that a server's answers may depend on. The client's version is left out: some clients update every day. */
function clientOf({ method, params }: RpcRequest): string | undefined {
  const hello = method === 'initialize' ? params : statelessHello(params);
  if (hello === undefined) return undefined;
  const facts = [['clientInfo', 'name'], ['protocolVersion'], ['capabilities']].map((path) => valueAt(hello, ...path));
  return JSON.stringify([method === 'initialize', ...facts]);
}

/** Keeps the handshake and the lists from one session to the next, for each client. */
export class SessionMemory {
  readonly #store: MemoryStore | undefined;
  readonly #handshake: Handshake;
  readonly #lists: ListCache;
  /** The client, as it described itself in each era. It may try both before a slow server has answered either. */
  #clients: { legacy?: string; stateless?: string } = {};
  #initialize: CachedAnswer | undefined;

  constructor(store: MemoryStore | undefined, handshake: Handshake, lists: ListCache) {
    this.#store = store;
    this.#handshake = handshake;
    this.#lists = lists;
  }

  /** Notes who is asking, for each request that comes before the era is settled. */
  introduced(request: RpcRequest): void {
    if (!this.#store) return;
    const client = clientOf(request);
    if (client !== undefined) this.#clients[request.method === 'initialize' ? 'legacy' : 'stateless'] = client;
  }

  knows(request: RpcRequest): boolean {
    const client = clientOf(request);
    return client !== undefined && this.#store?.recall(client) !== undefined;
  }

  /** Notes that the client has given up on the first start, which would otherwise never be remembered. */
  clientGaveUp(): void {
    for (const client of Object.values(this.#clients)) this.#store?.store(client, { usesRoots: false, answers: [] });
  }

  gaveUpBefore(request: RpcRequest): boolean {
    const client = clientOf(request);
    return client !== undefined && this.#store?.recall(client)?.answers.length === 0;
  }

  /** The remembered reply to a request that opens a session. If there is one, the lists are filled too. */
  recall(request: RpcRequest): RpcReply | undefined {
    const client = clientOf(request);
    const remembered = client === undefined ? undefined : this.#store?.recall(client);
    const found = remembered?.answers.find(({ method, cursor }) => method === request.method && cursor === null);
    if (!remembered || !found) return undefined;
    if (found.failed) return replyFrom(found, request.id);
    this.#handshake.usesRoots = remembered.usesRoots;
    for (const answer of remembered.answers) if (answer.method !== 'initialize') this.#lists.add(answer);
    return replyFrom(found, request.id);
  }

  /** A server has accepted `initialize`. */
  initialized({ bytes }: RpcReply): void {
    this.#initialize = { method: 'initialize', cursor: null, failed: false, bytes };
  }

  /** A new process has answered the replayed handshake. */
  greeted(reply: RpcReply): void {
    const { era } = this.#handshake;
    if (reply.failed)
      return era.kind === 'legacy' || (era.kind === 'stateless' && era.usesDiscover) ? this.#forget() : undefined;
    if (era.kind === 'legacy') this.initialized(reply);
    else this.#lists.add({ method: 'server/discover', cursor: null, failed: false, bytes: reply.bytes });
    this.save();
  }

  save(): void {
    const store = this.#store;
    const { era, usesRoots } = this.#handshake;
    const methods = this.#lists.methods.filter((method) => era.kind !== 'legacy' || method !== 'server/discover');
    // Until the tools are known, what an earlier session stored is worth more.
    const lacksTools = this.#handshake.offers('tools') && !methods.includes('tools/list');
    const client = era.kind === 'unknown' ? undefined : this.#clients[era.kind];
    if (!store || client === undefined || lacksTools) return;
    const answers = methods.flatMap((method) => this.#lists.pages(method));
    if (era.kind === 'stateless') return store.store(client, { usesRoots, answers });
    if (!this.#initialize) return;
    store.store(client, { usesRoots, answers: [this.#initialize, ...answers] });
    const { stateless } = this.#clients;
    if (stateless !== undefined) store.store(stateless, { usesRoots: false, answers: [NO_DISCOVERY] });
  }

  /** The server has refused the handshake, so the client's next connection has to make a real one. */
  #forget(): void {
    for (const client of Object.values(this.#clients)) this.#store?.forget(client);
    this.#clients = {};
  }
}
