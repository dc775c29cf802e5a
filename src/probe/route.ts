// Behind a company's proxy, a probe that went straight out would call every remote server unreachable.
import type { Environment } from '../model/host.js';
import { proxyFor } from '../protocol/proxy.js';
import type { HttpRoute } from './proxy-route.js';

const DIRECT: HttpRoute = { fetch: (url, init) => fetch(url, init), close: async () => {} };

export async function routeTo(url: URL, env: Environment): Promise<HttpRoute> {
  const proxy = proxyFor(url, env);
  if (!proxy) return DIRECT;
  return (await import('./proxy-route.js')).routeThroughProxy(proxy);
}
