// However the client or the wrapper dies, no process stays behind.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isRunning, scratch } from '../support/scratch.js';
import { gone, startWrapped, wrapLine } from './support/client.js';
import { lineOf } from './support/world.js';

const message = lineOf({ method: 'notifications/odd', params: { bulk: 'x'.repeat(10_000) } });

/** The pids that a server script has written to `pids`, once there are `count`. Any that are left end with the test. */
async function pidsOf(box, count) {
  const read = () => (existsSync(box.path('pids')) ? box.read('pids').trim().split(/\s+/).map(Number) : []);
  await expect.poll(read).toHaveLength(count);
  const pids = read();
  onTestFinished(() => pids.filter(isRunning).forEach((pid) => process.kill(pid, 'SIGKILL')));
  return pids;
}

describe('a client that goes while its requests wait for a blocked server', () => {
  const BLOCKED = 'sleep 600 & echo $PPID $$ $! >pids; wait';
  const FLOODING = `yes '{"jsonrpc":"2.0","method":"notifications/odd"}' & echo $PPID $$ $! >pids; wait`;
  const SHELL = ['sh', '-c', '"$@"; exit', 'sh'];

  /** The wrapper under `shells`, with `size` bytes of input on their way to it. */
  async function stall(shells, size, server = BLOCKED) {
    const box = scratch();
    const [command, ...args] = [...shells, process.execPath, ...wrapLine([], ['sh', '-c', server])];
    const shell = box.start(command, args);
    shell.stdin.on('error', () => {});
    const send = () => new Promise((written) => shell.stdin.write(message, written));
    // Up to this much is certain to be taken. The rest may stay with the client.
    for (let sent = 0; sent < Math.min(size, 4_000_000); sent += message.length) await send();
    for (let sent = 4_000_000; sent < size; sent += message.length) void send();
    return { shell, pids: [shell.pid, ...(await pidsOf(box, 3))] };
  }

  test('is noticed behind any number of shells, however much is queued', async () => {
    // The wrapper's stdout is a pipe whose only reader is `cat`, which ends with the client's stdout.
    const PIPED = ['sh', '-c', '"$@" | cat', 'sh'];
    const cases = [
      [SHELL, 600_000],
      [[...SHELL, ...SHELL, ...SHELL], 600_000],
      [SHELL, 8_000_000],
      [PIPED, 8_000_000],
      [SHELL, 600_000, FLOODING],
      [SHELL, 8_000_000, FLOODING],
    ];
    await Promise.all(
      cases.map(async (given) => {
        const { shell, pids } = await stall(...given);
        for (const stream of shell.stdio) stream.destroy();
        await gone(...pids);
      }),
    );
  });

  test('is noticed when it only closes stdin', async () => {
    const { shell, pids } = await stall(SHELL, 600_000);
    shell.stdin.end();
    await gone(...pids);
  });

  test('a client that stays is not taken to have gone, and the server gets all of its input before the end', async () => {
    const box = scratch();
    const server = ['sh', '-c', 'sleep 1.5; wc -c >&2'];
    const wrapper = box.start(process.execPath, wrapLine([], server));
    wrapper.stdin.end(message.repeat(800));
    const [stdout, stderr] = await Promise.all([text(wrapper.stdout), text(wrapper.stderr)]);
    expect([stdout, Number(stderr)]).toEqual(['', message.length * 800]);
  });
});

describe.runIf(process.platform === 'linux')('a wrapper that is killed as it spawns the server', () => {
  // The wrapper dies inside `spawn`, after the server has started and before its pid is known to anyone.
  const KILL_IN_SPAWN = `
    const childProcess = require('node:child_process');
    const { spawn } = childProcess;
    let servers = 0;
    childProcess.spawn = (command, ...rest) => {
      const child = spawn(command, ...rest);
      if (command === 'sh' && ++servers === Number(process.env.FATAL_SPAWN)) process.kill(process.pid, 'SIGKILL');
      return child;
    };
    require('node:module').syncBuiltinESMExports();`;

  test('leaves nothing of it, and ends no other server', async () => {
    const bystander = scratch();
    startWrapped(bystander, { command: ['sh', '-c', 'echo $$ >pids; exec sleep 600'] });
    const [other] = await pidsOf(bystander, 1);
    const cases = [
      [1, 1, 'echo $$ >pids; exec sleep 600'],
      [2, 1, '[ -e ran ] || exec touch ran; echo $$ >pids; exec sleep 600'],
      [1, 3, 'trap "" TERM; sleep 600 & a=$!; setsid sleep 600 & echo $$ $a $! >pids; wait'],
      [1, 1, 'sleep 600 & echo $! >pids'],
    ];
    await Promise.all(
      cases.map(async ([fatalSpawn, count, server]) => {
        const box = scratch();
        const args = ['--require', box.write('kill.cjs', KILL_IN_SPAWN), ...wrapLine([], ['sh', '-c', server])];
        const wrapper = box.start(process.execPath, args, { env: { FATAL_SPAWN: String(fatalSpawn) } });
        expect(await once(wrapper, 'exit')).toEqual([null, 'SIGKILL']);
        await gone(...(await pidsOf(box, count)));
      }),
    );
    expect(isRunning(other)).toBe(true);
  });
});
