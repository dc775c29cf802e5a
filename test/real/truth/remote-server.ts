// The truth table's Streamable HTTP server, with sessions. It runs in the test's process.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { freePort } from '../../support/set-up.js';
import { answerTo, failure } from './answers.mjs';

/**
 * `remote.intercept(request, response)` may answer a request itself, and then returns something.
 * `forgotten` is the status for a session that it does not know. `streamed` sends replies as server-sent events.
 */
export async function remoteServer({ forgotten = 404, streamed = false, down = false } = {}) {
  const port = await freePort();
  const sessions = new Set();
  const server = createServer(async (request, response) => {
    if (remote.intercept?.(request, response)) return;
    if (request.url !== '/mcp') return response.writeHead(404).end('Not found');
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request).catch(() => ({}));
    const send = (status, message, headers) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify({ jsonrpc: '2.0', ...message }));
    const session = method === 'initialize' ? randomUUID() : request.headers['mcp-session-id'];
    if (method === 'initialize') sessions.add(session);
    if (!sessions.has(session))
      return send(session ? forgotten : 400, {
        id: null,
        ...failure('Bad Request: No valid session ID provided', -32000),
      });
    if (id === undefined) return response.writeHead(202).end();
    const answer = { id, ...answerTo(method, params, 0) };
    if (!streamed) return send(200, answer, { 'mcp-session-id': session });
    response.writeHead(200, { 'content-type': 'text/event-stream', 'mcp-session-id': session });
    response.end(`event: message\ndata: ${JSON.stringify({ jsonrpc: '2.0', ...answer })}\n\n`);
  });
  // A call fails if it goes out on an idle connection just as that is closed, which no row asks for.
  server.keepAliveTimeout = 0;

  const remote = {
    url: `http://127.0.0.1:${port}/mcp`,
    intercept: undefined,
    forgetSessions: () => sessions.clear(),
    start: () => once(server.listen(port, '127.0.0.1'), 'listening'),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
  if (!down) await remote.start();
  onTestFinished(remote.stop);
  return remote;
}
