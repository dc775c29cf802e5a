// A server that writes down how it was launched, once a client has listed its tools.
// Usage: witness.mjs RECORD-FILE NAME [ANYTHING...]
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [record, name] = process.argv.slice(2);
const tools = ['alpha', 'beta', 'dotted.name'].map((tool) => ({
  name: tool,
  description: 'Says which process answers.',
  inputSchema: { type: 'object', properties: {} },
}));

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name, version: '1' },
  }),
  ping: () => ({}),
  'tools/call': () => ({ content: [{ type: 'text', text: String(process.pid) }] }),
  'tools/list': () => {
    const launch = { name, pid: process.pid, args: process.argv.slice(1), cwd: process.cwd(), env: process.env };
    appendFileSync(record, `${JSON.stringify(launch)}\n`);
    return { tools };
  },
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || !method) return;
  const result = METHODS[method]?.(params);
  const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
});
