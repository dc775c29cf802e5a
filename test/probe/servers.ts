import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { ROOT } from '../support/scratch.js';

export const optionsFor = (box, more = {}) => ({
  host: box.host,
  timeoutMs: 40_000,
  capabilities: {},
  root: box.project,
  ...more,
});

export const launchOf = (box, command, args = [], env = {}) => ({
  transport: 'stdio',
  command,
  args,
  env,
  inherited: box.env,
  cwd: box.project,
});

export const npmServer = (name) => `${ROOT}/node_modules/@modelcontextprotocol/server-${name}/dist/index.js`;

export const namesOf = (listing) => (listing.kind === 'listed' ? listing.tools.map(({ name }) => name) : listing);

/** A small stdio server. `code` runs first, and may replace the functions in `answers`. */
export function scripted(box, code = '') {
  const file = box.write(
    'server.cjs',
    `const fs = require('node:fs');
const { spawn } = require('node:child_process');
const tool = (name) => ({ name, inputSchema: { type: 'object' } });
const never = () => new Promise(() => {});
const linger = () => setInterval(() => {}, 1000);
const send = (message) => process.stdout.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\\n');
const note = (name, text) => fs.appendFileSync(name, text + '\\n');
const replies = new Map();
const ask = (method) => new Promise((resolve) => { replies.set(method, resolve); send({ id: method, method }); });
const answers = {
  initialize: () => ({ protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } }),
  'tools/list': () => ({ tools: [tool('search')] }),
};
note('pids', process.pid);
const input = require('node:readline').createInterface({ input: process.stdin });
${code}
input.on('line', async (line) => {
  const message = JSON.parse(line);
  if (!message.method) return replies.get(message.id)(message);
  note('methods', message.method);
  if (message.id === undefined) return;
  try {
    send({ id: message.id, result: await answers[message.method](message.params) });
  } catch (error) {
    send({ id: message.id, error: { code: -32601, message: error.message } });
  }
});
`,
  );
  return launchOf(box, process.execPath, [file]);
}

export const pidsOf = (box) => box.read('pids').trim().split('\n').map(Number);

/** Listens on a free loopback port until the test ends. */
export async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections?.();
    server.close();
  });
  return server.address().port;
}

export async function serve(handler, more = {}) {
  const port = await listen(createServer(handler));
  return { transport: 'http', url: `http://127.0.0.1:${port}/mcp`, headers: {}, ...more };
}
