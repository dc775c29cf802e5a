// Behind a company's proxy, a probe that went straight out would call every remote server unreachable.
import { BlockList, isIP } from 'node:net';
import type { Environment } from '../model/host.js';
import { ProxyError } from './failure.js';
import type { HttpRoute } from './proxy-route.js';

const DIRECT: HttpRoute = { fetch: (url, init) => fetch(url, init), close: async () => {} };
const LOOPBACK_HOSTS = ['localhost', '127.0.0.0/8', '0.0.0.0', '::1'];

const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

function inRange(address: string, range: string): boolean {
  const [base = '', bits] = range.split('/');
  const [family, width] = isIP(address) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  if (isIP(base) !== isIP(address) || !/^\d+$/.test(bits ?? '0') || Number(bits) > width) return false;
  const list = new BlockList();
  list.addSubnet(base, Number(bits ?? width), family);
  return list.check(address, family);
}

/** An item of NO_PROXY is `*`, a domain with its subdomains, an address or a range, with or without a port. */
function matchesNoProxy(item: string, url: URL): boolean {
  const [, name = item, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(item) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  if (name === '*') return true;
  const host = unbracketed(url.hostname);
  return isIP(host) ? inRange(host, unbracketed(name)) : `.${host}`.endsWith(`.${name.replace(/^\*?\./, '')}`);
}

export function proxyFor(url: URL, env: Environment): URL | undefined {
  const exempt = (env.no_proxy || env.NO_PROXY || '').toLowerCase().match(/[^\s,]+/g) ?? [];
  const variable = `${url.protocol.slice(0, -1)}_proxy`;
  const name = [variable, variable.toUpperCase()].find((one) => env[one]);
  if (!name || [...LOOPBACK_HOSTS, ...exempt].some((item) => matchesNoProxy(item, url))) return undefined;
  const address = env[name]?.replace(/^(?![a-z\d]+:\/\/)/i, 'http://') ?? '';
  // The value may hold a password, so it is not quoted.
  if (!/^https?:/i.test(address) || !URL.canParse(address) || /%(?![\da-f]{2})/i.test(address))
    throw new ProxyError(`${name} is not an http:// or https:// address`);
  return new URL(address);
}

export async function routeTo(url: URL, env: Environment): Promise<HttpRoute> {
  const proxy = proxyFor(url, env);
  if (!proxy) return DIRECT;
  return (await import('./proxy-route.js')).routeThroughProxy(proxy);
}
