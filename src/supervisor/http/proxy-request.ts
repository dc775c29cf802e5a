import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { basicLogin, unbracketed } from '../../protocol/proxy.js';

/** The options of a request to the proxy itself. Its certificate is checked against its own name, not the server's. */
export function toProxy(proxy: URL, headers: OutgoingHttpHeaders): RequestOptions {
  const login = basicLogin(proxy);
  const host = unbracketed(proxy.hostname);
  return {
    host,
    port: proxy.port,
    servername: isIP(host) ? '' : host,
    headers: { ...headers, ...(login && { 'proxy-authorization': login }) },
  };
}
