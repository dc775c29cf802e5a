// How a request reaches the server: directly, forwarded by a proxy, or through a proxy's tunnel.
import * as http from 'node:http';
import type { Environment } from '../../model/host.js';
import { proxyFor } from '../../protocol/proxy.js';
import { toProxy } from './proxy-request.js';

/**
 * `timeout` closes a connection that has been idle for that long. It is under the 5 s of Node's servers and uvicorn: a
 * call that is written just as the server closes the connection has an unknown outcome. The probes of `keepAlive` find
 * a dead connection under a quiet stream.
 */
const AGENT_OPTIONS = { keepAlive: true, keepAliveMsecs: 15_000, timeout: 4000 };

export type Route = {
  request(url: URL, method: string, headers: http.OutgoingHttpHeaders): http.ClientRequest;
  /** Set if we connect to this proxy and give it the request to forward. */
  readonly forwardedBy?: URL;
  readonly agent: http.Agent;
};

/** TLS is loaded only for an address that needs it. */
async function moduleFor({ protocol }: URL): Promise<Pick<typeof http, 'request' | 'Agent'>> {
  return protocol === 'https:' ? import('node:https') : http;
}

export async function routeFor(server: URL, env: Environment): Promise<Route> {
  const proxy = proxyFor(server, env);
  // Many proxies allow a tunnel only to port 443, so plain HTTP is forwarded instead.
  if (proxy && server.protocol === 'http:') {
    const { request, Agent } = await moduleFor(proxy);
    const agent = new Agent(AGENT_OPTIONS);
    return {
      agent,
      forwardedBy: proxy,
      request: ({ origin, host, pathname, search }, method, headers) =>
        request({ ...toProxy(proxy, { host, ...headers }), agent, method, path: origin + pathname + search }),
    };
  }
  const { request, Agent } = await moduleFor(server);
  const agent = proxy ? new (await import('./tunnel.js')).TunnelAgent(proxy, AGENT_OPTIONS) : new Agent(AGENT_OPTIONS);
  return { agent, request: (url, method, headers) => request(url, { agent, method, headers, auth: null }) };
}
