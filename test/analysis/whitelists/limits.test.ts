import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withinTime } from '../../../src/files/parser-limits.js';
import { runParser } from '../../../src/analysis/source/run-parser.js';
import { loadListParser } from '../../../src/analysis/whitelists/list-parser.js';
import { parseList } from '../../../src/analysis/whitelists/parse-list.js';
import { readList } from '../../../src/analysis/whitelists/read-list.js';
import { scratch } from '../../support/scratch.js';

const lines = (amount, line, between = '\n') => Array.from({ length: amount }, (_, at) => line(at)).join(between);
const nested = (open, close, depth = 100_000) => `${open.repeat(depth)}"a"${close.repeat(depth)}`;
const parse = (file, text) => parseList(text, { file, name: /\.(?:py|ts)$/.test(file) ? 'T' : undefined });

test.each([
  ['brackets', 'l.py', `T = ${nested('[', ']')}`],
  ['unclosed brackets', 'l.py', `T = ${nested('(', '')}`],
  ['mixed brackets', 'l.py', `T = ${nested('{[(', '', 30_000)}`],
  ['an operator chain', 'l.py', `T = ${'A | '.repeat(5000)}A`],
  ['an attribute chain', 'l.py', `T = A${'.b'.repeat(5000)}`],
  ['unary operators', 'l.py', `T = ${'-'.repeat(5000)}1`],
  ['indentation', 'l.py', `${lines(400, (at) => `${' '.repeat(at)}if x:`)} pass`],
  ['f-strings', 'l.py', `T = ${nested('f"{', '}"', 20_000)}`],
  ['brackets', 'l.ts', `const T = ${nested('[', ']')}`],
  ['blocks', 'l.ts', nested('{', '}')],
  ['templates', 'l.ts', `const T = ${nested('`${', '}`', 20_000)}`],
  ['a call chain', 'l.ts', `const T = A${'.b()'.repeat(5000)}`],
  ['brackets', 'l.json', nested('[', ']')],
  ['objects', 'l.json', nested('{"a":', '}')],
  ['brackets', 'l.yaml', nested('[', ']')],
  ['sequences', 'l.yaml', nested('- ', '')],
])('too many levels of %s in %s are refused', async (_, file, text) => {
  expect((await parse(file, text)).why).toBe("it is nested too deeply (mcptether's limit is 500 levels)");
});

const OPEN = '([{'.repeat(2000);

test.each([
  ['l.py', `# ${OPEN}\nA = "${OPEN}"\nB = """\n${OPEN}\n"""\nT = ["a"]`],
  ['l.py', `A = f"${'('.repeat(2000)}"\nT = ["a"]`],
  ['l.ts', `/* ${OPEN} */ const A = \`${OPEN}\`, B = /${'\\('.repeat(2000)}/;\nconst T = ['a'];`],
  ['l.json', `// ${OPEN}\n{"comment": "${OPEN}", "tools": ["a"]}`],
  ['l.yaml', `# ${OPEN}\ncomment: a${OPEN}\ntools: [a]`],
  ['l.py', `T = ${nested('[', ']', 100)}`],
])('brackets in text, and ordinary nesting, are read in %s (%#)', async (file, text) => {
  expect((await parse(file, text)).lists.get('*').names).toEqual(['a']);
});

test.each([
  ['l.py', `A = "ab"\n${'A = A + A\n'.repeat(60)}T = [A]`, 'the strings in this file grow too large'],
  ['l.ts', `let T = ['a'];\n${'T = [...T, ...T];\n'.repeat(60)}`, 'the lists in this file grow too large'],
  [
    'l.py',
    `A = "ab"\n${'A += A\n'.repeat(19)}T = [${lines(20, (at) => `A + "${at}"`, ',')}]`,
    'its names are too long',
  ],
  [
    'l.yaml',
    `a: &a [${lines(500, (at) => `t${at}`, ',')}]\n${lines(500, (at) => `s${at}: *a`)}`,
    'it has too many names',
  ],
  ['l.txt', lines(200_001, (at) => `t${at}`), 'it has too many names'],
])('%s that grows too large is refused (%#)', async (file, text, problem) => {
  expect((await parse(file, text)).why).toContain(`${problem} (mcptether's limit is `);
});

test('YAML aliases that double each other are never expanded', async () => {
  const text = `s0: &s0 [a]\n${lines(60, (at) => `s${at + 1}: &s${at + 1} [*s${at}, *s${at}]`)}`;
  expect((await parse('l.yaml', text)).lists.get('s60').names).toEqual(['a']);
  expect((await parseList(text, { file: 'l.yaml' }, { forEdit: true })).why).toContain('too many lists to compare');
});

test('a large file is read whole', async () => {
  const text = `T = {\n${lines(20_000, (at) => `  "some_tool_${at}",`)}\n}`;
  expect((await parse('l.py', text)).lists.get('*').names).toHaveLength(20_000);
});

test('a parse that goes on and on is stopped, and timers run meanwhile', async () => {
  const job = {
    kind: 'whitelist',
    text: `T = ["a"]\n${') a '.repeat(500_000)}`,
    reference: { file: 'l.py', name: 'T' },
  };
  const parsing = runParser(job, await loadListParser(job), { maxSeconds: 0.5 });
  const timer = new Promise((resolve) => setTimeout(resolve, 20, 'timer'));
  expect(await Promise.race([parsing, timer])).toBe('timer');
  expect((await parsing).why).toBe("it takes too long to read (mcptether's limit is 0.5 s of processor time)");
});

test('work on the main thread is stopped even inside a regular expression', () => {
  expect(withinTime(20, () => /^(a+)+$/.test(`${'a'.repeat(60)}b`))).toBeUndefined();
  expect(withinTime(10_000, () => 7)).toEqual({ result: 7 });
});

test('a named pipe or a device is not waited for', async () => {
  const pipe = scratch().path('l.py');
  execFileSync('mkfifo', [pipe]);
  for (const file of [pipe, '/dev/zero'])
    expect(await readList({ file })).toEqual({ kind: 'failed', message: 'it is not a regular file' });
});
