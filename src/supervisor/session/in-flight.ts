import { isRecord, textAt, valueAt } from '../../model/record.js';
import type { RpcId, RpcNotification, RpcRequest } from '../../protocol/message.js';
import type { Cancel } from './ports.js';

/**
 * Methods that are safe to send twice. No tool call is, since tool annotations are only hints, and nor is an unknown
 * method.
 */
const RETRYABLE_METHODS = new Set([
  'initialize',
  'server/discover',
  'ping',
  'tools/list',
  'prompts/list',
  'prompts/get',
  'resources/list',
  'resources/templates/list',
  'resources/read',
  'resources/subscribe',
  'resources/unsubscribe',
  'completion/complete',
  'logging/setLevel',
  'tasks/get',
  'tasks/list',
]);
const MAX_REMEMBERED = 256;

/** A request of the client's that has no answer yet. */
export type PendingRequest = {
  readonly request: RpcRequest;
  /**
   * `read`: safe to retry. `listen`: a long-lived `subscriptions/listen`. `call`: anything else, which is never sent
   * twice.
   */
  readonly kind: 'read' | 'call' | 'listen';
  readonly arrivedAt: number;
  /** How many server processes it has been written to. */
  attempts: number;
  /** When it began to wait for a server that is down. */
  waitingSince: number | undefined;
  /** The value of `Liveness.pendingCheck` when it was sent. */
  pendingCheck: number;
  /** The last progress value that was forwarded for it. */
  progress: number;
  /** For a `listen`: the client has been sent an acknowledgement. */
  acknowledged: boolean;
  stopTimeout: Cancel | undefined;
};

export function requestKind({ method }: RpcRequest): PendingRequest['kind'] {
  return RETRYABLE_METHODS.has(method) ? 'read' : method === 'subscriptions/listen' ? 'listen' : 'call';
}

export function createPending(request: RpcRequest, now: number): PendingRequest {
  return {
    request,
    kind: requestKind(request),
    arrivedAt: now,
    attempts: 0,
    waitingSince: undefined,
    pendingCheck: 0,
    progress: Number.NEGATIVE_INFINITY,
    acknowledged: false,
    stopTimeout: undefined,
  };
}

function progressTokenOf({ request }: PendingRequest): unknown {
  return valueAt(request.params, '_meta', 'progressToken');
}

/** Adds to a set, and drops its oldest members when it is over the limit. */
function remember<Item>(recent: Set<Item>, item: Item): void {
  recent.add(item);
  for (const oldest of recent) {
    if (recent.size <= MAX_REMEMBERED) break;
    recent.delete(oldest);
  }
}

/** The client's requests that the current server process has been sent and has not answered. */
export class InFlight {
  /** How many of them are of kind `call`. */
  calls = 0;
  /** A list for each id: some clients reuse an id that is still open, and expect both answers. */
  readonly #byId = new Map<RpcId, PendingRequest[]>();
  readonly #abandonedIds = new Set<RpcId>();
  readonly #abandonedTokens = new Set<unknown>();
  /** A task goes on reporting progress after the request that began it has been answered. */
  readonly #taskTokens = new Set<unknown>();

  get all(): PendingRequest[] {
    return [...this.#byId.values()].flat();
  }

  /** Of the tool calls, oldest first. */
  toolNames(except?: ReadonlySet<RpcId>): string[] {
    const calls = this.all.filter(({ request }) => request.method === 'tools/call' && !except?.has(request.id));
    return calls.flatMap(({ request }) => textAt(request.params, 'name') ?? []);
  }

  /** The process has been given a task, which may run on after its request was answered. */
  get hasTasks(): boolean {
    return this.#taskTokens.size > 0;
  }

  get(id: RpcId): PendingRequest | undefined {
    return this.#byId.get(id)?.[0];
  }

  add(pending: PendingRequest): void {
    const { id, params } = pending.request;
    const sameId = this.#byId.get(id);
    if (sameId) sameId.push(pending);
    else this.#byId.set(id, [pending]);
    if (pending.kind !== 'call') return;
    this.calls += 1;
    if (isRecord(params) && params.task !== undefined) remember(this.#taskTokens, progressTokenOf(pending));
  }

  /**
   * Finds the request that a reply is for, allowing for two faults: a server written in JavaScript rounds a 64-bit id,
   * and some servers put a numeric id in quotes, which the TypeScript SDK's client accepts.
   */
  match(id: RpcId): PendingRequest | undefined {
    const exact = this.get(id);
    if (exact || this.#abandonedIds.has(id) || Number.isSafeInteger(Number(id))) return exact;
    if (/^"\d+"$/.test(id)) return this.get(id.slice(1, -1));
    return this.all.find(({ request }) => Number(request.id) === Number(id));
  }

  remove(pending: PendingRequest): void {
    const { id } = pending.request;
    const sameId = this.#byId.get(id) ?? [];
    if (sameId.length > 1) sameId.splice(sameId.indexOf(pending), 1);
    else this.#byId.delete(id);
    pending.stopTimeout?.();
    if (pending.kind === 'call') this.calls -= 1;
  }

  /** Removes a request that was cancelled or timed out. A late reply or progress for it is dropped without a report. */
  abandon(pending: PendingRequest): void {
    this.remove(pending);
    remember(this.#abandonedIds, pending.request.id);
    remember(this.#abandonedTokens, progressTokenOf(pending));
  }

  wasAbandoned(id: RpcId): boolean {
    return this.#abandonedIds.has(id);
  }

  /**
   * Whether to forward a progress notification (`wanted`), drop it silently (`needless`) or drop and report it
   * (`late`). A retried request counts its progress from the start again, and the client must only see it rise.
   */
  classifyProgress({ params }: RpcNotification): 'wanted' | 'needless' | 'late' {
    const token = valueAt(params, 'progressToken') ?? null;
    const progress = valueAt(params, 'progress');
    const pending = this.all.find((candidate) => progressTokenOf(candidate) === token);
    if (!pending)
      return this.#taskTokens.has(token) ? 'wanted' : this.#abandonedTokens.has(token) ? 'needless' : 'late';
    if (typeof progress !== 'number') return 'wanted';
    if (pending.attempts > 1 && progress <= pending.progress) return 'needless';
    pending.progress = progress;
    return 'wanted';
  }

  /** Removes and returns every request, oldest first. */
  takeAll(): PendingRequest[] {
    const all = this.all.sort((a, b) => a.arrivedAt - b.arrivedAt);
    for (const pending of all) this.remove(pending);
    this.#abandonedIds.clear();
    this.#taskTokens.clear();
    return all;
  }
}
