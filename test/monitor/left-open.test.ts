// A monitor stays open for weeks, so it has to forget the projects, sessions and records that have gone.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CALL_STORE } from '../../src/files/call-store.js';
import { RecordWriter } from '../../src/files/records/writer.js';
import { ExpiringMap } from '../../src/model/expiring-map.js';
import { DAY_MS } from '../../src/model/time.js';
import { DuplicateFilter } from '../../src/monitor/history/duplicates.js';
import { WrapperUsageReader } from '../../src/monitor/usage/wrapper-usage.js';
import { record } from '../history/support.js';
import { scratch } from '../support/scratch.js';

function useFakeClock() {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
}

test('an entry of a cache lasts for a day after its last use, and is then dropped', () => {
  useFakeClock();
  const cache = new ExpiringMap();
  vi.advanceTimersByTime(DAY_MS - 1);
  for (const key of ['used', 'left for a day', 'left', 'deleted']) cache.set(key, 1);
  vi.advanceTimersByTime(1);
  expect(cache.get('used')).toBe(1);
  cache.delete('deleted');
  vi.advanceTimersByTime(DAY_MS - 1);
  expect([cache.get('left for a day'), cache.get('deleted')]).toEqual([1, undefined]);
  vi.advanceTimersByTime(1);
  expect([cache.get('used'), cache.get('left')]).toEqual([1, undefined]);
});

test('a followed history forgets old records, but not that a probe is failing', () => {
  useFakeClock();
  const { isNew } = new DuplicateFilter();
  const probe = (at, kind) => record(at, kind, { wrapper: undefined, source: 'probe' });
  const crash = record(1, 'exited');
  expect([crash, crash, probe(2, 'probe-failed')].map(isNew)).toEqual([true, false, true]);
  for (let day = 1; day <= 3; day++) {
    vi.advanceTimersByTime(DAY_MS);
    expect(isNew(record(day * DAY_MS, 'exited'))).toBe(true);
  }
  expect([crash, probe(4 * DAY_MS, 'listed')].map(isNew)).toEqual([true, true]);
});

/** Three days of calls, with a reader that has seen them all. */
function followedCalls() {
  const box = scratch();
  const now = Date.now();
  const writer = new RecordWriter(box.host, CALL_STORE);
  const store = (daysAgo, cwd, tool, running = []) => {
    const ended = [{ tool, calls: 1, failures: 0, times: {} }];
    const origin = { server: 'hub', cwd, client: 'test', wrapper: `${process.pid}-${daysAgo}` };
    expect(writer.append('hub', now - daysAgo * DAY_MS, { ...origin, ended, running })).toBe(true);
  };
  store(2, '/job', 'build');
  store(2, '/api', 'search', ['stall']);
  store(1, '/api', 'fetch');
  store(0, '/api', 'store');
  const reader = new WrapperUsageReader(box.host, 0);
  const toolsSince = (since) => reader.read(since).map(({ cwd, samples }) => [cwd, ...samples.map(({ tool }) => tool)]);
  expect(toolsSince(0)).toEqual([
    ['/job', 'build'],
    ['/api', 'search', 'fetch', 'store', 'stall'],
  ]);
  return { box, now, reader, toolsSince };
}

test('calls from before the period are forgotten, with their project and the calls that never ended', () => {
  const { now, toolsSince } = followedCalls();
  expect(toolsSince(now - DAY_MS)).toEqual([['/api', 'fetch', 'store']]);
});

test('calls that the store has dropped are forgotten, so an open monitor counts what a new one does', () => {
  const { box, reader, toolsSince } = followedCalls();
  const folder = box.path('~/.local/state/mcptether/calls');
  rmSync(join(folder, readdirSync(folder).sort()[0]));
  expect(toolsSince(0)).toEqual([['/api', 'fetch', 'store']]);
  expect(reader.read(0)).toEqual(new WrapperUsageReader(box.host, 0).read(0));
});
