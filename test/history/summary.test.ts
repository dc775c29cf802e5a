import { expect, test } from 'vitest';
import { DuplicateFilter } from '../../src/monitor/history/duplicates.js';
import { summariseHistory } from '../../src/monitor/history/summary.js';
import { record } from './support.js';

const bare = (at, kind, fields) =>
  record(at, kind, { wrapper: undefined, source: 'process', agentKey: '7@1', ...fields });
const second = { wrapper: '2-a', agentPid: 8 };

test.each([
  ['a crash and its restart', [record(10, 'exited'), record(13, 'restarted')], { crashes: 1, downMs: 3 }],
  [
    'a crash loop is one outage',
    [record(10, 'exited'), record(11, 'start-failed'), record(15, 'start-failed'), record(30, 'ended')],
    { crashes: 1, failedStarts: 2, downMs: 20 },
  ],
  ['a restart on request is no crash', [record(10, 'stopped'), record(12, 'restarted')], { downMs: 2 }],
  ['a hang is one', [record(10, 'stopped', { cause: 'hung' }), record(12, 'restarted')], { crashes: 1, downMs: 2 }],
  [
    'two agents at once count twice, and their time once',
    [record(10, 'exited'), record(12, 'exited', second), record(14, 'restarted'), record(16, 'restarted', second)],
    { crashes: 2, downMs: 6 },
  ],
  [
    'a log and the process table tell of one death',
    [bare(10, 'closed'), bare(10, 'gone'), bare(20, 'connected'), bare(30, 'gone'), bare(35, 'agent-ended')],
    { crashes: 2, downMs: 15 },
  ],
  [
    'a wrapper and its client tell of one failed start',
    [record(10, 'start-failed'), bare(11, 'connect-failed'), record(12, 'ended'), bare(20, 'connected')],
    { failedStarts: 1, downMs: 10 },
  ],
  ['an outage that began before the period', [record(9, 'restarted')], { downMs: 4 }],
  [
    'an agent that ended unseen was without tools for as long as it was seen',
    [bare(10, 'gone'), bare(40, 'connected', { server: 'other' })],
    { crashes: 1, downMs: 30, isLowerBound: true },
  ],
  [
    'a death that was found late',
    [bare(10, 'gone', { isFoundLate: true }), bare(12, 'connected')],
    { crashes: 1, downMs: 2, isLowerBound: true },
  ],
  ['an agent that still runs', [bare(10, 'gone', { agentPid: 1 })], { crashes: 1, downMs: 90, isStillDown: true }],
])('%s', (_, records, expected) => {
  const summaries = summariseHistory(records, { since: 5, now: 100, isRunning: ({ agentPid }) => agentPid === 1 });
  expect(
    summaries.map((one) => ({ ...one, crashes: one.crashes.length, failedStarts: one.failedStarts.length })),
  ).toEqual([
    {
      server: 'hub',
      project: '/srv/api',
      crashes: 0,
      failedStarts: 0,
      isLowerBound: false,
      isStillDown: false,
      ...expected,
    },
  ]);
});

test('sleeping for want of calls is no time without tools', () => {
  const records = [record(1, 'started'), record(10, 'asleep'), record(50, 'woke'), record(60, 'ended')];
  expect(summariseHistory(records, { since: 0, now: 100, isRunning: () => false })).toEqual([]);
});

test('two monitors that watch a restart loop see each death once between them', () => {
  const seen = [0, 1000, 2000].flatMap((at) => [
    bare(at, 'exited', { writer: 'a' }),
    bare(at + 200, 'exited', { writer: 'b' }),
  ]);
  const later = bare(60_000, 'exited', { writer: 'b' });
  expect([...seen, later].filter(new DuplicateFilter().isNew).map(({ at }) => at)).toEqual([0, 1000, 2000, 60_000]);
});

test('a probe is news only when its outcome changes', () => {
  const probes = ['listed', 'probe-failed', 'probe-failed', 'listed', 'listed'].map((kind, at) =>
    bare(at, kind, { source: 'probe' }),
  );
  expect(probes.filter(new DuplicateFilter().isNew).map(({ at }) => at)).toEqual([1, 3]);
});
