import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  parseJournal,
  parseRestartAnswer,
  parseSocketMessage,
  parseToolsAnswer,
} from '../../../src/supervisor/reader/records.js';

const STORED = readFileSync(join(import.meta.dirname, 'stored/4021-mxk3f9a0.jsonl'), 'utf8');
const [HEADER, ...ENTRIES] = STORED.trim()
  .split('\n')
  .map((line) => JSON.parse(line));
/** As release 0.1.0 sends it. */
const STATUS = {
  state: 'up',
  restarts: 2,
  restartsByCause: { crashed: 1, requested: 1 },
  failedStarts: 0,
  calls: { inFlight: 1, total: 9, failed: 1, latencyMs: 2.5, seconds: 0.4, buckets: [5, 7, 8, 9, 9, 9, 9] },
  noise: 1,
  dropped: 0,
  since: 1797060090230,
  serverPid: 4100,
  stderr: ['listening'],
};

const received = (message) => parseSocketMessage(JSON.stringify(message));
const statusWith = (changes) => received({ type: 'status', status: { ...STATUS, ...changes } }).status;

test('what release 0.1.0 writes is read whole', () => {
  expect(parseJournal(STORED)).toEqual({ header: HEADER, entries: ENTRIES });
  for (const message of [
    { type: 'hello', header: HEADER },
    { type: 'event', entry: ENTRIES[2] },
    { type: 'status', status: STATUS },
    { type: 'answer', ask: 1, answer: null },
  ]) {
    expect(received(message)).toEqual(message);
  }
});

test('an unknown field or cause is ignored, and an event of an unknown kind is skipped', () => {
  const lines = [
    { ...HEADER, url: 'x', wrapper: { ...HEADER.wrapper, lazy: true } },
    { ...ENTRIES[0], kind: 'slept' },
    { ...ENTRIES[2], cause: 'meteor', tool: 'search' },
  ];
  expect(parseJournal(lines.map((line) => JSON.stringify(line)).join('\n'))).toEqual({
    header: HEADER,
    entries: [{ ...ENTRIES[2], cause: undefined }],
  });
});

test('a status with an unknown state keeps its figures', () => {
  expect(statusWith({ state: 'asleep', wakes: 3 })).toEqual({ ...STATUS, state: undefined });
});

test.each([
  [{ restarts: -1 }, { restarts: 0 }],
  [{ noise: undefined }, { noise: 0 }],
  [{ serverPid: 'one' }, { serverPid: null }],
  [{ restartsByCause: { 'a\u001b[2J': 1, b: 'x' } }, { restartsByCause: { a: 1, b: 0 } }],
  [{ stderr: ['\u001b[31mred', 7] }, { stderr: ['red'] }],
  [{ stderr: undefined }, { stderr: [] }],
  [{ calls: { ...STATUS.calls, buckets: [1] } }, { calls: { ...STATUS.calls, buckets: [1, 0, 0, 0, 0, 0, 0] } }],
])('a bad or missing value in a status loses only itself (%#)', (changes, expected) => {
  expect(statusWith(changes)).toEqual({ ...STATUS, ...expected });
});

test.each(['{"type":"later"}', '[]', 'null', 'oops', ''])('the line %j is an unknown message', (line) => {
  expect(parseSocketMessage(line)).toEqual({ type: 'unknown' });
});

test('an answer that cannot be read is a failure that says so', () => {
  const message = expect.stringContaining('cannot read');
  expect(parseToolsAnswer({ kind: 'listed', tools: 3 })).toEqual({ kind: 'failed', message });
  expect(parseToolsAnswer({ kind: 'later', message: 'asleep' })).toEqual({ kind: 'failed', message: 'asleep' });
  expect(parseRestartAnswer(null)).toEqual({ ok: false, message, lostCalls: 0 });
  expect(parseRestartAnswer({ ok: true, message: 'back', took: 1 })).toEqual({
    ok: true,
    message: 'back',
    lostCalls: 0,
  });
});
