import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { writeLine } from '../../src/supervisor/write-line.js';
import { scratch } from '../support/scratch.js';

const ONE_PIECE = [Buffer.from('{"id":1}\n')];
const TWO_PIECES = [Buffer.from('{"id"'), Buffer.from(':2}\n')];

test('a line arrives whole, however many pieces it has', async () => {
  const { stdin, stdout } = scratch().start('/bin/cat', []);
  expect([writeLine(stdin, ONE_PIECE), writeLine(stdin, TWO_PIECES)]).toEqual([true, true]);
  stdin.end();
  expect(await text(stdout)).toBe('{"id":1}\n{"id":2}\n');
});

// The session relies on this to give a tool call to the next server instead of reporting it as lost.
test.each([[ONE_PIECE], [TWO_PIECES]])('the first write to a reader that has gone fails at once (%#)', async (line) => {
  const { stdin, stdout } = scratch().start('/bin/sh', ['-c', 'exec <&-; echo closed; exec sleep 60']);
  stdin.on('error', () => {});
  await once(stdout, 'data');
  expect(stdin.writable).toBe(true);
  expect([writeLine(stdin, line), writeLine(stdin, line)]).toEqual([false, false]);
});
