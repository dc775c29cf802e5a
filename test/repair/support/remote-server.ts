import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

export const TOKEN = 'tok-5f2a9c71e0b4';
export const BEARER = { Authorization: `Bearer ${TOKEN}` };

/** A remote server that asks for a login unless it gets the token. */
export async function remoteServer() {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== BEARER.Authorization)
      return response.writeHead(401, { 'www-authenticate': 'Bearer realm="OAuth"' }).end();
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method } = JSON.parse((await request.toArray()).join(''));
    if (id === undefined) return response.writeHead(202).end();
    const hello = {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'far', version: '1' },
    };
    const result = {
      initialize: hello,
      'tools/list': {
        tools: [{ name: 'alpha', description: 'A tool', inputSchema: { type: 'object', properties: {} } }],
      },
    }[method];
    const reply = result ? { result } : { error: { code: -32601, message: 'unknown' } };
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}
