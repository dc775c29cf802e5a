import { appendFileSync, renameSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseLogLine } from '../../src/clients/claude-code/log-lines.js';
import { Tail } from '../../src/files/tail.js';
import { scratch } from '../support/scratch.js';

test('each whole line comes once, across truncation and replacement', () => {
  const box = scratch();
  const tail = new Tail(box.path('log'));
  expect(tail.read()).toEqual([]);
  box.write('log', 'one\ntw');
  expect([tail.read(), tail.read()]).toEqual([['one'], []]);
  appendFileSync(box.path('log'), 'o\n');
  expect(tail.read()).toEqual(['two']);
  box.write('log', 'cut, and already longer than before\n');
  expect(tail.read()).toEqual(['cut, and already longer than before']);
  renameSync(box.write('next', 'new\n'), box.path('log'));
  expect(tail.read()).toEqual(['new']);
});

test('of a long history only the end is read, from the start of a line', () => {
  const box = scratch();
  const lines = new Tail(box.write('log', `${'old history\n'.repeat(500_000)}last\n`)).read();
  expect(lines.length).toBeLessThan(25_000);
  expect(new Set(lines)).toEqual(new Set(['old history', 'last']));
});

test('however the bytes are split between reads, the lines are the same', () => {
  const box = scratch();
  const line = fc.string({ unit: fc.constantFrom('a', 'é', '😀', ' '), minLength: 1 });
  fc.assert(
    fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, step) => {
      const tail = new Tail(box.write('log', ''));
      const bytes = Buffer.from(lines.map((one) => `${one}\n`).join(''));
      const read = [];
      for (let at = 0; at < bytes.length; at += step) {
        appendFileSync(box.path('log'), bytes.subarray(at, at + step));
        read.push(...tail.read());
      }
      expect(read).toEqual(lines);
    }),
    { seed: 2, numRuns: 50 },
  );
});

const logged = (fields) => parseLogLine(JSON.stringify({ timestamp: '2026-01-01T00:00:00.000Z', ...fields }));

test("a tool's own error text is never kept, whatever it says", () => {
  fc.assert(
    fc.property(fc.string(), (junk) => {
      expect(logged({ error: `result ${junk} PRIVATE` })).toMatchObject({ kind: 'tool-error', text: '' });
      expect(logged({ debug: `Tool 'x' failed after 0s: ${junk} PRIVATE` })?.text ?? '').not.toContain('PRIVATE');
    }),
    { seed: 3 },
  );
});

test('no line breaks the parser, and none without a time counts', () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), fc.jsonValue(), (line, value) => {
      expect(parseLogLine(line)).toBeUndefined();
      expect(logged({ debug: 'Successfully connected', timestamp: [value] })).toBeUndefined();
    }),
    { seed: 4, numRuns: 300 },
  );
});
