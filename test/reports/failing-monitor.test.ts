import { once } from 'node:events';
import { cpSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Collectors } from '../../src/monitor/collectors.js';
import { startAgent } from '../support/agent.js';
import { CLI, scratch } from '../support/scratch.js';
import { direct, register, watching, wrapped } from '../support/set-up.js';

/** `watch --metrics` from a copy of the build, which the test can take away as an upgrade would. */
async function watchFromCopy(box) {
  const dist = box.path('~/copy/dist');
  cpSync(dirname(CLI), dist, { recursive: true });
  box.write('~/copy/package.json', { type: 'module' });
  const child = box.start(process.execPath, [`${dist}/cli.js`, 'watch', '--metrics', '0']);
  const notices = [];
  createInterface({ input: child.stdout }).on('line', (line) => notices.push(JSON.parse(line)));
  const [url] = String((await once(child.stderr, 'data'))[0]).match(/http:\/\/127\.0\.0\.1:\d+/);
  return {
    notices,
    health: async () => (await fetch(`${url}/healthz`)).status,
    metrics: async () => (await fetch(`${url}/metrics`)).text(),
    takeAway: () => renameSync(dist, `${dist}-old`),
    putBack: () => renameSync(`${dist}-old`, dist),
  };
}

test('a monitor whose files are replaced under it fails /healthz and its metrics, and recovers when they are back', async () => {
  const box = scratch();
  register(box, { user: { hub: wrapped('hub') } });
  await startAgent(box).connect('hub', wrapped('hub'));
  const { health, metrics, notices, takeAway, putBack } = await watchFromCopy(box);
  await expect.poll(metrics).toMatch(/tools_offered\{.*\} 3/);

  takeAway();
  box.write('tools.txt', 'search\n');
  box.write('.mcptether.json', { servers: { hub: { whitelist: 'tools.txt' } } });
  await expect.poll(health).toBe(503);
  expect(await metrics()).toContain('mcptether_monitor_failing 1');
  expect(await metrics()).not.toMatch(/state="ok"\} 1|^mcptether_instances_up/m);

  putBack();
  await expect.poll(health).toBe(200);
  await expect.poll(metrics).toMatch(/tools_stripped\{.*\} 2[^]*mcptether_monitor_failing 0/);
  expect(notices.map(({ kind }) => kind).filter((kind) => kind?.startsWith('fault'))).toEqual(['fault', 'fault-ended']);
});

test('so does one that polls, but cannot probe', async () => {
  const box = scratch();
  const { health, takeAway } = await watchFromCopy(box);
  takeAway();
  register(box, { user: { hub: direct('hub') } });
  await expect.poll(health).toBe(503);
});

test('a poll that stalls marks the snapshot as stale until it ends', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  const { monitor, server, lists } = await watching(box);
  await lists('hub', 3);
  let release;
  const held = new Promise((resolve) => (release = resolve));
  vi.useFakeTimers({ toFake: ['setTimeout'], shouldAdvanceTime: true });
  const collect = vi.spyOn(Collectors.prototype, 'collect').mockReturnValue(held);
  onTestFinished(() => {
    release(false);
    collect.mockRestore();
    vi.useRealTimers();
  });
  void monitor.poll();
  await expect.poll(() => collect.mock.calls.length).toBe(1);
  vi.advanceTimersByTime(15_000);
  expect([monitor.snapshot().stale.reason, server('hub').state]).toEqual([
    'A poll has stalled for over 15 s.',
    'unknown',
  ]);
  collect.mockRestore();
  release(false);
  await monitor.poll();
  expect([monitor.snapshot().stale, server('hub').state]).toEqual([undefined, 'idle']);
});
