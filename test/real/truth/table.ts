// One column of the truth table: every row against one agent, judged by `check` before and after the agent's calls.
// `ROWS=PATTERN` runs only the rows whose names match.
import { expect, vi } from 'vitest';
import { scratch } from '../../support/scratch.js';
import { check } from '../../support/set-up.js';
import { FAULTS, LIMIT_MS, ODDITIES } from './catalogue.js';
import { mistakeIn, truthOf, verdictOf } from './compare.js';
import { startSession } from './session.js';

const CHOSEN = new RegExp(process.env.ROWS ?? '');
const HEALTHY = new Set(Object.values(ODDITIES));
/** Long enough to see that a server is slower than its client allows. */
const TIMEOUT = ['--timeout', String((2 * LIMIT_MS) / 1000)];

export async function holdAgainst(agent) {
  const box = scratch();
  const rows = Object.entries({ ...FAULTS, ...ODDITIES }).filter(
    ([name, { only }]) => (name === 'plain' || CHOSEN.test(name)) && (only?.includes(agent.client) ?? true),
  );
  const { places, callEach } = await startSession(box, agent, rows);

  // Some clients begin a turn while servers are still starting.
  const needed = places.filter(({ row, entry }) => !entry.url && (row.strike || HEALTHY.has(row)));
  const awaited = agent.client === 'copilot-cli' ? [] : needed;
  await vi.waitFor(
    async () => {
      const round = await callEach();
      expect(awaited.map(({ name }) => name).filter((name) => !round.get(name).answered)).toEqual([]);
    },
    { timeout: 120_000, interval: 1000 },
  );
  for (const place of places) await place.row.strike?.(place);

  const beforeCalls = await check(box, TIMEOUT);
  const first = await callEach();
  const afterCalls = await check(box, TIMEOUT);
  const second = await callEach();
  const third = await callEach();

  const judge = (when, snapshot, tries, place) => {
    const expectations = { healthy: HEALTHY.has(place.row), mustKnow: place.wrapped || agent.client === 'claude-code' };
    const mistake = mistakeIn(verdictOf(snapshot, agent.client, place), truthOf(place, tries), expectations);
    return mistake ? `${place.name}, ${when} the agent's call: ${mistake}` : [];
  };
  const mistakes = places.flatMap((place) =>
    [
      place.row.traceless ? [] : judge('before', beforeCalls, [first, second], place),
      judge('after', afterCalls, [second, third], place),
    ].flat(),
  );
  expect(mistakes.join('\n')).toBe('');
}
