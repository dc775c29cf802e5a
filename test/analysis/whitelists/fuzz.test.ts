import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addTools } from '../../../src/analysis/whitelists/add-tools.js';
import { parseList } from '../../../src/analysis/whitelists/parse-list.js';

const namesIn = async (text, reference) => (await parseList(text, reference)).lists?.get('*')?.names;

test('what is read from a script is what running it gives', async () => {
  const variable = fc.constantFrom('A', 'B', 'T');
  const word = fc.constantFrom("'p'", "'q'", "'r'", "'s'");
  const statement = fc
    .tuple(variable, variable, word, fc.nat(17))
    .map(([a, b, w, pick]) =>
      [
        `${a} = new Set([${w}]);`,
        `${a} = new Set([...${b}, ${w}]);`,
        `${a} = new Set(${b});`,
        `${a} = ${b};`,
        `${a}.add(${w});`,
        `${a}.delete(${w});`,
        `M.x = ${a};`,
        `M.x.add(${w});`,
        `${a} = M.x;`,
        `if (on) ${a}.add(${w});`,
        `if (on) ${a} = ${b};`,
        `${a} = on ? ${b} : ${a};`,
        `((set) => set.add(${w}))(${a});`,
        `for (const set of [${a}, ${b}]) set.delete(${w});`,
        `if (on) M.x.add(${w});`,
        `if (on) M.x = ${a};`,
        `[${a}, ${b}].forEach((set) => set.add(${w}));`,
        `for (const set of Object.values(M)) set.add(${w});`,
      ].at(pick),
    );
  let read = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(statement, { maxLength: 6 }), async (statements) => {
      const start = "var A = new Set(['a']), B = new Set(['b']), T = new Set(['t']), M = { x: new Set() };";
      const source = [start, ...statements].join('\n');
      const names = await namesIn(source, { file: 'l.js', name: 'T' });
      if (names === undefined) return;
      read += 1;
      for (const on of [true, false])
        expect(new Set(names), source).toEqual(new Set(runInNewContext(`${source}\n[...T]`, { on })));
    }),
    { seed: 11, numRuns: 1500 },
  );
  expect(read).toBeGreaterThan(600);
});

const SAMPLES = [
  [{ file: 'l.py', name: 'T' }, 'A = ("a",)\nT: set[str] = {\n    "b",  # note\n    *A,\n}\nT |= {f"c"}\n'],
  [
    { file: 'l.ts', name: 'T' },
    "const A = ['a'] as const;\nexport const T = new Set([\n  `b`, // note\n  ...A,\n]);\nT.add('c');\n",
  ],
  [{ file: 'l.json' }, '{\n  "tools": ["a", "b"] // note\n}\n'],
  [{ file: 'l.yaml' }, 'tools: &t\n  - a # note\n  - "b"\n'],
  [{ file: 'l.txt' }, '# note\na, b\nc\n'],
];

test.each(SAMPLES)('damage to %j gives a list or a reason, and an edit only adds', async (reference, sample) => {
  const damage = fc.tuple(
    fc.nat(sample.length),
    fc.nat(3),
    fc.string({ unit: fc.constantFrom(...'[]{}()"\'`,:#*\\\n\r -=.a'), maxLength: 2 }),
  );
  let edited = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(damage, { maxLength: 3 }), async (damages) => {
      const text = damages.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), sample);
      const result = await addTools(text, reference, 'docs', ['new_tool'], () => []);
      if (result.kind === 'refused') return void expect(result.reason).not.toBe('');
      edited += 1;
      let kept = 0;
      for (const character of result.text) if (character === text[kept]) kept += 1;
      expect(kept).toBe(text.length);
      expect(result.text).toContain('new_tool');
    }),
    { seed: 5, numRuns: 400 },
  );
  expect(edited).toBeGreaterThan(50);
});
