import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pairStarts } from '../../src/monitor/agents/pair-starts.js';
import { programName } from '../../src/monitor/agents/programs.js';

test('starts that are closer together than the clock ticks still get their own processes', () => {
  const servers = fc.array(fc.record({ gap: fc.integer({ min: 1, max: 300 }), isClosed: fc.boolean() }), {
    maxLength: 12,
  });
  const property = fc.property(servers, fc.constantFrom(10, 1000), (list, tick) => {
    let now = 1_000_000;
    const starts = list.map(({ gap, isClosed }, at) => {
      now += gap;
      return { name: `s${at}`, spawnedAt: now, settledAt: now + 200, isClosed };
    });
    const open = starts.filter(({ isClosed }) => !isClosed);
    const rows = open.map(({ spawnedAt }, pid) => ({
      pid,
      argv: [],
      startedAt: Math.floor(spawnedAt / tick) * tick,
      startStepMs: tick,
    }));
    const laterCommand = { pid: 99, argv: [], startedAt: now + 5000, startStepMs: tick };
    const paired = pairStarts(starts.toReversed(), [laterCommand, ...rows.toReversed()]);
    expect([...paired]).toEqual(open.map(({ name }, at) => [name, rows[at]]));
  });
  fc.assert(property, { seed: 13 });
});

test.each([
  ['python3 -u /srv/triage.py --queue a.js', 'triage.py'],
  ['python3.12 -m fleet.worker config.py', 'fleet.worker'],
  ['node --import tsx --require /x/preflight.cjs src/main.ts', 'main.ts'],
  ['/venv/bin/python /venv/bin/celery worker', 'celery'],
  ['node -e connect(secret)', 'node'],
  ['/opt/bin/goose session', 'goose'],
])('the program of `%s` is called %s', (line, name) => {
  expect(programName({ argv: line.split(' '), name: 'x' })).toBe(name);
});
