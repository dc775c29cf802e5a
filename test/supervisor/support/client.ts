import { EventEmitter, once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { CLI, isRunning } from '../../support/scratch.js';
import { lineOf, META } from './world.js';

export const FAKE = [process.execPath, join(import.meta.dirname, '../servers/fake.mjs')];
export const WRAPPERS = '~/.local/state/mcptether/wrappers';

export const wrapLine = (flags, command) => [CLI, 'wrap', '--name', 'hub', ...flags, '--', ...command];

/** What the fake servers of this scratch project have noted, as `{ pid, what }`. */
export function serverLog(box) {
  const lines = existsSync(box.path('server.log')) ? box.read('server.log').trim().split('\n') : [];
  return lines.map((line) => ({ pid: Number.parseInt(line, 10), what: line.replace(/^\d+ /, '') }));
}

export const noted = (box, what) => expect.poll(() => serverLog(box).map((line) => line.what)).toContain(what);
export const gone = (...pids) => expect.poll(() => pids.filter(isRunning)).toEqual([]);

export function journalText(box) {
  const names = readdirSync(box.path(WRAPPERS)).filter((name) => name.endsWith('.jsonl'));
  return names.map((name) => readFileSync(join(box.path(WRAPPERS), name), 'utf8')).join('');
}

export const journalEvents = (box) => journalText(box).trim().split('\n').slice(1).map(JSON.parse);

/** Starts a real wrapper, and is its client. `server` holds flags for the fake server; `command` replaces it. */
export function startWrapped(box, { flags = [], server = [], command = [...FAKE, ...server], ...options } = {}) {
  const child = box.start(process.execPath, wrapLine(flags, command), options);
  const exited = once(child, 'exit');
  const isStateless = server.includes('--stateless');
  const replies = new EventEmitter();
  const self = { child, exited, received: [], stderr: '' };
  let count = 0;

  // Ended here and waited for, so that it does not write its journal into a home that is being removed.
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  child.stdin.on('error', () => {});
  child.stderr.setEncoding('utf8').on('data', (text) => (self.stderr += text));
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = JSON.parse(line);
    self.received.push(message);
    if (!message.method) replies.emit(`reply ${message.id}`, message);
  });

  const send = (message) => child.stdin.write(lineOf(message));
  async function request(method, params) {
    const id = ++count;
    send({ id, method, params: isStateless ? { ...params, _meta: META } : params });
    return (await once(replies, `reply ${id}`))[0];
  }
  /** The text of the result, or of the error. */
  async function call(name, args) {
    const { result, error } = await request('tools/call', { name, arguments: args });
    return result?.content[0].text ?? `error: ${error.message}`;
  }

  return Object.assign(self, {
    send,
    request,
    call,
    async serverPid() {
      const text = await call('whoami');
      expect(text).toMatch(/^pid \d+ serves tester$/);
      return Number(text.split(' ')[1]);
    },
    async greet() {
      if (isStateless) return request('server/discover');
      const clientInfo = { name: 'tester', version: '1' };
      const reply = await request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
      send({ method: 'notifications/initialized' });
      return reply;
    },
  });
}

/** The same, after a successful handshake. */
export async function connectWrapped(box, options) {
  const client = startWrapped(box, options);
  expect(await client.greet()).toHaveProperty('result');
  return client;
}
