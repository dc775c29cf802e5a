// Real SDK servers, each behind a proxy that records what passes and can make faults. All run in the test's process.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createMcpHandler, McpServer as StatelessServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { listen } from '../../probe/servers.js';

const said = (words) => ({ content: [{ type: 'text', text: words }] });

/** `work` notes its ticket in `ran`. `slow` does too, and then waits for `finish()`. */
function withTools(server, remote) {
  // Without the hint, Codex asks before each call.
  const tool = { inputSchema: z.object({ ticket: z.string() }), annotations: { readOnlyHint: true } };
  server.registerTool('work', tool, ({ ticket }) => {
    remote.ran.push(ticket);
    return said(`done ${ticket}`);
  });
  server.registerTool('slow', tool, async ({ ticket }, context) => {
    remote.ran.push(ticket);
    (context.signal ?? context.mcpReq.signal).addEventListener('abort', () => remote.cancelled.push(ticket));
    await remote.finished;
    return said(`done ${ticket}`);
  });
  remote.extend?.(server);
  return server;
}

function eventStore() {
  const events = [];
  return {
    storeEvent: async (streamId, message) => String(events.push({ streamId, message }) - 1),
    async replayEventsAfter(last, { send }) {
      const { streamId } = events[last];
      for (const [id, event] of events.entries())
        if (id > last && event.streamId === streamId) await send(String(id), event.message);
      return streamId;
    },
  };
}

function withSessions(remote, { forgotten = 404, resumable, json }) {
  return async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (remote.sessions.has(id)) return remote.sessions.get(id).transport.handleRequest(request, response);
    if (id) {
      const error = { code: -32000, message: 'Bad Request: No valid session ID provided' };
      return response.writeHead(forgotten).end(JSON.stringify({ jsonrpc: '2.0', error, id: null }));
    }
    const server = withTools(new McpServer({ name: 'docs', version: '1' }), remote);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      enableJsonResponse: json,
      eventStore: resumable ? eventStore() : undefined,
      onsessioninitialized: (session) => remote.sessions.set(session, { server, transport }),
      onsessionclosed: (session) => remote.sessions.delete(session),
    });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  };
}

function legacySse(remote, { endpoint = '/messages' }) {
  return async (request, response) => {
    const session = remote.sessions.get(new URL(request.url, remote.url).searchParams.get('sessionId'));
    if (session) return session.transport.handlePostMessage(request, response);
    if (request.method !== 'GET') return response.writeHead(404).end('Not found');
    const server = withTools(new McpServer({ name: 'docs', version: '1' }), remote);
    const transport = new SSEServerTransport(endpoint, response);
    remote.sessions.set(transport.sessionId, { server, transport });
    await server.connect(transport);
  };
}

function stateless(remote) {
  remote.handler = createMcpHandler(() => withTools(new StatelessServer({ name: 'docs', version: '1' }), remote));
  return async (request, response) => {
    const { method, headers } = request;
    const closed = new AbortController();
    response.on('close', () => response.writableFinished || closed.abort());
    const body = (await text(request)) || undefined;
    const answer = await remote.handler.fetch(
      new Request(remote.url, { method, headers, body, signal: closed.signal }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    if (answer.body)
      Readable.fromWeb(answer.body)
        .on('error', () => response.destroy())
        .pipe(response);
    else response.end();
  };
}

/**
 * `transport` is `sessions`, `sse` or `stateless`. `remote.fault(passage)` sees each request first, and handles it
 * itself if it returns something. A passage's `method` is the JSON-RPC method, or else the HTTP one.
 */
export async function remoteServer({ transport = 'sessions', front = createServer(), ...options } = {}) {
  const remote = { ran: [], cancelled: [], passages: [], sessions: new Map(), extend: options.extend };
  remote.finished = new Promise((resolve) => (remote.finish = resolve));
  const handle = { sessions: withSessions, sse: legacySse, stateless }[transport](remote, options);
  const backPort = await listen(createServer(handle));

  front.on('request', async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const { url: path, headers } = request;
    /** Resolves with the server's response, which is not passed on. */
    function send() {
      const onward = httpRequest({ port: backPort, host: '127.0.0.1', method: request.method, path, headers });
      response.on('close', () => response.writableFinished || onward.destroy());
      return new Promise((resolve) =>
        onward
          .on('response', resolve)
          .on('error', () => {})
          .end(body),
      );
    }
    async function forward() {
      const answer = await send();
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer
        .on('data', () => (passage.hasData = true))
        .on('error', () => {})
        .pipe(response);
    }
    const method = body === '' ? request.method : (JSON.parse(body).method ?? 'reply');
    const passage = { method, path, headers, body, at: performance.now(), response, send, forward };
    remote.passages.push(passage);
    if (!remote.fault?.(passage)) await forward();
  });
  const port = await listen(front);

  return Object.assign(remote, {
    port,
    url: `http://127.0.0.1:${port}/mcp`,
    seen: (method) => remote.passages.filter((passage) => passage.method === method),
    /** The responses to that method that have begun and not ended. */
    streams: (method) => remote.seen(method).filter(({ response }) => response.headersSent && !response.closed),
    /** The next `times` requests with that method go to `handler`. */
    onNext(method, handler, times = 1) {
      remote.fault = (passage) => passage.method === method && times-- > 0 && (handler(passage), true);
    },
    forget: () => remote.sessions.clear(),
    down() {
      front.close();
      front.closeAllConnections();
    },
    up: () => once(front.listen(port, '127.0.0.1'), 'listening'),
    async restart() {
      remote.down();
      remote.forget();
      await remote.up();
    },
  });
}
