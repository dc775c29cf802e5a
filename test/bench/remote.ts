// `mcptether wrap --url` beside a bare node:http relay, and beside mcp-remote where test/real/tools has it.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, ROOT, scratch } from '../support/scratch.js';
import { compare, residentMebibytes } from './measuring.js';
import { connect, roundTrips } from './stdio-client.js';

const MCP_REMOTE = join(ROOT, 'test/real/tools/node_modules/mcp-remote/dist/proxy.js');

/** The SDK's server with sessions and streamed replies, and a tool that does nothing. It prints its port. */
const SERVER = `
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
const sessions = new Map();
const listener = createServer(async (request, response) => {
  if (request.url !== '/mcp') return response.writeHead(404).end();
  let transport = sessions.get(request.headers['mcp-session-id']);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    const server = new McpServer({ name: 'bench', version: '1' });
    server.registerTool('small', {}, () => ({ content: [{ type: 'text', text: 'done' }] }));
    await server.connect(transport);
  }
  await transport.handleRequest(request, response);
}).listen(0, '127.0.0.1', () => console.log(listener.address().port));
`;

export async function measure({ bareRelay }) {
  const box = scratch();
  const server = box.start(process.execPath, ['--input-type=module', '-e', SERVER], { cwd: ROOT });
  const url = `http://127.0.0.1:${Number((await once(server.stdout, 'data'))[0])}/mcp`;

  async function beside(name, args, baseline, targets = {}) {
    const clients = { ours: connect(args, box), baseline: connect(baseline, box) };
    try {
      for (const client of Object.values(clients)) {
        await client.initialize();
        await client.call();
      }
      const memory = () => compare(1, (side) => residentMebibytes(clients[side].pid));
      const idle = await memory();
      const roundTrip = await roundTrips(clients, 20);
      return [
        { what: `wrap --url: round trip, beside ${name}`, unit: 'µs', ...roundTrip, target: targets.time },
        { what: `wrap --url: memory after one call, beside ${name}`, unit: 'MiB', ...idle, target: targets.memory },
        {
          what: `wrap --url: memory after 2,000 calls, beside ${name}`,
          unit: 'MiB',
          ...(await memory()),
          target: targets.memory,
        },
      ];
    } finally {
      await Promise.all(Object.values(clients).map((client) => client.close()));
    }
  }

  const ours = [CLI, 'wrap', '--name', 'bench', '--url', url];
  return [
    ...(await beside('the bare relay', ours, [bareRelay, url], { time: 1.5, memory: 1.25 })),
    ...(existsSync(MCP_REMOTE) ? await beside('mcp-remote', ours, [MCP_REMOTE, url]) : []),
  ];
}
