// A small stdio MCP server. It takes its name from the file that imports it, and crashes when a call tells it to.
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { parseJson, valueAt } from '../model/record.js';
import { DEMO_TOOLS, definitionOf } from './tools.js';

const name = basename(process.argv[1] ?? '', '.mjs');
const tools = (DEMO_TOOLS[name] ?? []).map(definitionOf);

function resultOf(request: unknown): object | undefined {
  switch (valueAt(request, 'method')) {
    case 'initialize':
      return { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name, version: '1.0.0' } };
    case 'tools/list':
      return { tools };
    case 'tools/call':
      if (valueAt(request, 'params', 'arguments', 'crash')) {
        process.stderr.write("TypeError: Cannot read properties of undefined (reading 'id')\n");
        process.exit(1);
      }
      return { content: [{ type: 'text', text: 'done' }] };
    case 'ping':
      return {};
    default:
      return undefined;
  }
}

process.stderr.write(`${name} ready with ${tools.length} tools\n`);
process.stdout.on('error', () => process.exit(0));
createInterface({ input: process.stdin })
  .on('error', () => process.exit(0))
  .on('line', (line) => {
    const request = parseJson(line);
    const id = valueAt(request, 'id');
    if (id === undefined) return;
    const result = resultOf(request);
    const answer = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
    process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`);
  });
