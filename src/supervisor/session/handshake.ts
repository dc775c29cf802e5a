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

/**
 * The session's era, with what is needed to repeat its handshake. `usesDiscover`: the client has sent
 * `server/discover`.
 */
type EraState =
  | { readonly kind: 'unknown' }
  | { readonly kind: 'legacy'; readonly initialize: RpcRequest; readonly version: unknown }
  | { readonly kind: 'stateless'; readonly hello: ClientHello; readonly usesDiscover: boolean };

function notification(method: string, params?: string): Bytes {
  return encodeMessage(`"method":"notifications/${method}"${params === undefined ? '' : `,"params":{${params}}`}`);
}

function tagOf(listen: RpcId): string {
  return `"_meta":{"${SUBSCRIPTION_ID}":${listen}}`;
}

/** In the stateless era it belongs to a `subscriptions/listen`. */
export function listChanged(list: string, listen?: RpcId): Bytes {
  return notification(`${list}/list_changed`, listen && tagOf(listen));
}

/** Whether the params of a `subscriptions/listen`, or of its acknowledgement, cover changes to this list. */
export function listenReports(params: unknown, list: string): boolean {
  return valueAt(params, 'notifications', `${list}ListChanged`) === true;
}

/**
 * Records the handshake and the settings that the client has made since, so that a new server process can be given
 * them.
 */
export class Handshake {
  era: EraState = { kind: 'unknown' };
  clientName: unknown;
  /** The client's `notifications/initialized`, once a server has been sent it. */
  initialized: Bytes | undefined;
  /** The server has asked for the client's roots, so the next process will probably ask too. */
  usesRoots = false;
  /** The names of the server's capabilities. Undefined until it has stated them. */
  #capabilities: Set<string> | undefined;
  #setLevelRequest: Bytes | undefined;
  readonly #subscriptions = new Map<unknown, Bytes>();

  /** The wrapper sends no request of its own until this is true: a server may take its era from the first request. */
  get isComplete(): boolean {
    return this.era.kind === 'stateless' || (this.era.kind === 'legacy' && this.initialized !== undefined);
  }

  get hasSubscriptions(): boolean {
    return this.#subscriptions.size > 0;
  }

  /** The first request for a new process. */
  get greeting(): OwnRequest {
    return this.era.kind === 'legacy' ? this.era.initialize.bytes : this.livenessCheck;
  }

  /** True also if the server has not said. */
  offers(capability: string): boolean {
    return this.#capabilities?.has(capability) ?? true;
  }

  /** The client's requests for a log level and for subscriptions, to be repeated to a new legacy server. */
  get settings(): Bytes[] {
    return [...(this.#setLevelRequest ? [this.#setLevelRequest] : []), ...this.#subscriptions.values()];
  }

  /** The stateless era has no ping. */
  get livenessCheck(): OwnRequest {
    return this.ownRequest(this.era.kind === 'stateless' ? 'server/discover' : 'ping');
  }

  /** A request of the wrapper's own, in the form that the session's era needs. */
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

  /** The server has accepted this request. `subscriptions/listen` has no reply: it is accepted by a notification. */
  recordSuccess(request: RpcRequest, reply?: RpcReply): void {
    const { method, params, bytes } = request;
    if (method === 'initialize' && reply) {
      this.era = { kind: 'legacy', initialize: request, version: valueAt(resultOf(reply), 'protocolVersion') };
      this.recordCapabilities(reply);
    } else if (method === 'logging/setLevel') this.#setLevelRequest = bytes;
    else if (method === 'resources/subscribe') this.#subscriptions.set(valueAt(params, 'uri'), bytes);
    else if (method === 'resources/unsubscribe') this.#subscriptions.delete(valueAt(params, 'uri'));
    else if (this.era.kind === 'unknown' || (this.era.kind === 'stateless' && method === 'server/discover')) {
      const hello = statelessHello(params);
      if (!hello) return;
      const usesDiscover = method === 'server/discover';
      this.era = { kind: 'stateless', hello, usesDiscover };
      if (usesDiscover && reply) this.recordCapabilities(reply);
    }
  }

  /**
   * Adds to the capabilities known so far: if a new process no longer offers a list, the client must still be told that it
   * changed.
   */
  recordCapabilities(reply: RpcReply): void {
    const capabilities = serverCapabilities(resultOf(reply));
    if (!capabilities) return;
    this.#capabilities = new Set([...(this.#capabilities ?? []), ...Object.keys(capabilities)]);
  }

  /** The notifications that tell a legacy client, after a restart, that its lists and resources may be out of date. */
  changeNotifications(): Bytes[] {
    if (this.era.kind !== 'legacy' || !this.initialized) return [];
    return [
      ...LISTS.filter((list) => this.#capabilities?.has(list)).map((list) => listChanged(list)),
      ...[...this.#subscriptions.keys()].map((uri) =>
        notification('resources/updated', `"uri":${JSON.stringify(uri)}`),
      ),
    ];
  }
}

/**
 * The notifications that tell a stateless client, after a restart, that its lists and resources may be out of date.
 * They are for one `subscriptions/listen`, and cover what the server's acknowledgement says that it will report.
 */
export function listenChangeNotifications(listen: RpcId, acknowledgement: RpcNotification): Bytes[] {
  const { params } = acknowledgement;
  return [
    ...LISTS.filter((list) => listenReports(params, list)).map((list) => listChanged(list, listen)),
    ...stringsOf(valueAt(params, 'notifications', 'resourceSubscriptions')).map((uri) =>
      notification('resources/updated', `"uri":${JSON.stringify(uri)},${tagOf(listen)}`),
    ),
  ];
}
