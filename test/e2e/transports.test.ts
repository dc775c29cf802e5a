// Whether a client falls back from one remote transport to the other, and how its entry asks for each.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { expect, onTestFinished, test } from 'vitest';
import { BEARER as headers, remoteServer } from '../repair/support/remote-server.js';
import { setUp } from '../repair/support/set-up.js';

const GEMINI = '~/.gemini/settings.json';
const QWEN = '~/.qwen/settings.json';
const CLINE = '~/.cline/data/settings/cline_mcp_settings.json';

async function sseServer() {
  const streams = new Map();
  const server = createServer(async (request, response) => {
    const stream = streams.get(new URL(request.url, 'http://a').searchParams.get('sessionId'));
    if (stream) return stream.handlePostMessage(request, response);
    if (request.method !== 'GET') return response.writeHead(405).end();
    const transport = new SSEServerTransport('/messages', response);
    streams.set(transport.sessionId, transport);
    const mcp = new McpServer({ name: 'old', version: '1' });
    mcp.registerTool('alpha', {}, () => ({ content: [] }));
    await mcp.connect(transport);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/sse`;
}

test.each([
  [GEMINI, 'url', undefined, sseServer, undefined],
  [GEMINI, 'url', 'http', sseServer, '"url" with "type": "sse"'],
  [GEMINI, 'httpUrl', undefined, sseServer, '"url" with "type": "sse"'],
  [QWEN, 'httpUrl', undefined, sseServer, '"url" in place of "httpUrl"'],
  [QWEN, 'url', undefined, remoteServer, '"httpUrl" in place of "url"'],
  [CLINE, 'url', undefined, remoteServer, '"type": "streamableHttp"'],
])('in %s, %s with the type %s and a server of the other transport', async (file, field, type, serve, remedy) => {
  const box = setUp();
  box.write(file, { mcpServers: { hub: { [field]: await serve(), type, headers } } });
  const { servers, findings } = await box.check('--trust-project');
  expect(servers[0].probe.state).toBe(remedy ? 'failed' : 'ok');
  if (remedy) expect(findings.find(({ rule }) => rule === 'probe-failed').fix).toContain(`Use ${remedy} in the entry.`);
});
