import { expect, test } from 'vitest';
import { logEntries } from '../../src/ui/state/log-entries.js';
import { event, NOW, server, snapshot } from '../support/snapshots.js';
import { drive } from './open.js';

const at = (seconds, kind, message, fields = {}) =>
  event(fields.server ?? 'hub', message, {
    at: new Date(NOW - 3_600_000 + seconds * 1000).toISOString(),
    kind,
    severity: 'error',
    ...fields,
  });
const gone = (seconds, agent, fields) => at(seconds, 'gone', `gone, ${agent} still running`, fields);
const refused = (seconds) => at(seconds, 'transport-error', `refused after ${seconds} ms`);
const back = (seconds) => at(seconds, 'restarted', 'back', { severity: 'info' });

test.each([
  ['three agents lose one server', [gone(0, 'api:1'), gone(1, 'web:main'), gone(2, 'cli')], [['gone', 3]]],
  [
    'a log and the process table tell of one death',
    [at(0, 'closed', 'closed', { severity: 'warning' }), gone(1, 'api')],
    [['gone', 1]],
  ],
  ['two agents notice a remote outage minutes apart', [refused(0), refused(120)], [['transport-error', 2]]],
  [
    'one agent is back before another has noticed',
    [refused(0), back(1), refused(2)],
    [
      ['transport-error', 2],
      ['restarted', 1],
    ],
  ],
  [
    'it recovers and fails again',
    [refused(0), back(5), refused(60)],
    [
      ['transport-error', 1],
      ['restarted', 1],
      ['transport-error', 1],
    ],
  ],
  [
    'two servers die',
    [gone(0, 'api'), gone(0, 'api', { server: 'other' })],
    [
      ['gone', 1],
      ['gone', 1],
    ],
  ],
  [
    'two different errors come together',
    [refused(0), at(1, 'transport-error', 'bad certificate')],
    [
      ['transport-error', 1],
      ['transport-error', 1],
    ],
  ],
])('the rows when %s', (_, events, rows) => {
  expect(logEntries(events, false).map(({ event: { kind }, agents }) => [kind, agents])).toEqual(rows);
});

test('routine lines are off until v asks for them, and an outage is one row', async () => {
  const events = [gone(0, 'api'), gone(1, 'web'), at(2, 'listed', 'lists 3 tools', { severity: 'info' })];
  const view = await drive(snapshot({ servers: [server('hub')], events }));
  expect(view.text().match(/gone, |lists 3|2 agents: |v \w+ 1 routine/g)).toEqual([
    '2 agents: ',
    'gone, ',
    'v shows 1 routine',
  ]);
  await view.press('v');
  expect(view.text()).toMatch(/lists 3 tools[^]*2 agents: gone[^]*v hides 1 routine/);
});

test('a long entry wraps, is marked where it is cut, and shows whole in the zoomed log', async () => {
  const events = [at(0, 'exited', `${'word '.repeat(40)}END`)];
  const view = await drive(snapshot({ servers: [server('hub')], events }), { columns: 80, rows: 24 });
  expect(view.text()).toMatch(/word +…│/);
  expect(view.text()).not.toContain('END');
  await view.press('4', 'z');
  expect(view.text()).toContain('END');
});
