// `mcptether wrap` beside a bare Node pipe. The two take turns, so that a busy moment falls on both.
import { npmServer } from '../probe/servers.js';
import { CLI, scratch } from '../support/scratch.js';
import { compare, residentMebibytes, timed } from './measuring.js';
import { connect, roundTrips } from './stdio-client.js';

const MEBIBYTE = 1024 * 1024;

/** As little work as a server can do, so that the relay's share of each figure is as large as it can be. */
const SERVER = `
import { createInterface } from 'node:readline';
let large;
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  if (params?.name === 'large') {
    large ??= Buffer.from(JSON.stringify('a line of "text"\\n'.repeat(${10 * MEBIBYTE} / 20)));
    process.stdout.write('{"result":{"content":[{"type":"text","text":');
    process.stdout.write(large);
    return process.stdout.write('}]},"jsonrpc":"2.0","id":' + JSON.stringify(id) + '}\\n');
  }
  if (params?.name?.startsWith('flood')) {
    const [, stream, lines] = params.name.split(' ');
    const reply = JSON.stringify({ jsonrpc: '2.0', id, result: {} }) + '\\n';
    return process[stream].write('[INFO] one of many lines\\n'.repeat(lines), () => process.stdout.write(reply));
  }
  const result = method === 'initialize'
    ? { protocolVersion: '2025-11-25', capabilities: { tools: {} } }
    : { content: [{ type: 'text', text: String(process.pid) }] };
  process.stdout.write(JSON.stringify({ jsonrpc: '2.0', id, result }) + '\\n');
});
`;

export async function measure({ barePipe }) {
  const box = scratch();
  const server = box.write('server.mjs', SERVER);
  const relaysTo = (script) => ({
    ours: [CLI, 'wrap', '--name', 'bench', '--', process.execPath, script],
    baseline: [barePipe, process.execPath, script],
  });
  const relays = relaysTo(server);

  async function withSdkServer() {
    const { ours, baseline } = relaysTo(npmServer('memory'));
    const clients = { ours: connect(ours, box), baseline: connect(baseline, box) };
    try {
      for (const client of Object.values(clients)) await client.initialize();
      return await roundTrips(clients, 40, 'search_nodes');
    } finally {
      await Promise.all(Object.values(clients).map((client) => client.close()));
    }
  }

  async function startUp(args) {
    let client;
    const ms = await timed(() => (client = connect(args, box)).initialize());
    await client.close();
    return ms;
  }

  const start = await compare(21, (side) => startUp(relays[side]));
  const clients = { ours: connect(relays.ours, box), baseline: connect(relays.baseline, box) };
  try {
    for (const client of Object.values(clients)) await client.initialize();
    const memory = () => compare(1, (side) => residentMebibytes(clients[side].pid));
    const idle = await memory();
    const roundTrip = await roundTrips(clients, 100);
    const busy = await memory();
    const large = await compare(15, (side) => timed(() => clients[side].call('large')));
    const flood = (stream) =>
      compare(7, (side) => timed(() => clients.ours.call(`flood ${stream} ${side === 'ours' ? 100_000 : 10_000}`)));
    const [noise, stderr] = [await flood('stdout'), await flood('stderr')];
    const recovery = await compare(15, async (side) => {
      if (side === 'baseline') return startUp([server]);
      const { result } = await clients.ours.call();
      return timed(async () => {
        process.kill(Number(result.content[0].text), 'SIGKILL');
        await clients.ours.next(({ method }) => method === 'notifications/tools/list_changed');
        await clients.ours.call();
      });
    });
    return [
      { what: 'wrap: round trip to server-memory', unit: 'µs', ...(await withSdkServer()), target: 1.25 },
      { what: 'wrap: round trip to a server that does nothing', unit: 'µs', ...roundTrip },
      { what: 'wrap: memory after the handshake', unit: 'MiB', ...idle, target: 1.15 },
      { what: 'wrap: memory after 10,000 calls', unit: 'MiB', ...busy, target: 1.15 },
      { what: 'wrap: a 10 MiB reply', unit: 'ms', ...large },
      { what: 'wrap: a reply behind 100,000 lines on stdout, beside 10,000', unit: 'ms', ...noise, target: 10 },
      { what: 'wrap: the same on stderr', unit: 'ms', ...stderr, target: 10 },
      { what: 'wrap: start to handshake', unit: 'ms', ...start },
      { what: "wrap: kill to next result, beside the server's own start", unit: 'ms', ...recovery },
    ];
  } finally {
    await Promise.all(Object.values(clients).map((client) => client.close()));
  }
}
