import { expect, test } from 'vitest';
import { addTools } from '../../../src/analysis/whitelists/add-tools.js';
import { parseReference } from '../../../src/analysis/whitelists/reference.js';

const add = (reference, text, names = ['x', 'y']) =>
  addTools(text, parseReference(reference, '/nowhere', '/nowhere'), 'docs', names, (tool) => [`mcp__docs__${tool}`]);

// What is between « and » is the edit.
test.each([
  ['l.py#T', 'T = {"a", "b"«, "x", "y"»}  # all\n'],
  ['l.py#T', "T = frozenset({\n    'a',  # first«\n    'x',\n    'y',»\n    # the end\n})\n"],
  ['l.py#T', 'T = [\r\n\t"a"«,»  # first«\r\n\t"x",\r\n\t"y"»\r\n]\r\n'],
  ['l.py#T', 'T = ("a"«, "x", "y"»,)'],
  ['l.py#T', 'T = {"a",\n     "b"«,\n     "x",\n     "y"»}'],
  ['l.py#T', 'BASE = {"a"}\nT = BASE | {"b"«, "x", "y"»}'],
  ['l.py#T', 'T = {"git": ["a"], "docs": [«"x", "y"»]}'],
  ['l.ts#T', "const T = new Set([\n  ...['a'],«\n  'x',\n  'y',»\n]);"],
  ['l.py#T', 'T = {"a"«, "x", "y"»}\nALL = T | {"x", "y"}'],
  ['l.py#T', 'T = ["a"]\nOLD = list(T)\nT += ["b"«, "x", "y"»]'],
  ['l.cjs#T', "const T = ['a'«, 'x', 'y'»];\nmodule.exports = { T };"],
  ['l.mjs', "const T = ['a'«, 'x', 'y'»];\nexport default T;"],
  ['l.json', '["a","b"«,"x","y"»]'],
  ['l.json', '{\n  "docs": [\n«    "x",\n    "y"\n»  ]\n}'],
  ['l.json', '["Bash", "Read", "mcp__git__a"«, "mcp__docs__x", "mcp__docs__y"»]'],
  ['l.yaml', 'docs:\n  - a # first«\n  - x\n  - y»\ngit:\n  - b\n'],
  ['l.yaml', "tools: ['a'«, 'x', 'y'»]"],
  ['l.txt', '# tools\r\na«\r\nx\r\ny»\r\n'],
  ['l.txt', 'a, b«, x, y»'],
  ['l.txt', '# none yet\n«x\ny\n»'],
  ['l.txt', 'a\n[docs]«\nx\ny»\n[git]\nb\n'],
  ['l.txt', 'x\ny\n'],
])('%s becomes %j', async (reference, marked) => {
  expect(await add(reference, marked.replace(/«[^»]*»/g, ''))).toEqual({
    kind: 'edited',
    text: marked.replace(/[«»]/g, ''),
  });
});

test.each([
  ['l.py#T', 'A = {"a"}\nB = {"b"}\nT = A | B', 'built from other values'],
  ['l.py#T', 'T = {"a"}\nT.discard("x")', 'a later line removes them'],
  ['l.py#T', 'T = load()', 'line 1: '],
  ['l.yaml', 'git: &shared [a]\ndocs: *shared', 'another server shares it'],
  ['l.py#T', 'BASE = ["a"]\nT = set(BASE)', 'built from other values'],
  ['l.py#T', 'BASE = ["a"]\nT = BASE', 'more than one list (BASE'],
  ['l.py#T', 'T = {"a"}\nADMIN = T | {"b"}', 'more than one list (T'],
  ['l.py#T.docs', 'A = ["a"]\nT = {"docs": A, "git": A}', 'T.git'],
  ['l.ts#T', "const BASE = ['a'];\nexport const T = Object.freeze(BASE);", 'more than one list'],
  ['l.cjs#T', "const L = ['a'];\nmodule.exports = { T: L, U: L };", 'exports.U'],
  ['l.yaml#allow', 'allow: &shared [a]\ndeny: *shared', 'deny'],
  ['l.yaml#a.tools', 'a: &shared {tools: [a]}\nb: {<<: *shared}', 'b.tools'],
  ['l.yaml#a', 'a: &shared [a]\nb: [c, *shared]', 'more than one list'],
  ['l.json', '{"git": []}', 'no list for docs'],
])('%s %j is refused', async (reference, text, reason) => {
  expect(await add(reference, text)).toEqual({ kind: 'refused', reason: expect.stringContaining(reason) });
});

test.each(['*', 'a", run(), "b', 'a\nb', '${run()}'])('a tool named %j is never written', async (name) => {
  expect(await add('l.py#T', 'T = ["a"]', [name])).toEqual({
    kind: 'refused',
    reason: expect.stringContaining('not safe'),
  });
});
