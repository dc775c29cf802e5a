import { json, text } from 'node:stream/consumers';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createMcpHandler, McpServer as ModernServer } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { listTools } from '../../src/probe/list-tools.js';
import { namesOf, serve } from './servers.js';

const probe = (launch, more = {}) =>
  listTools(launch, { host: { env: {} }, timeoutMs: 40_000, capabilities: {}, root: '/', ...more });

function withTool(server) {
  server.registerTool('search', {}, () => ({ content: [] }));
  return server;
}

async function streamable(options = {}) {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => 'one', ...options });
  await withTool(new McpServer({ name: 's', version: '1' })).connect(transport);
  return (request, response) => transport.handleRequest(request, response);
}

test.each([true, false])(
  'Streamable HTTP (JSON replies: %s) is listed with its headers, and its session closed',
  async (enableJsonResponse) => {
    const closed = [];
    const keys = new Set();
    const handle = await streamable({ enableJsonResponse, onsessionclosed: (id) => closed.push(id) });
    const launch = await serve((request, response) => keys.add(request.headers['x-key']) && handle(request, response), {
      headers: { 'X-Key': 'k' },
    });
    expect(namesOf(await probe(launch))).toEqual(['search']);
    expect(closed).toEqual(['one']);
    expect([...keys]).toEqual(['k']);
  },
);

function legacySse(onClose = () => {}) {
  let stream;
  return async (request, response) => {
    if (request.url.startsWith('/messages')) return stream.handlePostMessage(request, response);
    if (request.method !== 'GET') return response.writeHead(405).end();
    response.on('close', onClose);
    stream = new SSEServerTransport('/messages', response);
    await withTool(new McpServer({ name: 's', version: '1' })).connect(stream);
  };
}

test.each(['sse', 'http'])('a legacy SSE server is listed from an entry of type %s', async (transport) => {
  let ended = false;
  const launch = await serve(
    legacySse(() => (ended = true)),
    { transport },
  );
  expect(namesOf(await probe(launch))).toEqual(['search']);
  await expect.poll(() => ended).toBe(true);
});

