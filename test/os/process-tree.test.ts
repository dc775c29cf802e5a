import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { osOf } from '../../src/os/index.js';
import { ProcessTable } from '../../src/os/process-table.js';
import { ProcessTree } from '../../src/os/process-tree.js';
import { UsageMeter } from '../../src/os/usage.js';
import { isRunning, scratch } from '../support/scratch.js';

/** Starts a Node script in a group of its own, and resolves to its pid and the pids that it prints. */
async function startScript(box, script) {
  const prelude = `const { spawn, execSync } = require('node:child_process'); setInterval(() => {}, 1000);`;
  const child = box.start(process.execPath, ['-e', prelude + script]);
  const printed = String((await once(child.stdout, 'data'))[0]).match(/\d+/g) ?? [];
  const pids = [child.pid, ...printed.map(Number)];
  onTestFinished(() => pids.filter(isRunning).forEach((pid) => process.kill(pid, 'SIGKILL')));
  return pids;
}

async function rowsOf(host, pids) {
  const table = new ProcessTable(host);
  await table.refresh();
  return pids.map((pid) => table.get(pid));
}

// The `ps` of Linux takes the same flags, so the macOS code runs there too.
describe.each([...new Set([process.platform, 'darwin'])])('as on %s', (platform) => {
  test('a tree ends with a child in another group, one that lost its parent and one that ignores SIGTERM', async () => {
    const box = scratch();
    const pids = await startScript(
      box,
      `process.on('SIGTERM', () => {});
       const detached = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
       const orphan = execSync('sleep 600 >/dev/null 2>&1 & echo $!');
       console.log(detached.pid + ' ' + orphan);`,
    );
    const tree = ProcessTree.ofChild({ ...box.host, platform }, pids[0]);
    expect(new Set(tree.survivors())).toEqual(new Set(pids));
    expect(tree.memory()).toBeGreaterThan(10_000_000);
    await tree.end(300);
    expect(await tree.waitForExit(20_000)).toEqual([]);
    expect(pids.map(isRunning)).toEqual([false, false, false]);
  });

  test("of someone else's processes, only those named and with the same start time are ended", async () => {
    const box = scratch();
    const host = { ...box.host, platform };
    const pids = await startScript(box, `console.log([1, 2].map(() => spawn('sleep', ['600']).pid).join(' '));`);
    const [, named, reused] = await rowsOf(host, pids);
    process.kill(named.pid, 'SIGSTOP');
    expect(await ProcessTree.ofRows(host, [named, { ...reused, startKey: '1' }]).end(20_000)).toEqual([]);
    expect(pids.map(isRunning)).toEqual([true, false, true]);
  });

  test('usage is summed over a tree, and CPU is known from the second sample', async () => {
    const box = scratch();
    const host = { ...box.host, platform };
    const pids = await startScript(box, `console.log(String(spawn('sh', ['-c', 'while :; do :; done']).pid));`);
    const rows = await rowsOf(host, pids);
    const meter = new UsageMeter(host);
    await meter.sample([rows]);
    expect(meter.of(rows[0]).cpu).toBe(null);
    expect(meter.of(rows[0]).memory).toBeGreaterThan(10_000_000);
    await expect.poll(() => meter.sample([rows]).then(() => meter.of(rows[0]).cpu)).toBeGreaterThan(10);
  });
});

describe('with stand-ins for the tools of macOS', () => {
  function macWith(tools) {
    const box = scratch();
    for (const [name, script] of Object.entries(tools)) box.write(`mac/usr/bin/${name}`, `#!/bin/sh\n${script}`, 0o755);
    return { box, host: { ...box.host, platform: 'darwin', root: box.path('mac') } };
  }

  test('CPU is the growth of the time column, whose minutes pass 60', async () => {
    const line = (time) =>
      `echo '  501     1   501  2048  ${time} S+   ttys001  Sat Dec  5 01:17:05 2026     /bin/hub'`;
    const { box, host } = macWith({ ps: line('75:03.20') });
    let now = Date.UTC(2026, 11, 6);
    const [row] = await rowsOf(host, [501]);
    const meter = new UsageMeter({ ...host, now: () => now });
    await meter.sample([[row]]);
    box.write('mac/usr/bin/ps', `#!/bin/sh\n${line('75:05.70')}`, 0o755);
    now += 10_000;
    await meter.sample([[row]]);
    expect(meter.of(row)).toMatchObject({ cpu: 25, memory: 2048 * 1024 });
  });

  test('when ps fails, nothing is signalled and nothing is reported as ended', async () => {
    const { box, host } = macWith({ ps: 'exit 1' });
    const { pid } = box.start('sleep', ['600']);
    expect(await ProcessTree.ofRows(host, await rowsOf(box.host, [pid])).end(1)).toEqual([pid]);
    expect(isRunning(pid)).toBe(true);
  });

  test('lsof gives the working folder, the kind of stdin and the listener', async () => {
    const lsof = `case "$*" in
      '-a -p 7 -d cwd -Fn') printf 'p7\\nfcwd\\nn/Users/me/my app\\n' ;;
      '-a -p 7 -d 0 -Ft') printf 'p7\\nf0\\ntunix\\n' ;;
      '-a -p 8 -d 0 -Ft') printf 'p8\\nf0\\ntCHR\\n' ;;
      *-iTCP:8080*) echo 8 ;;
      *) exit 1 ;;
    esac`;
    const os = osOf(macWith({ lsof }).host);
    expect([await os.workingFolder(7), await os.workingFolder(9)]).toEqual(['/Users/me/my app', undefined]);
    expect([await os.readsFromPipe(7), await os.readsFromPipe(8)]).toEqual([true, false]);
    expect([await os.findListener([7, 8], 8080), await os.findListener([7, 8], 9090)]).toEqual([8, undefined]);
  });
});
