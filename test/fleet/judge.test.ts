import { expect, test } from 'vitest';
import { judgeFleet } from '../../src/model/fleet/fleet.js';
import { ageOf } from '../../src/model/fleet/freshness.js';
import { combined } from '../../src/model/fleet/totals.js';
import { statusLine } from '../../src/reports/status-line.js';
import { NOW, server } from '../support/snapshots.js';
import { broken, healthy, KEPT, minutesBefore } from './hosts.js';

const aged = (minutes) => ({ takenAt: minutesBefore(NOW, minutes) });
const judge = (files, maxAgeMs) =>
  judgeFleet(
    Object.entries(files).map(([file, snapshot]) => ({ file, snapshot })),
    NOW,
    maxAgeMs,
  );
const standing = (fleet) => fleet.map((host) => host.map(({ file, state, mark }) => `${file} ${state} ${mark}`));
const STALE = { stale: { since: minutesBefore(NOW, 1), reason: 'A poll has stalled.' } };

test.each([
  ['saved a year ago', aged(525_600), undefined, 'saved pass'],
  ['saved by a clock that is ahead', aged(-90), undefined, 'saved pass'],
  ['saved while the monitor was failing', STALE, undefined, 'saved unknown'],
  ['kept, and two minutes old', { ...KEPT, ...aged(2) }, undefined, 'current pass'],
  ['kept, and older', { ...KEPT, ...aged(2.1) }, undefined, 'out-of-date error'],
  ['kept at a longer interval', { watch: { intervalSeconds: 300 }, ...aged(10) }, undefined, 'current pass'],
  ['kept by a clock that is a little ahead', { ...KEPT, ...aged(-0.5) }, undefined, 'current pass'],
  ['kept by a clock that is far ahead', { ...KEPT, ...aged(-90) }, undefined, 'out-of-date error'],
  ['kept by a monitor that is failing', { ...KEPT, ...STALE }, undefined, 'out-of-date error'],
  [
    'left by a watch that has just ended',
    { watch: { intervalSeconds: 10, ended: true } },
    3600_000,
    'out-of-date error',
  ],
  ['kept, and within --max-age', { ...KEPT, ...aged(9) }, 600_000, 'current pass'],
  ['saved, and past --max-age', aged(11), 600_000, 'out-of-date error'],
  ['saved in the future, with --max-age', aged(-90), 600_000, 'out-of-date error'],
])('a healthy snapshot that is %s', (_, fields, maxAgeMs, expected) => {
  expect(standing(judge({ a: healthy('web', fields) }, maxAgeMs))).toEqual([[`a ${expected}`]]);
});

test('an age in the future is called that', () => {
  expect([5, 0, -0.5, -150].map((minutes) => ageOf(healthy('web', aged(minutes)), NOW))).toEqual([
    '5m ago',
    'just now',
    'just now',
    '2h ahead',
  ]);
});

test('hosts come worst first, then in natural order, each with all its files', () => {
  const other = { projects: ['/home/dev/code/shop'] };
  const fleet = judge({ a: healthy('web-10'), b: healthy('web-2'), c: healthy('web-9', other), d: broken('web-9') });
  expect(standing(fleet)).toEqual([['d saved error', 'c saved pass'], ['b saved pass'], ['a saved pass']]);
});

test.each([
  ['the same place', broken('web', aged(9)), healthy('web'), true],
  ['a watch that was killed, and its successor', broken('web', { ...KEPT, ...aged(9) }), healthy('web', KEPT), true],
  ['another host', broken('web', aged(9)), healthy('db'), false],
  ['no host', broken(undefined, aged(9)), healthy(undefined), false],
  ['another user', broken('web', aged(9)), healthy('web', { home: '/home' }), false],
  ['another project', broken('web', aged(9)), healthy('web', { projects: ['/srv'] }), false],
  ['another client', broken('web', aged(9)), healthy('web', { files: [] }), false],
  ['fewer servers', broken('web', aged(9)), healthy('web', { servers: [server('notes')] }), false],
  ['the same time', broken('web'), healthy('web'), false],
  ['a time in the future', broken('web'), healthy('web', aged(-90)), false],
  ['two that are kept current', broken('web', { ...KEPT, ...aged(1) }), healthy('web', KEPT), false],
  ['a watch that was killed, and one saved by hand', healthy('web', { ...KEPT, ...aged(9) }), healthy('web'), false],
])('an older and a newer snapshot, with %s', (_, older, newer, isReplaced) => {
  const fleet = judge({ older, newer });
  expect(fleet.flat().find(({ file }) => file === 'older').replacedBy).toBe(isReplaced ? 'newer' : undefined);
  expect(combined(fleet).findings.length).toBe(isReplaced ? 0 : 1);
});

test('the status line counts no server of a host that is out of date, with or without an agent', () => {
  const unused = { servers: [server('hub'), server('notes', { state: 'idle', instances: [] })], ...KEPT, ...aged(9) };
  const fleet = judge({ a: healthy('web', unused), b: healthy('db') });
  expect(statusLine(combined(fleet), false)).toBe('mcp 2/4 ✖ web out of date');
  expect(statusLine(fleet[0][0].snapshot, false)).toBe('mcp 0/2 ✖ a out of date');
});
