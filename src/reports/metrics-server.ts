import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { codeOf, messageOf } from '../model/text.js';
import type { Monitor } from '../monitor/monitor.js';
import { createRegistry } from './metrics.js';

export type ListenAddress = { readonly host: string; readonly port: number };

export async function serveMetrics(monitor: Monitor, { host, port }: ListenAddress): Promise<Server> {
  const registry = createRegistry(monitor);
  const server = createServer((request, response) => {
    const reply = (status: number, body: string, type = 'text/plain'): void =>
      void response.writeHead(status, { 'content-type': type }).end(body);
    const path = request.url?.split('?')[0];
    const { stale } = monitor.snapshot();
    if (request.method !== 'GET' && request.method !== 'HEAD') reply(405, 'Use GET.\n');
    else if (path === '/healthz' && stale) reply(503, `${stale.reason}\n`);
    else if (path === '/healthz') reply(200, 'ok\n');
    else if (path !== '/metrics') reply(404, 'There are /metrics and /healthz.\n');
    else
      registry.metrics().then(
        (text) => reply(200, text, registry.contentType),
        (error: unknown) => reply(500, `${messageOf(error)}\n`),
      );
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new Error(
      `cannot serve metrics on ${host}:${port}: ${codeOf(error) === 'EADDRINUSE' ? 'the port is in use' : messageOf(error)}.`,
    );
  }
  return server;
}

/** The URL to scrape. Its port comes from the server, since port 0 asks the system to choose one. */
export function metricsUrl(server: Server, { host, port }: ListenAddress): string {
  const bound = server.address();
  const boundPort = bound && typeof bound === 'object' ? bound.port : port;
  return `http://${host.includes(':') ? `[${host}]` : host}:${boundPort}/metrics`;
}
