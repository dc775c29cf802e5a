import { describe, expect, test } from 'vitest';
import { readList } from '../../../src/analysis/whitelists/read-list.js';
import { parseReference } from '../../../src/analysis/whitelists/reference.js';
import { scratch } from '../../support/scratch.js';

async function read(reference, content) {
  const box = scratch();
  box.write(reference.split('#')[0], content);
  const reading = await readList(parseReference(reference, box.project, box.home));
  if (reading.kind === 'failed') return reading;
  const { all, byServer } = reading.list;
  return Object.keys(byServer).length > 0 ? { ...byServer, ...(all && { '*': all }) } : all;
}

const AB = ['a', 'b'];

describe('Python', () => {
  test.each([
    'T = {"a", "b"}',
    'T: Final[frozenset[str]] = frozenset({\n  "a",  # not "c"\n  # "d",\n  \'b\',\n})',
    'T = "a", "b"',
    'A = ["a"]\nT = (*A, "b")',
    'A = {"a"}\nT = A | {"b"}\nA.add("c")',
    'T = set()\nT |= {"a"}; T.add("b")',
    'T = []\nT.append("a")\nT += ["b"]',
    'T = set()\nT.update(["a"], ("b",))',
    'A = frozenset({"a", "b"})\nT = A\nA |= {"c"}',
    'T = {"a"}\nALIAS = T\nALIAS.add("b")',
    'T = {"a", "b", "c", "d"} - {"c"}\nT.discard("d")',
    'T = set().union({"a"}, ["b"])',
    'T = """\n  a\n  b\n""".split()',
    'P = "a"\nT = [f"{P}", r"b"]',
    'H = {"a": run, "b": stop}\nT = set(H)',
    'T = ["\\x61", "" "b"]',
    'T = {"a", "b"}\ndef main():\n  launch(allowed=T, line=",".join(sorted(T)))\n  mine = set(T)\n  mine.add("c")\n  for name in T: name.strip()',
    'T = {"a", "b"}\ndef other():\n  T = []\n  T.append("c")',
    'T = {"a", "b"}\nACTIVE = T\nif x:\n  ACTIVE = None',
    'T = ["a", "b"]\nCONFIG = {"tools": T}\ndef f():\n  CONFIG["port"] = 1',
    'T = ["a", "b"]\nclass L:\n  def __init__(self):\n    self.tools = T\n    self.cache["k"] = 1\n    self.seen.add(1)',
    'from os import *\nT = {"a", "b"}\ndef lines():\n  yield\n  print(T)',
    'T = {\r  "a", # one\r  "b",\r}\r',
  ])('reads %j', async (source) => expect(await read('l.py#T', source)).toEqual(AB));

  test.each([
    ['T = {"a",\n  name()}', 2, 'the result of name() cannot be known'],
    ['T = {t for t in ALL}', 1, 'a comprehension'],
    ['from base import A\nT = A | {"b"}', 1, 'base is not a file of this project'],
    ['T = {"a"}\nif admin:\n  T.add("b")', 3, 'T is changed here'],
    ['T = {"a"}\nif admin:\n  T |= {"b"}', 3, 'T is set here'],
    ['def grow():\n  global T\n  T = {"b"}\nT = {"a"}', 3, 'T is set here'],
    ['A = {"a"}\nfor n in MORE:\n  A.add(n)\nT = A | {"b"}', 3, 'A is changed here'],
    ['T = {"a"}\nT.update(load())', 2, 'load()'],
    ['T = {"a"}\ndef grow(tools):\n  tools.add("b")\ngrow(T)', 3, 'changed here'],
    ['T = {"a"}\nB = T if x else set()\nB.add("b")', 3, 'changed here'],
    ['T = {"a"}\nB = T\nif x:\n  B = set()\nB.add("b")', 5, 'changed here'],
    ['T = {"a"}\nfor each in (T, U):\n  each.add("b")', 3, 'changed here'],
    ['T = {"a"}\nlist(map(T.add, MORE))', 2, 'changed here'],
    ['T = {"s": ["a"]}\nfor tools in T.values():\n  tools.append("b")', 3, 'changed here'],
    ['T = ["a"]\nT[0] = "b"', 2, 'this assignment'],
    ['T = ["a", "a"]\nT.remove("a")', 2, 'listed twice'],
    ['T = {"a"}\nglobals()["T"] = 1', 2, 'globals()'],
    ['T = {"a"}\nfrom local import *', 2, 'import *'],
    ['T = set("ab")', 1, 'a string stands where'],
    ['T = ("a")', 1, 'one string'],
    ['T = {\n  "a",\n  "b', 3, 'syntax error'],
    ['def main():\n  T = {"a"}', 2, 'not assigned at the top level'],
    ['U = {"a"}', undefined, 'it defines no T; it has U'],
    [`T = ["a"]\n${'T = T + T\n'.repeat(40)}`, 22, 'grow too large'],
  ])('refuses %j', async (source, line, message) => {
    expect(await read('l.py#T', source)).toEqual({ kind: 'failed', line, message: expect.stringContaining(message) });
  });

  test('reads one list for each server', async () => {
    const source = 'C = {"a"}\nT = {"docs": C | {"b"}, "git": []}\nT["git"].append("c")\nT["web"] = C';
    expect(await read('l.py#T', source)).toEqual({ docs: AB, git: ['c'], web: ['a'] });
    expect(await read('l.py#T.docs', source)).toEqual(AB);
  });

  test('never runs the file', async () => {
    const box = scratch();
    const file = box.write('l.py', `T = ["a"]\nopen(${JSON.stringify(box.path('ran'))}, "w")`);
    expect((await readList({ file, name: 'T' })).kind).toBe('read');
    expect(() => box.read('ran')).toThrow(/ENOENT/);
  });
});

