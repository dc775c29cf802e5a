// A TypeScript SDK server with a tool for each way that a call can end, and one that is never called.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const server = new McpServer({ name: 'counted', version: '1.0.0' });
const say = (text, isError) => ({ content: [{ type: 'text', text }], isError });
const TOOLS = {
  'get.page': () => say('a private result'),
  refuse: () => say('a private refusal', true),
  idle: () => say(''),
  crash: () => process.exit(1),
};

for (const [name, run] of Object.entries(TOOLS))
  server.registerTool(name, { description: `The ${name} tool`, annotations: { readOnlyHint: true } }, run);
await server.connect(new StdioServerTransport());
