import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseStat } from '../../src/os/linux/proc.js';
import { parsePs } from '../../src/os/macos/ps.js';
import { serviceInCgroup } from '../../src/os/linux/cgroup.js';
import { endProcesses } from '../../src/os/end-processes.js';
import { ProcessTable } from '../../src/os/process-table.js';
import { standInState } from '../support/macos/stand-ins.js';
import { isRunning, scratch } from '../support/scratch.js';

async function tableOf(host) {
  const table = new ProcessTable(host);
  await table.refresh();
  return table;
}

test.runIf(process.platform === 'linux')('/proc and ps agree on a real tree, whatever its names', async () => {
  const box = scratch();
  copyFileSync('/bin/sh', box.path('a) R (b'));
  const top = box.start(box.path('a) R (b'), ['-c', 'sleep 60 & echo $!; wait', 'two words', 'ünï']);
  const stopped = Number((await once(top.stdout, 'data'))[0]);
  await expect.poll(async () => (await tableOf(box.host)).get(stopped)?.name).toBe('sleep');
  process.kill(stopped, 'SIGSTOP');
  await expect.poll(async () => (await tableOf(box.host)).get(stopped).stopped).toBe(true);
  standInState(box);
  const [proc, ps] = await Promise.all([tableOf(box.host), tableOf({ ...box.host, platform: 'darwin' })]);
  const facts = (table) =>
    table
      .tree(table.get(top.pid))
      .map(({ row, depth }) => [depth, row.pid, row.parentPid, row.argv.join(' '), row.stopped, row.hasTerminal]);
  expect(facts(proc)).toHaveLength(2);
  expect(facts(ps)).toEqual(facts(proc));
  expect(proc.get(top.pid).name).toBe('a) R (b');
  expect(ps.get(top.pid).argv[0]).toBe(box.path('a) R (b'));
  // `ps` rounds the start down to the second.
  expect(Math.abs(proc.get(top.pid).startedAt - ps.get(top.pid).startedAt)).toBeLessThan(2500);
});

test('a pid whose start time differs is another process, and is never signalled', async () => {
  const box = scratch();
  const { pid } = box.start('sleep', ['60']);
  const row = (await tableOf(box.host)).get(pid);
  expect(await endProcesses(box.host, [{ ...row, startKey: '1' }])).toEqual([]);
  expect(isRunning(pid)).toBe(true);
  expect(await endProcesses(box.host, [row])).toEqual([]);
  expect(isRunning(pid)).toBe(false);
});

test('any name survives a stat line, and no text breaks either parser', () => {
  const statOf = (name) => `42 (${name}) S 7 42 42 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 1234 0 0`;
  const names = fc.string({ unit: fc.constantFrom('(', ')', ' ', 'Z', '1', '\n') });
  fc.assert(
    fc.property(names, fc.string(), fc.nat(80), (name, junk, cut) => {
      expect(parseStat(statOf(name))).toMatchObject({
        pid: 42,
        parentPid: 7,
        name,
        startKey: '1234',
        group: 42,
      });
      const line = '  42     7    42  1024  75:03.20 Ss   ??   Fri Dec  4 05:09:13 2026     /bin/sh -c x';
      const mangled = (text) => text.slice(0, cut) + junk + text.slice(cut + 1);
      const rows = parsePs(`${mangled(line)}\n${line}`);
      const stat = parseStat(mangled(statOf('sh')));
      if (stat) expect([stat.pid, stat.parentPid, Number(stat.startKey)].every(Number.isFinite)).toBe(true);
      expect(rows).toContainEqual(
        expect.objectContaining({ pid: 42, command: '/bin/sh -c x', startedAt: Date.UTC(2026, 11, 4, 5, 9, 13) }),
      );
      for (const { pid, parentPid, startedAt } of rows)
        expect([pid, parentPid, startedAt].every(Number.isFinite)).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});

const ID = 'ab12'.repeat(16);
test.each([
  ['0::/system.slice/hub.service', '0::/user.slice/session-3.scope', 'systemctl restart hub.service'],
  [
    '0::/user.slice/user-1000.slice/user@1000.service/app.slice/hub.service',
    '0::/',
    'systemctl --user restart hub.service',
  ],
  [`0::/system.slice/docker-${ID}.scope`, '0::/', 'docker restart ab12ab12ab12'],
  [`0::/machine.slice/libpod-${ID}.scope`, '0::/', 'podman restart ab12ab12ab12'],
  [`0::/docker/${ID}`, `0::/docker/${ID}`, undefined],
  ['0::/system.slice/ci.service', '0::/system.slice/ci.service', undefined],
  ['0::/user.slice/user@1000.service/app.slice/term.scope', '0::/', undefined],
])('a listener in %s, seen from %s', (cgroup, ours, restart) => {
  expect(serviceInCgroup(`${cgroup}\n`, ours)?.restart.join(' ')).toBe(restart);
});

test.runIf(process.platform === 'linux').each([
  ['keep their order when the clock only wavers', -40, 0],
  // Back, because the kernel's clock stays as it is, and a start that is later than that is corrected.
  ['follow a clock that is set', -3_600_000, -1],
])('start times from two refreshes %s', async (_, step, hours) => {
  const box = scratch();
  let ahead = 0;
  const table = new ProcessTable({ ...box.host, now: () => Date.now() + ahead });
  async function bootTimeByNewProcess() {
    const { pid } = box.start('sleep', ['600']);
    await table.refresh();
    return table.get(pid).startedAt - Number(table.get(pid).startKey) * 10;
  }
  const first = await bootTimeByNewProcess();
  ahead = step;
  const moved = (await bootTimeByNewProcess()) - first;
  expect(Math.abs(moved - hours * 3_600_000)).toBeLessThanOrEqual(Math.abs(hours) * 10_000);
});
