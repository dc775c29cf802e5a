import { expect, test } from 'vitest';
import * as z from 'zod';
import { parseStored } from '../../src/files/stored.js';

const schema = z.object({ version: z.literal(1), names: z.array(z.string()) });

test.each([
  [
    { version: 1, names: ['a'] },
    { kind: 'valid', data: { version: 1, names: ['a'] } },
  ],
  [
    { version: 2, names: {} },
    { kind: 'newer', version: 2 },
  ],
  [
    { version: 1, names: ['a', 7] },
    { kind: 'invalid', problem: expect.stringMatching(/^names\.1: .*string/) },
  ],
  [
    { version: '2', names: [] },
    { kind: 'invalid', problem: expect.stringMatching(/^version: /) },
  ],
  [undefined, { kind: 'invalid', problem: expect.stringMatching(/^top level: /) }],
])('a stored file holding %j is %j', (value, result) => {
  expect(parseStored(value, schema, 1)).toEqual(result);
});
