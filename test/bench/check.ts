// `check` beside a minimal script that lists the same servers' tools. CPU counts the servers too, on both sides.
import { text } from 'node:stream/consumers';
import { npmServer } from '../probe/servers.js';
import { CLI, scratch } from '../support/scratch.js';
import { register } from '../support/set-up.js';
import { compare, numbered } from './measuring.js';

const RAW = `
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
for (let count = 0; count < 10; count++) {
  const child = spawn(process.execPath, [process.argv[2]]);
  const send = (message) => child.stdin.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\\n');
  send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'raw', version: '1' } } });
  createInterface({ input: child.stdout }).on('line', (line) => {
    if (JSON.parse(line).id === 2) return child.stdin.end();
    send({ method: 'notifications/initialized' });
    send({ id: 2, method: 'tools/list' });
  });
}
`;

export async function measure() {
  const box = scratch();
  // Entries that differ, or they would share one probe.
  register(box, { user: numbered(10, (name) => ({ command: process.execPath, args: [npmServer('memory'), name] })) });
  const commands = { ours: [CLI, 'check'], baseline: [box.write('raw.mjs', RAW), npmServer('memory')] };
  const cpu = await compare(9, async (side) => {
    const output = await text(
      box.start('sh', ['-c', '"$@" >/dev/null && times', 'sh', process.execPath, ...commands[side]]).stdout,
    );
    const [user, system] = [...output.matchAll(/(\d+)m([\d.]+)s/g)]
      .slice(2)
      .map(([, minutes, seconds]) => 60 * minutes + Number(seconds));
    return 1000 * (user + system);
  });
  return [{ what: 'CPU of `check` on 10 instances of server-memory', unit: 'ms', ...cpu, target: 1.1 }];
}
