// Node 20's own `fetch` takes no proxy. This is loaded only when one applies.
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { fetch, ProxyAgent } from 'undici';
import { ProxyError } from '../protocol/proxy.js';
import { describeError } from './failure.js';

/** How requests reach one server: directly or through a proxy. */
export type HttpRoute = { readonly fetch: FetchLike; readonly close: () => Promise<void> };

/** We connect only to the proxy, so these errors are never about the server. */
const PROXY_FAILURE = /\bProxy\b|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT/;

export function routeThroughProxy(proxy: URL): HttpRoute {
  // Many proxies allow a tunnel only to port 443, so plain HTTP is forwarded instead.
  const dispatcher = new ProxyAgent({ uri: proxy.href, proxyTunnel: false });
  return {
    fetch: (url, init) =>
      fetch(url, { ...init, dispatcher }).catch((error: unknown) => {
        const reason = describeError(error);
        if (!PROXY_FAILURE.test(reason)) throw error;
        const status = /Proxy.*\((\d{3})\)/.exec(reason)?.[1];
        throw new ProxyError(`the proxy ${proxy.host} ${status ? `answered HTTP ${status}` : `failed: ${reason}`}`);
      }),
    close: () => dispatcher.destroy(),
  };
}
