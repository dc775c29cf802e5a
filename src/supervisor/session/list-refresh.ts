import type { Dispatcher } from './dispatcher.js';
import type { SessionParts } from './parts.js';
import { fingerprint } from './evidence.js';
import { listChanged, listenReports } from './handshake.js';
import { isListMethod, LISTS, type ListMethod } from './list-cache.js';
import { listAll, type ToolListResult } from './listing.js';

const LIST_TIMEOUT = 60_000;
/** After the server's `list_changed`, a client that acts on it has listed again by this time. */
const CLIENT_WAIT = 500;

/** The wrapper's own looks at the server's lists: for a monitor, and to learn whether the client's are out of date. */
export class ListRefresh {
  readonly #parts: SessionParts;
  readonly #dispatcher: Dispatcher;
  /** The lists that the server has said are changed, and that the client has not fetched since. */
  readonly #stale = new Set<ListMethod>();
  /** The lists that the client has from an earlier process or session, and that have not been compared yet. */
  readonly #unchecked = new Set<ListMethod>();
  #isWaiting = false;

  constructor(parts: SessionParts, dispatcher: Dispatcher) {
    this.#parts = parts;
    this.#dispatcher = dispatcher;
  }

  /** A sleeping server is not woken for this. */
  listTools(timeout: number, done: (listing: ToolListResult) => void): void {
    const { lifecycle, lists, ports } = this.#parts;
    const finish = (tools: readonly unknown[]): void => {
      this.#dispatcher.evidence.serverListed(tools);
      done({ kind: 'listed', tools });
    };
    if (lifecycle.isAsleep) return finish(lists.items('tools/list'));
    listAll(this.#parts, 'tools/list', timeout, (listing) => {
      if (listing.kind === 'failed') return done(listing);
      ports.usage?.listed(listing.items);
      finish(listing.items);
    });
  }

  /** The server has sent `notifications/CAPABILITY/list_changed`. Some clients, such as Codex, never list again. */
  serverChanged(capability: string): void {
    for (const method of this.#known) if (LISTS[method].capability === capability) this.#stale.add(method);
    if (this.#isWaiting) return;
    this.#isWaiting = true;
    this.#parts.ports.clock.after(CLIENT_WAIT, () => {
      this.#isWaiting = false;
      for (const method of this.#stale) this.#refresh(method);
      this.#stale.clear();
    });
  }

  clientAsked(method: string): void {
    if (isListMethod(method)) this.#stale.delete(method);
  }

  /** A process is open. `woke`: the client has not been told of it, and should be only of the lists that differ. */
  opened(woke: boolean): void {
    if (woke) for (const method of this.#known) this.#unchecked.add(method);
    for (const method of this.#unchecked) this.#refresh(method);
  }

  /** A monitor is given the tools of a sleeping server from the cache, and the client may not have fetched any. */
  beforeSleep(done: () => void): void {
    const { handshake, lists } = this.#parts;
    if (handshake.offers('tools') && !lists.methods.includes('tools/list')) this.#refresh('tools/list', done);
    else done();
  }

  get #known(): ListMethod[] {
    return this.#parts.lists.methods.filter(isListMethod);
  }

  #refresh(method: ListMethod, done?: () => void): void {
    const { lists, memory, lifecycle, ports } = this.#parts;
    listAll(this.#parts, method, LIST_TIMEOUT, (listing) => {
      if (listing.kind === 'failed') return done?.();
      const differs = this.#unchecked.delete(method) && fingerprint(lists.items(method)) !== fingerprint(listing.items);
      for (const page of listing.pages) lists.add(page);
      memory.save();
      if (method === 'tools/list') {
        this.#dispatcher.evidence.serverListed(listing.items);
        ports.usage?.listed(listing.items);
      }
      if (differs) this.#announce(LISTS[method].capability);
      if (!lifecycle.hasServed) lifecycle.markServing();
      ports.changed();
      done?.();
    });
  }

  #announce(list: string): void {
    const { client, handshake } = this.#parts;
    if (handshake.era.kind === 'legacy') return client.send(listChanged(list));
    for (const { acknowledged, request } of this.#dispatcher.inFlight.all)
      if (acknowledged && listenReports(request.params, list)) client.send(listChanged(list, request.id));
  }
}
