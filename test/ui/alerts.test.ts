import { expect, test } from 'vitest';
import { Alerts } from '../../src/ui/terminal/alerts.js';
import { finding, server, snapshot } from '../support/snapshots.js';

const hub = (fields, ...findings) => snapshot({ servers: [server('hub', fields)], findings });
const GONE = finding('hub', 'disconnected');

/** Says what each later snapshot sets off. */
function watch(first) {
  let [now, written] = [0, ''];
  const alerts = new Alerts(
    first,
    () => now,
    (text) => (written += text),
  );
  return (next, after = 1000) => {
    [now, written] = [now + after, ''];
    alerts.update(next);
    const signs = { bell: '\x07', title: 'mcptether:', restored: '\x1b[23;2t' };
    return Object.keys(signs)
      .filter((name) => written.includes(signs[name]))
      .join(' ');
  };
}

test('an error at the start, a reworded one and a warning set off nothing', () => {
  const see = watch(hub({}, GONE));
  expect(see(hub({}, { ...GONE, message: 'Gone for 2m.' }, finding('hub', 'orphan')))).toBe('');
});

test('what the first check uncovers was there at the start, but a death during it is new', () => {
  const checking = { probe: { state: 'running', stderr: [] } };
  const stripped = finding('hub', 'tool-not-whitelisted');
  expect(watch(hub(checking))(hub({}, stripped))).toBe('');
  expect(watch(hub({ state: 'unknown' }))(hub({ state: 'gone' }, GONE))).toBe('');
  expect(watch(hub(checking))(hub(checking, GONE))).toBe('bell title');
  const see = watch(hub(checking));
  expect([see(hub({})), see(hub(checking)), see(hub({}, stripped))]).toEqual(['', '', 'bell title']);
});

test('an error that comes and goes rings once a minute, and the title follows it', () => {
  const see = watch(hub({}));
  const signs = [
    see(hub({}, GONE)),
    see(hub({}, GONE)),
    see(hub({})),
    see(hub({}, GONE)),
    see(hub({})),
    see(hub({}, GONE), 60_000),
  ];
  expect(signs).toEqual(['bell title', '', 'restored', 'title', 'restored', 'bell title']);
});
