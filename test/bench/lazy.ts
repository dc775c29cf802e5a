// Agents that each have six real servers and use one: `wrap --lazy` beside the same servers unwrapped.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { npmServer } from '../probe/servers.js';
import { CLI, scratch } from '../support/scratch.js';
import { median, timed } from './measuring.js';

const AGENTS = 3;
const ROUNDS = 3;
const HELLO = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };

/** The proportional set size of a process and all below it: a page that several share is divided among them. */
function treeMebibytes(pid) {
  const own = Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]) / 1024;
  return readdirSync(`/proc/${pid}/task`)
    .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [])
    .reduce((sum, child) => sum + treeMebibytes(child), own);
}

async function listTools(box, args) {
  const child = box.start(process.execPath, args, { stdio: ['pipe', 'pipe', 'ignore'] });
  const exited = once(child, 'exit');
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  async function request(method, params) {
    send({ id: method, method, params });
    for (;;) {
      const { id, result, error } = JSON.parse((await lines.next()).value);
      if (error) throw new Error(error.message);
      if (id === method) return result;
    }
  }
  await request('initialize', HELLO);
  send({ method: 'notifications/initialized' });
  if ((await request('tools/list')).tools.length === 0) throw new Error(`No tools from ${args.join(' ')}`);
  return { pid: child.pid, request, close: () => (child.stdin.end(), exited) };
}

async function session(box, servers, agents) {
  let connected;
  const connect = () => Promise.all(servers.map((args) => listTools(box, args)));
  const ms = await timed(async () => (connected = await Promise.all(Array.from({ length: agents }, connect))));
  await Promise.all(connected.map(([used]) => used.request('tools/call', { name: 'read_graph', arguments: {} })));
  const mebibytes = connected.flat().reduce((sum, { pid }) => sum + treeMebibytes(pid), 0);
  await Promise.all(connected.flat().map(({ close }) => close()));
  return { ms, mebibytes };
}

export async function measure() {
  const box = scratch();
  const three = [[npmServer('memory')], [npmServer('filesystem'), box.project], [npmServer('everything'), 'stdio']];
  const baseline = [...three, ...three];
  const ours = baseline.map((args, at) => [CLI, 'wrap', '--name', `s${at}`, '--lazy', '--', process.execPath, ...args]);
  await session(box, ours, 1);
  const runs = { ours: [], baseline: [] };
  for (let round = 0; round < ROUNDS; round++) {
    runs.baseline.push(await session(box, baseline, AGENTS));
    runs.ours.push(await session(box, ours, AGENTS));
  }
  const medians = (figure) => ({
    ours: median(runs.ours.map((run) => run[figure])),
    baseline: median(runs.baseline.map((run) => run[figure])),
  });
  return [
    { what: 'wrap --lazy: memory of 18 servers, 3 in use', unit: 'MiB', ...medians('mebibytes'), target: 0.6 },
    { what: 'wrap --lazy: time to all their tools', unit: 'ms', ...medians('ms'), target: 0.4 },
  ];
}
