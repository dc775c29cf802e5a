// One column of the truth table: every row against one agent, judged by `check` before and after the agent's calls.
// `ROWS=PATTERN` runs only the rows whose names match. `TRUTH_KEEP=FOLDER` saves the snapshots and the home there.
import { cpSync, lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { ROOT, scratch } from '../../support/scratch.js';
import { check } from '../../support/set-up.js';
import { FAULTS, LIMIT_MS, ODDITIES } from './catalogue.js';
import { mistakeIn, truthOf, verdictOf } from './compare.js';
import { startSession } from './session.js';

const CHOSEN = new RegExp(process.env.ROWS ?? '');
const isHealthy = (row, { client }) => Object.values(ODDITIES).includes(row) && !row.faultFor?.includes(client);
/** Long enough to see that a server is slower than its client allows. */
const TIMEOUT = ['--timeout', String((2 * LIMIT_MS) / 1000)];
/** Clients write their logs about once a second, and nothing tells when they have. */
const LOG_DELAY_MS = 2000;
const MANUAL = readFileSync(join(ROOT, 'docs/reference/connections.md'), 'utf8');

function countsOf(title, places, verdicts, mistakes) {
  const inState = (state) => verdicts.filter(({ connection }) => connection?.state === state).length;
  const states = ['ok', 'broken', 'unverified'].map((state) => `${inState(state)} ${state}`).join(', ');
  return `${title}: ${places.length} servers, ${verdicts.length} verdicts (${states}), ${mistakes.length} wrong`;
}

function keep(box, folder, files) {
  rmSync(folder, { recursive: true, force: true });
  const isCopyable = (path) => !lstatSync(path).isSocket();
  cpSync(box.home, join(folder, 'home'), { recursive: true, filter: isCopyable });
  for (const [name, value] of Object.entries(files)) writeFileSync(join(folder, `${name}.json`), JSON.stringify(value));
}

/** One session with these rows: each verdict, with the truth that it is held against. */
async function trySession(agent, rows, title) {
  const box = scratch();
  const { places, callEach } = await startSession(box, agent, rows);

  // Some clients begin a turn while servers are still starting.
  const needed = places.filter(({ row, entry }) => !entry.url && (row.strike || isHealthy(row, agent)));
  const awaited = agent.waitsForAll ? [] : needed;
  await vi.waitFor(
    async () => {
      const round = await callEach();
      expect(awaited.map(({ name }) => name).filter((name) => !round.get(name).answered)).toEqual([]);
    },
    { timeout: 120_000, interval: 1000 },
  );
  const seen = places.filter(({ row, wrapped }) => row.seenBefore && !wrapped);
  if (seen.length > 0) await check(box, [...TIMEOUT, ...seen.flatMap(({ name }) => ['--server', name])]);
  const dialled = places.filter(({ row }) => row.afterRedials);
  await vi.waitUntil(() => dialled.every(({ name }) => agent.hasGivenUp?.(box, name) ?? true), { timeout: 60_000 });
  for (const place of places) await place.row.strike?.(place);

  const look = () => delay(LOG_DELAY_MS).then(() => check(box, TIMEOUT));
  const beforeCalls = await look();
  const first = await callEach();
  const afterCalls = await look();
  const second = await callEach();
  const third = await callEach();

  const verdicts = places.flatMap((place) => {
    const trial = (when, snapshot, tries) => ({
      ...verdictOf(snapshot, agent.client, place),
      when,
      place,
      truth: truthOf(place, tries),
    });
    const after = trial('after', afterCalls, [second, third]);
    return place.row.traceless ? [after] : [trial('before', beforeCalls, [first, second]), after];
  });
  if (process.env.TRUTH_KEEP)
    keep(box, join(process.env.TRUTH_KEEP, title.replaceAll(' ', '')), {
      before: beforeCalls,
      after: afterCalls,
    });
  for (const { code, findings } of [beforeCalls, afterCalls])
    expect(code).toBe(findings.some(({ severity }) => severity === 'error') ? 1 : 0);
  return { places, verdicts };
}

export async function holdAgainst(agent) {
  const rows = Object.entries({ ...FAULTS, ...ODDITIES }).filter(
    ([name, { only }]) =>
      (name === 'plain' || CHOSEN.test(name)) && (only?.includes(agent.client) ?? true) && name !== agent.leavesOut,
  );
  // Rows that would hold the rest up get a session of their own, beside the other.
  const slow = rows.filter(([name, row]) => agent.apart?.(name, row));
  const sessions = await Promise.all([
    trySession(
      agent,
      rows.filter((row) => !slow.includes(row)),
      agent.title,
    ),
    ...(slow.length > 0 ? [trySession(agent, slow, `${agent.title}-slow`)] : []),
  ]);
  const [places, verdicts] = ['places', 'verdicts'].map((key) => sessions.flatMap((session) => session[key]));
  const mistakes = verdicts.flatMap(({ when, place, truth, ...verdict }) => {
    // A wrapper restarts a hung server in its own time. Calls to the new process say nothing of a verdict on the old one.
    const isUnresponsive = verdict.errors.every((rule) => rule === 'unresponsive' || rule === 'calls-failing');
    const wasReplaced = place.wrapped && place.row.strike && truth.works && !verdict.pids.includes(truth.pid);
    if (wasReplaced && verdict.connection?.state === 'broken' && isUnresponsive) return [];
    const mustKnow = place.wrapped || agent.client === 'claude-code';
    const mistake = mistakeIn(verdict, truth, { healthy: isHealthy(place.row, agent), mustKnow, manual: MANUAL });
    return mistake ? `${place.name}, ${when} the agent's call: ${mistake}` : [];
  });
  console.log(countsOf(agent.title, places, verdicts, mistakes));
  // A known miss still counts as wrong above, and the manual names it.
  expect(mistakes.filter((mistake) => !agent.knownMisses?.test(mistake)).join('\n')).toBe('');
}
