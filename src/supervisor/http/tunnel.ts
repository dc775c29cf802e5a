import { request as httpRequest } from 'node:http';
import { Agent, type AgentOptions, request as httpsRequest, type RequestOptions } from 'node:https';
import type { Duplex } from 'node:stream';
import { connect } from 'node:tls';
import { proxyFailure } from './failures.js';
import { toProxy } from './proxy-request.js';

const PROXY_TIMEOUT = 8000;

/** Opens each TLS connection through a proxy's CONNECT. The proxy sees the server's host and port, and no header. */
export class TunnelAgent extends Agent {
  readonly #proxy: URL;

  constructor(proxy: URL, options: AgentOptions) {
    super(options);
    this.#proxy = proxy;
  }

  override createConnection(
    { host, port, servername }: RequestOptions,
    done: (error: Error | null, socket?: Duplex) => void,
  ): undefined {
    const proxy = this.#proxy;
    const path = `${host?.includes(':') ? `[${host}]` : host}:${port}`;
    const request = proxy.protocol === 'https:' ? httpsRequest : httpRequest;
    const tunnel = request({ ...toProxy(proxy, { host: path }), method: 'CONNECT', path, agent: false });
    tunnel
      .setTimeout(PROXY_TIMEOUT, () => tunnel.destroy(new Error('no answer')))
      .on('error', (error) => done(proxyFailure(proxy, error)))
      .on('connect', ({ statusCode }, socket) => {
        socket.setTimeout(0);
        if (statusCode === 200) return done(null, connect({ socket, host: host ?? undefined, servername }));
        socket.destroy();
        done(proxyFailure(proxy, statusCode));
      })
      .end();
  }
}
