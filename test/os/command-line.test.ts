import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitCommandLine } from '../../src/os/command-line.js';
import { scratch } from '../support/scratch.js';

test.each([
  [['@/My App - Copy/bin/run it', 'serve', 'now']],
  [['node', '@/two  spaces/a.js', '--config=@/My App - Copy/bin/run it', '/tmp']],
  [['@/My App - Copy/removed/claude', '-p']],
  [['claude', '--settings', '{"a": "} {", "b": {"c": 1}}', '--agents={ "d": [] }', 'last']],
  [['sh', '-c', '{', 'a;', 'b;', '}', '{"open":', '1']],
  [['@/My', 'other', 'words']],
])('%j is split as it was', (words) => {
  const box = scratch();
  for (const file of ['My App - Copy/bin/run it', 'two  spaces/a.js', 'My']) box.write(file, '');
  const argv = words.map((word) => word.replace('@', box.project));
  expect(splitCommandLine(argv.join(' '))).toEqual(argv);
});

test('nothing but spaces is ever lost', () => {
  const line = fc.string({ unit: fc.constantFrom(' ', '/', 'usr', '{', '}', '"', '\\', '-', '=', ':', '1', '\n') });
  fc.assert(
    fc.property(line, (text) => splitCommandLine(text).join('').replaceAll(' ', '') === text.replaceAll(' ', '')),
    { seed: 1, numRuns: 500 },
  );
});
