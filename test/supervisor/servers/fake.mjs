// A strict server of either era, with no SDK, whose tools misbehave on demand. It notes its life in `server.log`.
import { spawn } from 'node:child_process';
import { appendFileSync, closeSync, existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const has = (flag) => process.argv.includes(`--${flag}`);
const note = (what) => appendFileSync('server.log', `${process.pid} ${what}\n`);
const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const say = (id, text) => line({ id, result: { content: [{ type: 'text', text: String(text) }] } });
const write = (text) => process.stdout.write(text);
const forever = () => setInterval(() => {}, 1000);
const hoard = [];
let client;

note('start');
if (existsSync('broken')) {
  console.error(readFileSync('broken', 'utf8'));
  process.exit(1);
}
if (has('stubborn')) process.on('SIGTERM', () => note('term'));
if (has('stubborn')) forever();
process.stdout.on('error', () => {});

const TOOLS = {
  whoami: (id) => write(say(id, `pid ${process.pid} serves ${client}`)),
  echo: (id, { text }) => write(say(id, text)),
  large: (id, { bytes }) => write(say(id, 'x'.repeat(bytes))),
  surroundings: (id) =>
    write(say(id, JSON.stringify({ env: process.env, cwd: process.cwd(), umask: process.umask() }))),
  stall: () => note('stall'),
  /** Answers once the file exists. */
  until(id, { file }) {
    note('until');
    const timer = setInterval(() => existsSync(file) && (clearInterval(timer), write(say(id, process.pid))), 10);
  },
  /** The same, with its only thread blocked meanwhile. */
  block(id, { file }) {
    while (!existsSync(file)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    write(say(id, process.pid));
  },
  crash: (_, { stderr = '', code = 1 }) => process.stderr.write(stderr, () => process.exit(code)),
  print(id, { stdout = '', stderr = '', times = 1 }) {
    for (let done = 0; done < times; done++) process.stderr.write(stderr);
    write(stdout.repeat(times) + say(id, 'printed'));
  },
  leak(id) {
    write(`${process.env.HUB_TOKEN} ${process.argv.at(-1)}\n`);
    TOOLS.crash(id, { stderr: `Error: cannot log in with ${process.env.HUB_TOKEN} or ${process.argv.at(-1)}\n` });
  },
  twice: (id) => write(say(id, 'once') + say(id, 'twice')),
  closeStdout: () => (forever(), closeSync(1)),
  bloat: (id, { bytes }) => (hoard.push(Buffer.alloc(bytes, 1)), write(say(id, process.pid))),
  /** Starts a child that ignores SIGTERM, in the server's group or in one of its own. */
  child(id, { detached }) {
    const child = spawn('sh', ['-c', 'trap "" TERM; echo; exec sleep 600'], { detached, stdio: ['ignore', 'pipe', 2] });
    child.stdout.once('data', () => (write(say(id, child.pid)), child.stdout.destroy(), child.unref()));
  },
  /** Writes as fast as its stdout takes it, and notes when that has stalled. */
  flood(id, { lines }) {
    const params = { level: 'info', data: 'x'.repeat(10_000) };
    let sent = 0;
    let stall;
    (function more() {
      clearTimeout(stall);
      while (sent++ < lines) {
        if (write(line({ method: 'notifications/message', params }))) continue;
        stall = setTimeout(() => note(`stalled ${sent}`), 500);
        return process.stdout.once('drain', more);
      }
      write(say(id, 'flooded'));
    })();
  },
};

function page(cursor) {
  const extra = existsSync('extra-tool') ? ['extra'] : [];
  const tools = [...Object.keys(TOOLS), ...extra].map((name) => ({ name, inputSchema: { type: 'object' } }));
  if (has('endless')) return { tools: [], nextCursor: 'again' };
  // Only in the stateless era is an empty string a cursor.
  const nextCursor = has('stateless') ? '' : 'page-2';
  return cursor === undefined ? { tools: tools.slice(0, 3), nextCursor } : { tools: tools.slice(3) };
}

const input = createInterface({ input: process.stdin }).on('close', () => note('eof'));
input.on('line', (text) => {
  const { id, method, params = {} } = JSON.parse(text);
  const reply = (result) => write(line({ id, result }));
  const refuse = (code, message) => write(line({ id, error: { code, message } }));
  const hello = { capabilities: { tools: { listChanged: true } }, serverInfo: { name: 'fake', version: '1.0.0' } };
  if (id === undefined || method === undefined) return;
  if (method === 'server/discover' && has('exit-on-discover')) process.exit(1);
  if (has('stateless')) client = params._meta?.['io.modelcontextprotocol/clientInfo']?.name;
  else if (method === 'initialize') {
    client = params.clientInfo.name;
    return reply({ ...hello, protocolVersion: params.protocolVersion });
  }
  if (method === 'ping') note('checked');
  if (method === (has('stateless') ? 'server/discover' : 'ping')) reply(has('stateless') ? hello : {});
  else if (client === undefined) refuse(-32602, 'No handshake');
  else if (method === 'tools/list') reply(page(params.cursor));
  else if (method === 'tools/call') TOOLS[params.name](id, params.arguments ?? {});
  else refuse(-32601, 'Method not found');
});
