// A TypeScript SDK 1.x server. `stall` writes its pid to a file and never answers.
import { appendFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const server = new McpServer({ name: 'sdk1', version: '1.0.0' });
const say = (text) => ({ content: [{ type: 'text', text }] });

server.registerTool('whoami', { description: 'Says who is talking' }, () =>
  say(`pid ${process.pid} serves ${server.server.getClientVersion()?.name}`),
);
server.registerTool('stall', { description: 'Never answers' }, () => {
  appendFileSync('stalled', `${process.pid}\n`);
  return new Promise(() => {});
});
await server.connect(new StdioServerTransport());
