// A stdio or HTTP MCP server for the tests. Its environment says how it behaves:
// TOOLS (names, or a number), TOOLS_FILE (JSON definitions, read at each list), ONLY (a file of names that it keeps,
// unless ALL_TOOLS is set), MARK (a file that gets a line at each start), SAY (stderr), BANNER (stdout), DIE, MUTE, LINGER, PORT.
import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const {
  TOOLS = 'search,fetch,store',
  TOOLS_FILE,
  ONLY,
  ALL_TOOLS,
  MARK,
  SAY,
  BANNER,
  DIE,
  MUTE,
  LINGER,
  PORT,
} = process.env;
if (MARK)
  appendFileSync(MARK, `${JSON.stringify({ pid: process.pid, cwd: process.cwd(), args: process.argv.slice(2) })}\n`);
if (SAY) console.error(SAY.replace(/%(\w+)%/g, (_, name) => process.env[name] ?? process.argv.slice(2).join(' ')));
if (BANNER) console.log(BANNER);
if (DIE) process.exit(Number(DIE));
if (LINGER) setInterval(() => {}, 1000);

function tools() {
  if (TOOLS_FILE) return JSON.parse(readFileSync(TOOLS_FILE, 'utf8'));
  const names = Number(TOOLS) ? Array.from({ length: Number(TOOLS) }, (_, at) => `tool_${at + 1}`) : TOOLS.split(',');
  const kept = ONLY && !ALL_TOOLS ? readFileSync(ONLY, 'utf8').split('\n') : names;
  return names.filter((name) => kept.includes(name)).map((name) => ({ name, inputSchema: { type: 'object' } }));
}

function answer(line) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || MUTE || params?.name === 'hang') return undefined;
  const result = {
    initialize: () => ({
      protocolVersion: '2025-11-25',
      capabilities: { tools: {} },
      serverInfo: { name: 'hub', version: '1' },
    }),
    'tools/list': () => ({ tools: tools() }),
    'tools/call': () => ({ content: [{ type: 'text', text: String(process.pid) }] }),
    ping: () => ({}),
  }[method]?.();
  return JSON.stringify({
    jsonrpc: '2.0',
    id,
    ...(result ? { result } : { error: { code: -32601, message: 'Method not found' } }),
  });
}

if (PORT) {
  createServer(async (request, response) => {
    const reply = request.method === 'POST' ? answer(await text(request)) : undefined;
    response
      .writeHead(reply ? 200 : request.method === 'POST' ? 202 : 405, { 'content-type': 'application/json' })
      .end(reply);
  }).listen(Number(PORT), '127.0.0.1');
} else {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const reply = answer(line);
    if (reply) console.log(reply);
  });
}
