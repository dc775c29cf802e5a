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

describe('real processes', () => {
  test('a tree ends with a child in another group, one that lost its parent and one that ignores SIGTERM', async () => {
    const box = scratch();
    const pids = await startScript(
      box,
      `process.on('SIGTERM', () => {});
       const detached = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
       const orphan = execSync('sleep 600 >/dev/null 2>&1 & echo $!');
       console.log(detached.pid + ' ' + orphan);`,
    );
    const tree = ProcessTree.ofChild(box.host, pids[0]);
    expect(new Set(tree.survivors())).toEqual(new Set(pids));
    expect(tree.memory()).toBeGreaterThan(10_000_000);
    await tree.end(300);
    expect(await tree.waitForExit(20_000)).toEqual([]);
    expect(pids.map(isRunning)).toEqual([false, false, false]);
  });

  test("of someone else's processes, only those named and with the same start time are ended", async () => {
    const box = scratch();
    const { host } = box;
    const pids = await startScript(box, `console.log([1, 2].map(() => spawn('sleep', ['600']).pid).join(' '));`);
    const [, named, reused] = await rowsOf(host, pids);
    process.kill(named.pid, 'SIGSTOP');
    expect(await ProcessTree.ofRows(host, [named, { ...reused, startKey: '1' }]).end(20_000)).toEqual([]);
    expect(pids.map(isRunning)).toEqual([true, false, true]);
  });

  test('usage is summed over a tree, and CPU is known from the second sample', async () => {
    const box = scratch();
    const { host } = box;
    const pids = await startScript(box, `console.log(String(spawn('sh', ['-c', 'while :; do :; done']).pid));`);
    const table = new ProcessTable(host);
    const meter = new UsageMeter(host, table);
    async function sample() {
      await table.refresh();
      meter.sample([pids.map((pid) => table.get(pid))]);
      return meter.of(table.get(pids[0]));
    }
    const first = await sample();
    expect(first.cpu).toBe(null);
    expect(first.memory).toBeGreaterThan(10_000_000);
    await expect.poll(async () => (await sample()).cpu).toBeGreaterThan(10);
  });
});

describe('with fixed output from the tools of macOS', () => {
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
    const table = new ProcessTable(host);
    await table.refresh();
    const row = table.get(501);
    const meter = new UsageMeter({ ...host, now: () => now }, table);
    meter.sample([[row]]);
    box.write('mac/usr/bin/ps', `#!/bin/sh\n${line('75:05.70')}`, 0o755);
    now += 10_000;
    await table.refresh();
    meter.sample([[row]]);
    expect(meter.of(row)).toMatchObject({ cpu: 25, memory: 2048 * 1024 });
  });

  test('when ps fails, nothing is signalled and nothing is reported as ended', async () => {
    const { box, host } = macWith({ ps: 'exit 1' });
    const { pid } = box.start('sleep', ['600']);
    expect(await ProcessTree.ofRows(host, await rowsOf(box.host, [pid])).end(1)).toEqual([pid]);
    expect(isRunning(pid)).toBe(true);
  });

  test("lsof's escapes are undone, and an error in place of a folder is no folder", async () => {
    const output = String.raw`p7\nfcwd\nn/Users/me/caf\\xc3\\xa9 a\\\\xe9\\tb\np8\nfcwd\nncwd|rtd info error: Operation not permitted\n`;
    const os = osOf(macWith({ lsof: `printf '${output}'; exit 1` }).host);
    expect([...(await os.workingFolders([7, 8, 9]))]).toEqual([[7, '/Users/me/café a\\xe9\tb']]);
  });

  test('a process whose arguments can no longer be read keeps them', async () => {
    const line = (args) => `echo '  501     1   501  2048  0:03.20 S    ??  Sat Dec  5 01:17:05 2026     ${args}'`;
    const { box, host } = macWith({ ps: line('node hub.js') });
    const table = new ProcessTable(host);
    await table.refresh();
    box.write('mac/usr/bin/ps', `#!/bin/sh\n${line('(node)')}`, 0o755);
    expect([await table.refresh(), table.get(501).argv]).toEqual([false, ['node', 'hub.js']]);
  });

  test.each([
    ['npm exec hub', ' TOKEN=secret HOME=/Users/me', ['npm', 'exec', 'hub']],
    ['claude', '   TOKEN=secret', ['claude']],
    ['docker', ' run -e A=b hub', ['docker', 'run', '-e', 'A=b', 'hub']],
  ])('the first argument "%s", shown with "%s" after it', async (first, rest, argv) => {
    const row = `  501     1   501  2048  0:03.20 S    ??  Sat Dec  5 01:17:05 2026     ${first}${rest}`;
    const { host } = macWith({ ps: `case "$*" in *comm=) echo '  501 ${first}' ;; *) echo '${row}' ;; esac` });
    expect((await rowsOf(host, [501]))[0].argv).toEqual(argv);
  });
});
