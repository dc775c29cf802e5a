// MCP has two eras. A legacy session opens with an `initialize` handshake. In the stateless era there is no handshake:
// each request says in its `_meta` who is asking, and `server/discover` returns what `initialize` would have.
import { isRecord, type UnknownRecord, valueAt } from '../model/record.js';

export type Era = 'legacy' | 'stateless';

/** The first protocol version of the stateless era. */
export const STATELESS_VERSION = '2026-07-28';

const META_PREFIX = 'io.modelcontextprotocol/';
/** The key in a notification's `_meta` that holds the id of the `subscriptions/listen` request that it belongs to. */
export const SUBSCRIPTION_ID = `${META_PREFIX}subscriptionId`;

/** What a client says about itself. These are the params of `initialize`. */
export type ClientHello = {
  readonly protocolVersion: unknown;
  readonly capabilities: unknown;
  readonly clientInfo: unknown;
};

/** The params of a stateless request: `params`, with the client's hello in `_meta`. */
export function statelessParams(hello: ClientHello, params?: UnknownRecord): UnknownRecord {
  const _meta = {
    [`${META_PREFIX}protocolVersion`]: hello.protocolVersion,
    [`${META_PREFIX}clientCapabilities`]: hello.capabilities,
    [`${META_PREFIX}clientInfo`]: hello.clientInfo,
  };
  return { ...params, _meta };
}

/** The client's hello in the params of a stateless request. Undefined for a legacy request. */
export function statelessHello(params: unknown): ClientHello | undefined {
  const meta = (key: string): unknown => valueAt(params, '_meta', META_PREFIX + key);
  const protocolVersion = meta('protocolVersion');
  if (protocolVersion === undefined) return undefined;
  return { protocolVersion, capabilities: meta('clientCapabilities'), clientInfo: meta('clientInfo') };
}

/** The client's name in the params of `initialize` or of a stateless request. */
export function clientNameIn(params: unknown): unknown {
  return valueAt(params, 'clientInfo', 'name') ?? valueAt(params, '_meta', `${META_PREFIX}clientInfo`, 'name');
}

/** The server's capabilities in the result of `initialize` or `server/discover`. */
export function serverCapabilities(result: unknown): UnknownRecord | undefined {
  const capabilities = valueAt(result, 'capabilities');
  return isRecord(capabilities) ? capabilities : undefined;
}