describe('TypeScript and JavaScript', () => {
  test.each([
    ['l.ts#T', "export const T: ReadonlySet<string> = new Set<string>([\n  'a', // 'c'\n  /* 'd', */ `b`,\n]);"],
    ['l.ts#T', "const A = ['a'] as const;\nconst T = Object.freeze([...A, 'b']) satisfies readonly string[];"],
    ['l.ts#T', "const T = new Set();\nT.add('a').add('b');\nexport function has(n: string) { return T.has(n); }"],
    ['l.tsx#T', "const T = ['a'].concat('b');\nconst view = () => <p>{T.join()}</p>;"],
    ['l.js#T', "let T = [];\nT = [...T, 'a'];\nT.push('b');\nfunction f(T) { T.push('c'); }"],
    ['l.cjs#T', "module.exports = { T: ['a', 'b'] };"],
    ['l.cjs#T', "exports.T = ['a', 'b'];"],
    ['l.mjs', "export default ['a', 'b'];"],
    ['l.ts#config.tools', "const tools = ['a', 'b'];\nconst config = { port: port(), tools };"],
  ])('%s reads %j', async (reference, source) => expect(await read(reference, source)).toEqual(AB));

  test.each([
    ["const T = ['a',\n  ...more()];", 2],
    ["import { A } from './a.js';\nconst T = [...A];", 1],
    ["const T = ['a'];\nif (admin) T.push('b');", 2],
    ["const T = new Set(['a']);\nMORE.forEach((n) => (T as any).add(n));", 2],
    ["const T = ['a'];\nArray.prototype.push.apply(T, MORE);", 2],
    ["const T = ['a'];\nconst grow = (list) => list.push('b');\ngrow(T);", 2],
    ["let T = ['a'];\n[T] = pair;", 2],
    ["const T = ['a'];\nT.length = 0;", 2],
    ['const T = ALL.filter((n) => n);', 1],
    ["const T = ['a'] + ['b'];", 1],
    ["const T = ['a'\n  'b'];", 2],
  ])('refuses %j', async (source, line) =>
    expect(await read('l.ts#T', source)).toMatchObject({ kind: 'failed', line }),
  );
});

