// A virtual machine's clock is set forward when the computer wakes, while its time since boot has stood still.
import { expect, test } from 'vitest';
import { correctStartTimes } from '../../src/os/linux/clock-steps.js';
import { startAgent } from '../support/agent.js';
import { kill, scratch } from '../support/scratch.js';
import { direct, register, watching, wrapped } from '../support/set-up.js';

const HOUR = 3_600_000;

test.each([
  ['the clock was never set', [1000, 2000, 9000], [1010, 2500, HOUR], [1000, 2000, 9000]],
  ['it was set back', [1000, 2000], [HOUR + 1010, HOUR + 2010], [1000, 2000]],
  ['it was set forward', [HOUR + 1000, HOUR + 2000], [1000, 2000], [1000, 2000]],
  ['an older process was seen late', [HOUR + 1000, HOUR + 2000], [2 * HOUR, 2000], [1000, 2000]],
  ['a process started afterwards', [HOUR + 1000, HOUR + 9000], [1000, HOUR + 9010], [1000, HOUR + 9000]],
  ['it was set forward twice', [2 * HOUR + 1000, 2 * HOUR + 5000], [1000, HOUR + 5000], [1000, HOUR + 5000]],
])('start times when %s', (_, fromUptime, firstSeen, expected) => {
  const rows = fromUptime.map((startedAt, pid) => ({ pid, startedAt }));
  expect(correctStartTimes(rows, new Map(firstSeen.entries())).map(({ startedAt }) => startedAt)).toEqual(expected);
});

test.runIf(process.platform === 'linux')("after the clock was set forward, an agent's logs still count", async () => {
  const box = scratch();
  const entries = { alive: direct('alive'), dead: direct('dead'), hub: wrapped('hub') };
  register(box, { user: entries });
  const agent = startAgent(box);
  await agent.connect('alive', entries.alive);
  await agent.connect('hub', entries.hub);
  await agent.request('hub', 'tools/list');
  await kill(await agent.connect('dead', entries.dead));
  const live = await watching(box, { host: { ...box.host, now: () => Date.now() + HOUR } });
  await expect.poll(live.troubles).toEqual(['error disconnected dead']);
  expect(live.server('alive').connections).toMatchObject([{ state: 'ok', evidence: expect.stringContaining('log') }]);
});
