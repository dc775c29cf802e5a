import { expect, test } from 'vitest';
import { PastEvents } from '../../src/monitor/history/past-events.js';
import { missedBefore, recordVisit } from '../../src/reports/history/missed.js';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { direct, monitorOptions, register, watching } from '../support/set-up.js';
import { open } from '../ui/open.js';
import { record, store, wrappedFake } from './support.js';

const HOUR = 3600_000;
const crashed = (at, fields) => record(at, 'exited', { severity: 'warning', cause: 'killed', ...fields });
/** Messages that differ only in their numbers would count as repeats. */
const word = (index) => String(index).replace(/\d/g, (digit) => 'abcdefghij'[digit]);

function everything(past) {
  let events = [];
  for (let more = past.loadMore(); more; more = past.loadMore()) events = more;
  return events;
}

test('the log pane scrolls back through days of history, and the screen says what it missed', async () => {
  const box = scratch();
  const now = Date.now();
  register(box, { user: { hub: direct('hub') } });
  const old = Array.from({ length: 500 }, (_, at) =>
    crashed(now - (at + 1) * HOUR, { message: `number ${word(at)}.`, tool: 'search' }),
  );
  store(box.host, old);
  const { monitor } = await watching(box, { probing: 'never' });
  const missed = () => missedBefore(monitor.options, now);
  const screen = await open(monitor.snapshot(), { past: new PastEvents(monitor), missed, now: Date.now });
  await screen.sees(/Missed in the last 7 days: hub in \/srv\/api crashed 16\d times/);
  screen.stdin.write('4');
  await screen.sees(/during search: number a\./);
  await expect.poll(() => (screen.stdin.write('G'), screen.text())).toMatch(/\w{3} \d+ \d\d:\d\d .*number ejj\./);
});

test('the past has nothing that the live log has, until the live log drops it', async () => {
  const box = scratch();
  register(box, { user: { hub: wrappedFake('hub') } });
  const agent = startAgent(box);
  await agent.connect('hub', wrappedFake('hub'));
  await agent.request('hub', 'tools/call', { name: 'crash' });
  await agent.request('hub', 'tools/call', { name: 'whoami' });
  store(
    box.host,
    [0, 1, 2].map((at) => crashed(Date.now() - HOUR + at, { project: box.project })),
  );
  const { monitor, events, server } = await watching(box, { probing: 'never' });
  expect(events('exited')).toHaveLength(1);
  const past = new PastEvents(monitor);
  expect(everything(past)).toMatchObject([{ kind: 'exited', count: 3, serverId: server('hub').id }]);

  for (let index = 0; index < 500; index += 1) monitor.logWarning('noise', word(index));
  expect(everything(past).map(({ kind }) => kind)).toEqual(['exited', 'started', 'exited', 'restarted']);
});

test('what was missed begins when the last screen closed, unless that one showed less', async () => {
  const box = scratch();
  const now = Date.now();
  const options = (at, more) => monitorOptions(box, { host: { ...box.host, now: () => at }, ...more });
  store(box.host, [crashed(now - 5 * HOUR), crashed(now - HOUR, { server: 'db' })]);
  recordVisit(options(now - 3 * HOUR));
  recordVisit(options(now - 1000, { servers: ['hub'] }));
  expect((await missedBefore(options(now), now)).text).toMatch(
    /^Missed since .*\d\d:\d\d: db in \/srv\/api crashed once\. /,
  );
  expect(await missedBefore(options(now, { followAgents: false }), now)).toBeUndefined();
  recordVisit(options(now - 500));
  expect(await missedBefore(options(now), now)).toBeUndefined();
});
