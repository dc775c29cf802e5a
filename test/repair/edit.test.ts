import fc from 'fast-check';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { json } from '../../src/repair/edit/json.js';
import { editLarge, largeValue } from '../../src/repair/edit/large-json.js';
import { applyEdits } from '../../src/repair/edit/syntax.js';
import { toml } from '../../src/repair/edit/toml.js';

const applyEdit = (syntax, text, edit) => applyEdits(syntax, { text, value: syntax.read(text) }, [edit]).text;
const set = (path, value) => ({ kind: 'set', path: path.split('.'), value });
const remove = (path) => ({ kind: 'remove', path: path.split('.') });
const move = (from, path) => ({ kind: 'move', from: from.split('.'), path: path.split('.') });

describe('a JSON edit changes only the bytes concerned', () => {
  test.each([
    [
      'words before those on one line',
      '{"a": ["x",  "\\u00e9"]}',
      set('a', ['w', 'x', 'é']),
      '{"a": ["w", "x",  "\\u00e9"]}',
    ],
    ['a minified list', '{"a":["x"],"b":1.0}', set('a', ['v', 'w', 'x']), '{"a":["v","w","x"],"b":1.0}'],
    [
      'words above a commented one',
      '{"a": [ // list\r\n\t// why x\r\n\t"x", // more\r\n]}',
      set('a', ['w', 'x']),
      '{"a": [ // list\r\n\t"w",\r\n\t// why x\r\n\t"x", // more\r\n]}',
    ],
    [
      'args straight after command',
      '{\n  "command": "x", // note\n  "env": {}\n}',
      set('args', ['y']),
      '{\n  "command": "x", // note\n  "args": [\n    "y"\n  ],\n  "env": {}\n}',
    ],
    [
      'a key after a last one with a comment',
      '{\n\t"a": 1 // one, two\n}',
      set('b', 2),
      '{\n\t"a": 1, // one, two\n\t"b": 2\n}',
    ],
    ['a key after a trailing comma', '{\n  "a": 1,\n}', set('b', 2), '{\n  "a": 1,\n  "b": 2,\n}'],
    [
      'keys into an empty object',
      '{\n    "a": {}\n}\n',
      set('a.b.c', 1),
      '{\n    "a": {\n        "b": {\n            "c": 1\n        }\n    }\n}\n',
    ],
    [
      'the last key, beside comments',
      '{\n  "a": 1, // a\n  // b\n  "b": 2\n}',
      remove('b'),
      '{\n  "a": 1 // a\n  // b\n}',
    ],
    ['a key with a comment after it', '{\n  "a": 1, // a\n  "b": 2\n}', remove('a'), '{\n  // a\n  "b": 2\n}'],
    ['the first key on one line', '{ "a": 1, "b": 2 }', remove('a'), '{ "b": 2 }'],
    ['the last key on one line', '{ "a": 1, "b": 2 }', remove('b'), '{ "a": 1 }'],
    ['the only key', '{\n  "s": {\n    "a": 1\n  }\n}', remove('s.a'), '{\n  "s": {}\n}'],
    ['the later of two equal keys', '{"a": 1, "a": 2}', set('a', 3), '{"a": 1, "a": 3}'],
    [
      'an entry with its comments',
      '{\n  "old": {\n    "x": {\n      "a": 1 // kept\n    }\n  }\n}',
      move('old.x', 'new.x'),
      '{\n  "old": {},\n  "new": {\n    "x": {\n      "a": 1 // kept\n    }\n  }\n}',
    ],
  ])('%s', (_, before, edit, after) => expect(applyEdit(json, before, edit)).toBe(after));

  test('removing a key that is written twice is refused, since the other would take over', () => {
    expect(() => applyEdit(json, '{"a": 1, "a": 2}', remove('a'))).toThrow(/written twice/);
  });

  test('nothing is put inside a value that is not an object', () => {
    expect(() => applyEdit(json, '{"a": []}', set('a.b', 1))).toThrow(/not an object/);
  });
});

