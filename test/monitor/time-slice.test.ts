import { expect, onTestFinished, test } from 'vitest';
import { Monitor } from '../../src/monitor/monitor.js';
import { mapInSlices } from '../../src/monitor/time-slice.js';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { direct, monitorOptions, register } from '../support/set-up.js';

test('the event loop turns between slow items', async () => {
  let turned = false;
  setImmediate(() => (turned = true));
  const seen = await mapInSlices([1, 2], () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    return turned;
  });
  expect(seen).toEqual([false, true]);
});

test("the event loop turns while a flood in an agent's log is read", async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  const agent = startAgent(box);
  await agent.connect('hub', direct('hub'));
  for (let line = 0; line < 1200; line += 1) agent.log('hub', 'Connection error: write EPIPE');
  const monitor = new Monitor(monitorOptions(box, { probing: 'never' }));
  onTestFinished(() => monitor.close());
  let turns = 0;
  const seen = new Set();
  monitor.onEvent(({ kind }) => {
    if (kind !== 'transport-error') return;
    seen.add(turns);
    setImmediate(() => (turns += 1));
  });
  await monitor.poll();
  expect(seen.size).toBeGreaterThan(1);
});
