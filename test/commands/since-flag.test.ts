import { expect, test } from 'vitest';
import { parseSince } from '../../src/commands/flags/since.js';

const local = (text) => new Date(text).getTime();
const NOW = local('2026-01-20T09:00');

test.each([
  ['90s', NOW - 90_000],
  ['1h30m', NOW - 5_400_000],
  ['1.5d', NOW - 129_600_000],
  ['99999999w', 0],
  ['8:15', local('2026-01-20T08:15')],
  ['22:00', local('2026-01-19T22:00')],
  ['2026-01-18', local('2026-01-18T00:00')],
  ['2026-01-18 22:10', local('2026-01-18T22:10')],
  ['2026-01-18T22:10:05.120Z', Date.UTC(2026, 0, 18, 22, 10, 5, 120)],
])('--since %s', (text, at) => {
  expect(parseSince(text).startAt(NOW)).toBe(at);
});

test.each(['', '12', 'h', '-1h', '1x', '500ms', '1M', '25:00', '2026-02-30', '2026-13-01', 'yesterday'])(
  '--since "%s" is refused with examples',
  (text) => expect(() => parseSince(text)).toThrow(/such as 30m, 12h or 7d/),
);