describe('a TOML edit changes only the bytes concerned', () => {
  test.each([
    [
      'a string, in its own quotes',
      "[s.x]\ncommand = 'a' # c\n",
      set('s.x.command', 'b'),
      "[s.x]\ncommand = 'b' # c\n",
    ],
    [
      'words before others',
      '[s.x]\nargs = [\n  "a", # c\n]\n',
      set('s.x.args', ['w', 'a']),
      '[s.x]\nargs = [\n  "w",\n  "a", # c\n]\n',
    ],
    [
      'args straight after command',
      '[s.x]\r\n  command = "a" # c\r\n  t = 1.0\r\n',
      set('s.x.args', ['w']),
      '[s.x]\r\n  command = "a" # c\r\n  args = ["w"]\r\n  t = 1.0\r\n',
    ],
    [
      'a key in an inline table',
      '[s]\nx = { command = "a" }\n',
      set('s.x.args', []),
      '[s]\nx = { command = "a", args = [] }\n',
    ],
    [
      'a key among dotted ones',
      's.x.command = "a"\n[t]\n',
      set('s.x.args', []),
      's.x.command = "a"\ns.x.args = []\n[t]\n',
    ],
    ['a key in a sub-table', '[s.x]\n[s.x.env]\nA = "1"', set('s.x.env.B', '2'), '[s.x]\n[s.x.env]\nA = "1"\nB = "2"'],
    [
      'a key above a sub-table',
      '[s.x.env]\nA = "1"\n',
      set('s.x.command', 'a'),
      '[s.x.env]\nA = "1"\n\n[s.x]\ncommand = "a"\n',
    ],
    [
      'a new entry',
      'm = 1',
      set('s.x y', { command: 'a', env: { A: '1' } }),
      'm = 1\n\n[s."x y"]\ncommand = "a"\nenv = { A = "1" }\n',
    ],
    [
      'an entry with its sub-table',
      'm = 1\n\n[s.x]\na = 1\n\n[s.x.env]\nA = "1"\n\n# y\n[s.y]\n',
      remove('s.x'),
      'm = 1\n\n# y\n[s.y]\n',
    ],
    ['an inline entry', 's = { x = { a = 1 }, y = { a = 2 } }\n', remove('s.x'), 's = { y = { a = 2 } }\n'],
    [
      'headers alone, for a move',
      '[old.x] # c\na = 1.0\n[old.x.env]\n',
      move('old.x', 's.x'),
      '[s.x] # c\na = 1.0\n[s.x.env]\n',
    ],
  ])('%s', (_, before, edit, after) => expect(applyEdit(toml, before, edit)).toBe(after));
});

describe.each([
  ['JSON', json, JSON.parse, (value, layout) => JSON.stringify(value, null, ['', '  ', '\t'][layout])],
  ['TOML', toml, parseToml, (value) => stringifyToml(value)],
])('any %s file', (_, syntax, parse, write) => {
  const word = fc.string({ unit: fc.constantFrom(...'a é"\'\\#/*,[]{}$\n😀'), maxLength: 6 });
  const words = fc.array(word, { maxLength: 4 });
  const entry = fc.record({ command: word, args: words, env: fc.dictionary(word, word, { maxKeys: 2 }) });
  const servers = fc.dictionary(word, entry, { minKeys: 1, maxKeys: 3 });

  test('reads as intended to another parser after an edit, and has its bytes back after the reverse', () => {
    const property = fc.property(servers, words, fc.nat(2), fc.boolean(), (all, added, layout, crlf) => {
      const text = write({ servers: all }, layout).replaceAll('\n', crlf ? '\r\n' : '\n');
      const [[name, { args }]] = Object.entries(all);
      const path = ['servers', name, 'args'];
      const longer = applyEdit(syntax, text, { kind: 'set', path, value: [...added, ...args] });
      expect(parse(longer).servers).toEqual({ ...all, [name]: { ...all[name], args: [...added, ...args] } });
      const back = applyEdit(syntax, longer, { kind: 'set', path, value: args });
      // Where the added words repeat the old ones, either occurrence may be the one that stays.
      if (!added.some((one) => args.includes(one))) expect(back).toBe(text);

      const without = applyEdit(syntax, text, { kind: 'remove', path: ['servers', name] });
      expect(parse(without).servers?.[name]).toBeUndefined();
      const restored = applyEdit(syntax, without, { kind: 'set', path: ['servers', name], value: all[name] });
      expect(parse(restored).servers).toEqual(all);
    });
    fc.assert(property, { seed: 5, numRuns: 300 });
  });

  test('gets the same bytes from many edits at once as from one at a time', () => {
    const field = fc.oneof(
      fc.tuple(fc.constantFrom(['command'], ['cwd'], ['env', 'A'], ['more', 'B']), word),
      fc.tuple(fc.constant(['args']), words),
      fc.constant([['command'], undefined]),
    );
    const property = fc.property(servers, fc.array(fc.tuple(fc.nat(), field)), fc.nat(2), (all, fields, layout) => {
      const names = [...Object.keys(all), 'new'];
      const edits = fields.map(([at, [keys, value]]) =>
        value === undefined
          ? { kind: 'remove', path: ['servers', names[at % (names.length - 1)], ...keys] }
          : { kind: 'set', path: ['servers', names[at % names.length], ...keys], value },
      );
      const text = write({ servers: all }, layout);
      expect(applyEdits(syntax, { text, value: syntax.read(text) }, edits).text).toBe(
        edits.reduce((edited, edit) => applyEdit(syntax, edited, edit), text),
      );
    });
    fc.assert(property, { seed: 5, numRuns: 300 });
  });
});

