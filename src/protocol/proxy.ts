// Which proxy, if any, the environment names for a URL. Node 20 does not read these variables itself.
import { BlockList, isIP } from 'node:net';
import { unescape as decodeEscapes } from 'node:querystring';
import type { Environment } from '../model/host.js';

export const PROXY_REMEDY = 'Check HTTPS_PROXY and HTTP_PROXY, with their login, or add this host to NO_PROXY.';

/** The proxy failed, so the request never reached the server. */
export class ProxyError extends Error {}

const LOOPBACK_HOSTS = ['localhost', '127.0.0.0/8', '0.0.0.0', '::1'];

export const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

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

/** The login in a server's or a proxy's URL, as the value of a header. */
export function basicLogin({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(decodeEscapes(`${username}:${password}`)).toString('base64')}`;
}
