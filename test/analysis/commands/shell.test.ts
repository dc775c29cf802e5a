import { expect, test } from 'vitest';
import { normalisedText, readShellScript } from '../../../src/analysis/commands/shell.js';

test.each([
  ['a; b && c || d\ne', ['a', 'b', 'c', 'd', 'e']],
  ['a "b; c" \'d && e\'', ['a b;_c d_&&_e']],
  ['a|b >log &', ['a | b > log &']],
  ['a \\\n  b \\\r\n  c', ['a b c']],
  ["a # it's; b\n# c", ['a']],
  ['a b#c $# ${#d} ${e##*/}; f', ['a b#c ${#} ${#d} ${e##*/}', 'f']],
  ['a $B "${C:-d}" $(e)', ['a ${B} ${C:-d} $ ( e )']],
  ['for ((i = 0; i < 3; i++)); do', ['for ( ( ) )', 'do']],
])('the statements of %j', (script, expected) => {
  const statements = readShellScript(script);
  expect(statements.map(({ tokens }) => normalisedText(tokens))).toEqual(expected);
  expect(statements.every(({ isExact }) => isExact)).toBe(true);
});

test.each(['a "b; c', "a 'b; c", 'a ${B:-b b}; c'])('%j is read as a best guess, and marked so', (script) => {
  expect(readShellScript(script).map(({ isExact }) => isExact)).toEqual([false, false]);
});