describe('a large JSON file', () => {
  const history = ['é "} ] \\ 😀', { long: 'x'.repeat(70_000) }];

  test('gets the same bytes and values from a run of edits as a small one would', () => {
    const key = fc.constantFrom('a', 'é/😀', 'C:\\"x"', '');
    const entry = fc.constantFrom({}, { command: 'x' }, { command: 'é'.repeat(200), env: { A: '1' } });
    const path = fc.tuple(key, key);
    const edit = fc.oneof(
      fc.record({ kind: fc.constant('set'), path, value: entry }),
      fc.record({ kind: fc.constant('set'), path: path.map((keys) => [...keys, 'args']), value: fc.constant(['é']) }),
      fc.record({ kind: fc.constant('remove'), path }),
      fc.record({ kind: fc.constant('move'), from: path, path: key.map((name) => ['moved', name]) }),
    );
    const sections = fc.dictionary(key, fc.dictionary(key, entry), { minKeys: 1 });
    const layout = fc.record({ indent: fc.constantFrom('', '  ', '\t'), eol: fc.constantFrom('\n', '\r\n') });
    const property = fc.property(sections, fc.array(edit, { minLength: 3 }), layout, (all, edits, { indent, eol }) => {
      let text = JSON.stringify({ history, ...all, last: 1 }, null, indent).replaceAll('\n', eol);
      let bytes = Buffer.from(text);
      for (const one of edits) {
        const source = one.from ?? (one.kind === 'remove' && one.path);
        if (source && !JSON.parse(text)[source[0]]?.[source[1]]) continue;
        expect(largeValue(bytes)).toBeDefined();
        [text, bytes] = [applyEdit(json, text, one), editLarge(bytes, [one])];
        expect(bytes.toString()).toBe(text);
        expect(JSON.stringify(largeValue(bytes))).toBe(JSON.stringify(JSON.parse(text)));
      }
    });
    fc.assert(property, { seed: 5, numRuns: 60 });
  });

  test('does not lose an entry to a key that is written twice', () => {
    const bytes = Buffer.from(`{"a": ${JSON.stringify(history)}, "a": 2}`);
    expect(() => editLarge(bytes, [remove('a')])).toThrow(/written twice/);
  });

  test('is left to the ordinary editor when it has a comment or another encoding', () => {
    const text = JSON.stringify({ history });
    const others = [Buffer.from(`// mine\n${text}`), Buffer.from(text, 'utf16le'), Buffer.from(`\ufeff${text}`)];
    expect(others.map(largeValue)).toEqual([undefined, undefined, undefined]);
  });
});

test('a TOML table named __proto__ is data, and changes no other object', () => {
  const text = '[__proto__]\npolluted = true\n\n[hub]\nargs = ["a"]\n';
  const edited = toml.sitesIn(text)(['hub', 'args']).write(text, ['b']);
  expect(toml.read(edited).hub).toEqual({ args: ['b'] });
  expect({}.polluted).toBeUndefined();
});
