// The truth table's stdio server: `stdio-server.mjs FOLDER BEHAVIOUR`. It has one tool, `work`, which echoes a ticket.
// A behaviour that begins mid-session does so once FOLDER/struck exists.
import { spawn } from 'node:child_process';
import { closeSync, existsSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { answerTo, failure, tool, WORK } from './answers.mjs';

const [folder, behaviour, value] = process.argv.slice(2);
const struck = () => existsSync(join(folder, 'struck'));
const encode = (message) => JSON.stringify({ jsonrpc: '2.0', ...message });
const SILENCE = {};

function die(words, code = 1) {
  console.error(words);
  process.exit(code);
}

const listing = (...tools) => ({ 'tools/list': () => ({ result: { tools } }) });
const handshake = (fields) => ({ initialize: (usual) => ({ result: { ...usual.result, ...fields } }) });
const paged = (second) => ({
  'tools/list': (_, params) => (params?.cursor ? second : { result: { tools: [WORK], nextCursor: 'page-2' } }),
});
/** Does `what` at the first call after the strike, in this process only. */
const onceStruck = (what) => ({
  'tools/call'() {
    if (!struck()) return undefined;
    rmSync(join(folder, 'struck'));
    return what();
  },
});

/** Each runs at the start, and may return answers that replace the usual ones, by method or for `any`. */
const BEHAVIOURS = {
  plain() {},
  'exit-quietly': () => process.exit(0),
  'need-variable': () => process.env.SERVICE_REGION || die('Error: SERVICE_REGION is not set'),
  'take-port': () => new Promise((resolve) => createServer().listen(Number(value), '127.0.0.1', resolve).unref()),
  'start-slowly': () => new Promise((resolve) => setTimeout(resolve, Number(value))),
  mute: () => ({ any: () => SILENCE }),
  'content-length': () => ({
    write: (text) => process.stdout.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`),
  }),
  'refuse-handshake': () => ({ initialize: () => failure('the database is not migrated') }),
  version: () => handshake({ protocolVersion: value }),
  'no-capabilities': () => handshake({ capabilities: {} }),
  'fail-list': () => ({ 'tools/list': () => failure('the tool registry is not loaded') }),
  'fail-page-2': () => paged(failure('no such page')),
  'two-pages': () => paged({ result: { tools: [tool('extra')] } }),
  'odd-tool': () => listing(WORK, JSON.parse(value)),
  banner: () => console.log('Server listening on stdio'),
  'noisy-stderr': () => ({ any: () => console.error('ERROR telemetry: 401 Unauthorized, going on without it') }),
  'exit-on-discover': () => ({ 'server/discover': () => die('expected an initialize request') }),
  'no-ping': () => ({ ping: () => failure('Method not found', -32601) }),
  'keep-child': () => void spawn('cat', [], { stdio: ['pipe', 'ignore', 'ignore'] }),
  'tool-error': () => ({ 'tools/call': (usual) => ({ result: { ...usual.result, isError: true } }) }),
  strict() {
    let greeted = false;
    const onlyGreeted = () => (greeted ? undefined : failure('Invalid request parameters', -32602));
    return { initialize: () => void (greeted = true), 'tools/list': onlyGreeted, 'tools/call': onlyGreeted };
  },
  'crash-in-call': () => onceStruck(() => process.kill(process.pid, 'SIGSEGV')),
  'close-stdout': () => onceStruck(() => (closeSync(1), SILENCE)),
  'fail-once-struck': () => struck() && die('Error: the cache is corrupt'),
  hang: () => ({ 'tools/call': () => (struck() ? SILENCE : undefined) }),
  /** As a bridge does whose remote session is gone. A new process has a new session. */
  'dead-bridge'() {
    const startedBefore = !struck();
    return { any: () => (startedBefore && struck() ? failure('Error POSTing to endpoint (HTTP 400)') : undefined) };
  },
  'add-tool'() {
    process.on('SIGUSR2', () => console.log(encode({ method: 'notifications/tools/list_changed' })));
    return { 'tools/list': () => ({ result: { tools: struck() ? [WORK, tool('extra')] : [WORK] } }) };
  },
};

const own = (await BEHAVIOURS[behaviour]()) || {};
const write = own.write ?? console.log;

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || !method) return;
  const usual = answerTo(method, params, process.pid);
  const answer = (own[method] ?? own.any)?.(usual, params) ?? usual;
  if (answer !== SILENCE) write(encode({ id, ...answer }));
});