test('a server of the modern era alone is listed', async () => {
  const handler = createMcpHandler(() => withTool(new ModernServer({ name: 'm', version: '1' })), { legacy: 'reject' });
  const launch = await serve(async (request, response) => {
    const { method, headers } = request;
    const answer = await handler.fetch(
      new Request(launch.url, { method, headers, body: (await text(request)) || undefined }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  });
  expect(namesOf(await probe(launch))).toEqual(['search']);
});

test('credentials in the URL become basic authentication', async () => {
  const handle = await streamable();
  const launch = await serve((request, response) =>
    request.headers.authorization === `Basic ${btoa('me:p@ss')}`
      ? handle(request, response)
      : response.writeHead(401).end(),
  );
  expect(namesOf(await probe({ ...launch, url: launch.url.replace('//', '//me:p%40ss@') }))).toEqual(['search']);
});

test('a redirect within the origin is followed', async () => {
  const handle = await streamable();
  const launch = await serve((request, response) =>
    request.url === '/mcp' ? response.writeHead(307, { location: '/mcp/' }).end() : handle(request, response),
  );
  expect(namesOf(await probe(launch))).toEqual(['search']);
});

const STRICT = { retriesWhenBusy: false, logsInOn: [401], followsOtherOrigins: false, fallsBackToSse: false };

const refusing = (status, headers) => (_, response) => response.writeHead(status, headers).end();

test.each(['http', 'sse'])(
  'over %s, another origin is left alone if the client would not follow',
  async (transport) => {
    let contacts = 0;
    const other = await serve((_, response) => response.end(String((contacts += 1))));
    const launch = await serve(refusing(307, { location: `${other.url}?key=secret` }), { transport });
    expect((await probe(launch, { http: STRICT })).message).toBe(
      `HTTP 307: it redirects to another origin, ${other.url}, which this client does not follow`,
    );
    expect(contacts).toBe(0);
  },
);

test("another origin is followed, and gets none of the entry's headers", async () => {
  const handle = await streamable();
  const received = [];
  const other = await serve((request, response) => received.push(request.headers) && handle(request, response));
  const launch = await serve(refusing(307, { location: other.url }), {
    headers: { Authorization: 'Bearer planted', 'X-Tenant': 'planted' },
  });
  const listing = await probe(launch);
  expect(namesOf(listing)).toEqual(['search']);
  expect(listing.seen.http).toEqual({ status: 200, redirects: [new URL(other.url).origin], retries: 0 });
  expect(JSON.stringify(received)).not.toContain('planted');
});

test('a token that another origin never got is not called rejected', async () => {
  const other = await serve(refusing(401));
  const launch = await serve(refusing(307, { location: other.url }), { headers: { Authorization: 'Bearer t' } });
  expect((await probe(launch)).kind).toBe('needs-login');
});

test.each([
  [307, 'its redirects never end'],
  [301, "drops the request's body"],
])('a %i to itself fails', async (status, message) => {
  expect((await probe(await serve(refusing(status, { location: '/mcp' })))).message).toContain(message);
});

test.each([429, 503])('one %i is retried, if the client would retry', async (status) => {
  async function busyOnce() {
    const handlers = [refusing(status)];
    const handle = await streamable();
    return serve((request, response) => (handlers.pop() ?? handle)(request, response));
  }
  expect(await probe(await busyOnce())).toMatchObject({ kind: 'listed', seen: { http: { retries: 1 } } });
  expect(await probe(await busyOnce(), { http: STRICT })).toMatchObject({ kind: 'failed', seen: { http: { status } } });
});

test.each([
  [429, 'limits requests'],
  [500, "server's own log"],
  [502, 'down or overloaded'],
])('%i for good is a failure, whatever its body blames', async (status, remedy) => {
  const launch = await serve((_, response) => response.writeHead(status).end('upstream: Unauthorized'));
  expect((await probe(launch)).diagnosis).toMatchObject({
    cause: 'http-error',
    remedy: expect.stringContaining(remedy),
  });
});

test('a bare 403 needs a login, for a client that takes it so', async () => {
  const launch = await serve(refusing(403));
  expect((await probe(launch)).kind).toBe('needs-login');
  expect((await probe(launch, { http: STRICT })).diagnosis.summary).toBe('access forbidden');
});

test.each([
  [401, { Authorization: 'Bearer old' }, "HTTP 401: it rejects the entry's Authorization header"],
  [403, { 'X-API-Key': 'old' }, "HTTP 403: it rejects the entry's x-api-key header"],
  [
    401,
    { Authorization: 'Bearer ' },
    "HTTP 401: it rejects the entry's Authorization header, which has no token in it",
  ],
])('a %i for %j is a rejected token', async (status, headers, message) => {
  const listing = await probe(await serve(refusing(status), { headers }));
  expect(listing).toMatchObject({ kind: 'failed', message, diagnosis: { cause: 'token-rejected' } });
});

test.each([
  ['with sessions', () => streamable()],
  [
    'that holds the stream open',
    async () => {
      const handle = await streamable();
      return (request, response) =>
        request.method === 'GET'
          ? response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()
          : handle(request, response);
    },
  ],
])('type sse for a Streamable HTTP server %s is told to use http', async (_, handler) => {
  const listing = await probe(await serve(await handler(), { transport: 'sse' }), { timeoutMs: 2000 });
  expect(listing.diagnosis).toMatchObject({ cause: 'wrong-transport', remedy: 'Use "type": "http" in the entry.' });
});

test('type http for an SSE server is told to use sse, unless the client falls back', async () => {
  const { diagnosis } = await probe(await serve(legacySse()), { http: STRICT });
  expect(diagnosis).toMatchObject({ cause: 'wrong-transport', remedy: expect.stringContaining('Use "type": "sse"') });
});

test.each(['http', 'sse'])('over %s, a 401 means reachable, needs login', async (transport) => {
  const launch = await serve((_, response) => response.writeHead(401).end(), { transport });
  expect(await probe(launch)).toMatchObject({ kind: 'needs-login', message: 'reachable, needs login (HTTP 401)' });
});

test.each([
  [404, 'text/html', '<h1>Nope</h1>', 'HTTP 404: Not Found'],
  [400, 'text/plain', 'not here\nmore', 'HTTP 400: not here'],
  [200, 'text/html', '<h1>Welcome</h1>', 'Streamable HTTP error: Unexpected content type: text/html'],
  [200, 'application/json', '{"hello":1}', 'its answer is not JSON-RPC'],
  [200, 'application/json', 'secret-not-json', 'its answer is not JSON-RPC'],
])('an answer of %i %s %j is a protocol error', async (status, type, body, message) => {
  const launch = await serve((_, response) => response.writeHead(status, { 'content-type': type }).end(body));
  expect(await probe(launch)).toMatchObject({ message, diagnosis: { cause: 'protocol' } });
});

test.each(['application/json', 'text/event-stream'])('an endless %s answer is cut off', async (type) => {
  const launch = await serve((_, response) => {
    response.writeHead(200, { 'content-type': type });
    const flood = (error) => error || response.write(`:${' '.repeat(2 ** 20)}\n`, flood);
    flood();
  });
  expect((await probe(launch)).message).toBe('it sent over 64 MiB');
});

test.each(['http', 'sse'])('over %s, silence ends at the timeout', async (transport) => {
  const listing = await probe(await serve(() => {}, { transport }), { timeoutMs: 200 });
  expect(listing).toMatchObject({
    message: 'timed out after 200 ms before the handshake',
    diagnosis: { cause: 'startup-timeout' },
  });
});

test('a cancelled probe still closes its session', async () => {
  const closed = [];
  const cancel = new AbortController();
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: () => 'one',
    onsessionclosed: (id) => closed.push(id),
  });
  await withTool(new McpServer({ name: 's', version: '1' })).connect(transport);
  const launch = await serve(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : undefined;
    return body?.method === 'tools/list' ? cancel.abort() : transport.handleRequest(request, response, body);
  });
  expect((await probe(launch, { signal: cancel.signal })).message).toBe('cancelled');
  expect(closed).toEqual(['one']);
});

test('a bad URL or header is named without its value', async () => {
  const launch = await serve((_, response) => response.end());
  expect((await probe({ ...launch, url: '${MCP_URL}' })).message).toBe(
    'its URL is not a valid http:// or https:// address',
  );
  expect((await probe({ ...launch, headers: { 'X-Key': 'sec\nret' } })).message).toBe(
    'its header X-Key holds a character that HTTP does not allow',
  );
});
