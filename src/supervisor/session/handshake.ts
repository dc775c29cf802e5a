import { stringsOf, type UnknownRecord, valueAt } from '../../model/record.js';
import type { Bytes } from '../../protocol/bytes.js';
import {
  type ClientHello,
  clientNameIn,
  serverCapabilities,
  statelessHello,
  statelessParams,
  SUBSCRIPTION_ID,
} from '../../protocol/eras.js';
import {
  encodeMessage,
  type RpcId,
  type RpcNotification,
  type RpcReply,
  type RpcRequest,
  resultOf,
} from '../../protocol/message.js';
import type { OwnRequest } from './own-requests.js';

const LISTS = ['tools', 'prompts', 'resources'] as const;

/** Legacy sessions open with `initialize`. Stateless ones say who they are in each request's `_meta`. */
type EraState =
  | { readonly kind: 'unknown' }
  | { readonly kind: 'legacy'; readonly initialize: RpcRequest; readonly version: unknown }
  | { readonly kind: 'stateless'; readonly hello: ClientHello; readonly discovers: boolean };

function notification(method: string, params?: string): Bytes {
  return encodeMessage(`"method":"notifications/${method}"${params === undefined ? '' : `,"params":{${params}}`}`);
}

/** What the client and the server have agreed, which a new server process has to be told again. */
export class Handshake {
  era: EraState = { kind: 'unknown' };
  clientName: unknown;
  /** The client's `notifications/initialized`, once a server has been sent it. */
  initialized: Bytes | undefined;
  /** The server has asked for the client's roots, so its successor will probably want them too. */
  usesRoots = false;
  /** Undefined until a server has said. */
  #lists: Set<string> | undefined;
  #level: Bytes | undefined;
  readonly #subscriptions = new Map<unknown, Bytes>();

  /** Nothing of ours may reach the server before this: a stray first request would decide the era. */
  get isComplete(): boolean {
    return this.era.kind === 'stateless' || (this.era.kind === 'legacy' && this.initialized !== undefined);
  }

  get hasTools(): boolean {
    return this.#lists?.has('tools') ?? true;
  }

  /** The requests that bring a new legacy server to where the old one was. */
  get settings(): Bytes[] {
    return [...(this.#level ? [this.#level] : []), ...this.#subscriptions.values()];
  }

  /** The stateless era has no ping. */
  get livenessCheck(): OwnRequest {
    return this.ownRequest(this.era.kind === 'stateless' ? 'server/discover' : 'ping');
  }

  ownRequest(method: string, params?: UnknownRecord): OwnRequest {
    return { method, params: this.era.kind === 'stateless' ? statelessParams(this.era.hello, params) : params };
  }

  recordRequest({ method, params }: RpcRequest): void {
    if (this.era.kind !== 'unknown' && method !== 'initialize') return;
    this.clientName = clientNameIn(params);
  }

  recordNotification({ method, bytes }: RpcNotification): void {
    if (method === 'notifications/initialized') this.initialized = bytes;
  }

  /** The server has granted this request. A listen has no reply; it is granted by its acknowledgement. */
  recordSuccess(request: RpcRequest, reply?: RpcReply): void {
    const { method, params, bytes } = request;
    if (method === 'initialize' && reply) {
      this.era = { kind: 'legacy', initialize: request, version: valueAt(resultOf(reply), 'protocolVersion') };
      this.recordCapabilities(reply);
    } else if (method === 'logging/setLevel') this.#level = bytes;
    else if (method === 'resources/subscribe') this.#subscriptions.set(valueAt(params, 'uri'), bytes);
    else if (method === 'resources/unsubscribe') this.#subscriptions.delete(valueAt(params, 'uri'));
    else if (this.era.kind === 'unknown' || (this.era.kind === 'stateless' && method === 'server/discover')) {
      const hello = statelessHello(params);
      if (!hello) return;
      const discovers = method === 'server/discover';
      this.era = { kind: 'stateless', hello, discovers };
      if (discovers && reply) this.recordCapabilities(reply);
    }
  }

  /** A list that only the old server had has changed too, so capabilities add up. */
  recordCapabilities(reply: RpcReply): void {
    const capabilities = serverCapabilities(resultOf(reply));
    if (!capabilities) return;
    this.#lists = new Set(LISTS.filter((list) => this.#lists?.has(list) || capabilities[list] !== undefined));
  }

  /** Tells a legacy client that anything it holds may be out of date. */
  changeNotifications(): Bytes[] {
    if (this.era.kind !== 'legacy' || !this.initialized) return [];
    return [
      ...[...(this.#lists ?? [])].map((list) => notification(`${list}/list_changed`)),
      ...[...this.#subscriptions.keys()].map((uri) =>
        notification('resources/updated', `"uri":${JSON.stringify(uri)}`),
      ),
    ];
  }
}

/** The same for one listen of a stateless client, as far as the filter that the server acknowledged lets through. */
export function listenChangeNotifications(listen: RpcId, acknowledgement: RpcNotification): Bytes[] {
  const filter = valueAt(acknowledgement.params, 'notifications');
  const tag = `"_meta":{"${SUBSCRIPTION_ID}":${listen}}`;
  return [
    ...LISTS.filter((list) => valueAt(filter, `${list}ListChanged`) === true).map((list) =>
      notification(`${list}/list_changed`, tag),
    ),
    ...stringsOf(valueAt(filter, 'resourceSubscriptions')).map((uri) =>
      notification('resources/updated', `"uri":${JSON.stringify(uri)},${tag}`),
    ),
  ];
}