describe('text, JSON and YAML', () => {
  test.each([
    ['l.txt', '# tools\na\r\n\r\n  b  # second\r\na\n', AB],
    ['l', 'a, "b"', AB],
    ['l.md', '* a\n- b', AB],
    ['l.txt', 'get_a get_* Bash(git * log)', ['get_a', 'get_*', 'Bash(git * log)']],
    ['l.txt', '', []],
    ['l.txt', 'a\n[tools]\nb\n[git]\n', { '*': ['a'], tools: ['b'], git: [] }],
    ['l.json', '// tools\n["a", "b",]', AB],
    ['l', '["a", "b"]', AB],
    ['l.json', '{"$schema": "x", "allowedTools": ["a", "b"]}', AB],
    ['l.json', '{"tools": [{"name": "a"}, {"name": "b"}]}', AB],
    ['l.json', '{"*": ["a"], "constructor": ["b"]}', { '*': ['a'], constructor: ['b'] }],
    ['l.json', '{"servers": {"docs": {"tools": ["a"]}}}', { docs: ['a'] }],
    ['l.json#permissions.allow', '{"model": 1, "permissions": {"allow": ["a", "b"]}}', AB],
    ['l.yaml', '- on\n- 404', ['on', '404']],
    ['l.yml', 'docs: &base [a]\ngit:\n  - *base\n  - b', { docs: ['a'], git: ['b', 'a'] }],
  ])('%s reads %j', async (reference, content, list) => expect(await read(reference, content)).toEqual(list));

  test.each([
    ['l.txt', 'a\nEssential tools', 2, 'not a list of tool names'],
    ['l.toml', 'tools = ["a"]', 1, 'not a list of tool names'],
    ['l.txt#T', 'a', undefined, 'read as text'],
    ['l.txt', Buffer.from([0x7f, 0x45, 0, 1]), undefined, 'not a text file'],
    ['l.json', '["a",\n"b"', 2, 'not valid JSON'],
    ['l.json', '["a",\n3]', 2, '3 is not a tool name'],
    ['l.json', '{"s": ["a"],\n"s": ["b"]}', 2, 'twice'],
    ['l.json', '{"allow": ["a"], "deny": ["b"]}', undefined, 'tools to leave out'],
    ['l.json', '', undefined, 'empty'],
    ['l.json#T', '{"U": []}', undefined, 'it has no T; it has U'],
    ['l.yaml', 'docs:\n  - a\ngit:\n', 3, 'missing'],
    ['l.yaml', 'docs: [a]\ndocs: [b]', 2, 'twice'],
    ['l.yaml', '- a\n---\n- b', 2, 'more than one YAML document'],
    ['l.yaml', '- a\n- *_search', 2, 'Quote a glob'],
    ['l.yaml', '- a\n- !include more.yaml', 2, 'tag'],
    ['l.py', 'T = ["a"]', undefined, 'name the constant, as FILE#NAME; it has T'],
  ])('%s is refused (%#)', async (reference, content, line, message) => {
    expect(await read(reference, content)).toEqual({ kind: 'failed', line, message: expect.stringContaining(message) });
  });

  test.each(['utf8', 'utf16le'])('%s with a byte-order mark is read', async (encoding) => {
    expect(await read('l.py#T', Buffer.from('\ufeffT = ["é"]', encoding))).toEqual(['é']);
  });
});

test('a reference is a path and, after #, a name', async () => {
  const box = scratch();
  const parse = (text) => parseReference(text, box.project, box.home);
  expect(parse('~/l.py#T')).toEqual({ file: box.path('~/l.py'), name: 'T' });
  expect(parse('c#/l.txt')).toEqual({ file: box.path('c#/l.txt') });
  expect(parse(box.write('list#1', ''))).toEqual({ file: box.path('list#1') });
  expect(await readList(parse('gone.txt'))).toEqual({ kind: 'failed', message: 'no such file' });
  expect(await readList(parse('.'))).toEqual({ kind: 'failed', message: 'it is a folder' });
});
