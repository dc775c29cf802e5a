import { expect, test } from 'vitest';
import { matchesGlob } from '../../src/model/glob.js';
import { nearestName } from '../../src/model/nearest-name.js';

test.each([
  ['a*c', 'abc', true],
  ['a*a', 'a', false],
  ['*', '', true],
  ['', '', true],
  ['*b*b', 'ab', false],
  ['a*', 'a/.b\nc', true],
  ['a*', 'Abc', false],
  ['a?c', 'abc', false],
  ['[ab]', 'a', false],
  ['!a', 'b', false],
  ['!a', '!a', true],
  ['a\\*', 'a\\b', true],
  ['a\\', 'a\\', true],
])('the glob %j against %j is %s', (pattern, text, matches) => expect(matchesGlob(pattern, text)).toBe(matches));

test('a pattern that would make a regular expression backtrack gets an answer', () => {
  expect(matchesGlob(`${'*a'.repeat(500)}*b*`, 'a'.repeat(100_000))).toBe(false);
});

test.each([
  ['fxi', ['mix-up', 'fix'], 'fix'],
  ['searchs', ['searcher', 'search'], 'search'],
  ['cat', ['car', 'cap'], 'car'],
  ['cat', ['dog'], undefined],
  ['cat', [], undefined],
])('the name nearest to %s among %j is %s', (name, candidates, nearest) => {
  expect(nearestName(name, candidates)).toBe(nearest);
});

test('the search for a near name gives up on thousands of huge names', () => {
  const name = 'a'.repeat(100_000);
  expect(nearestName(name, [...Array(10_000).fill('b'.repeat(100_000)), name])).toBeUndefined();
});
