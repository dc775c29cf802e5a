import { expect, test } from 'vitest';
import { nearestName } from '../../../src/model/nearest-name.js';
import { matchList } from '../../../src/analysis/whitelists/match.js';

const TOOLS = ['search', 'web_search', 'get.page', 'move'];
const qualify = (tool) => [`mcp__docs__${tool.replace('.', '_')}`];

test.each([
  ['search', ['search']],
  ['mcp__docs__get_page', ['get.page']],
  ['mcp__docs__*', TOOLS],
  ['mcp__docs', TOOLS],
  ['mcp__doc', []],
  ['mcp__*__mov?', ['move']],
  ['*', TOOLS],
  ['m*', ['move']],
  ['*_search', ['web_search']],
  ['get.pag.', []],
  ['Search', []],
  ['mcp__other__search', []],
  [`${'*e'.repeat(200)}x`, []],
])('pattern %# allows what it names', (pattern, tools) => {
  expect(matchList([pattern, pattern], TOOLS, qualify)).toEqual({
    allowed: new Set(tools),
    unmatched: tools.length > 0 ? [] : [pattern],
  });
});

test.each([
  ['serach', 'search'],
  ['webSearch', 'web_search'],
  ['mcp__docs__web_serch', 'web_search'],
  ['delete_everything', undefined],
])('the name nearest to %s is %s', (name, nearest) => expect(nearestName(name, TOOLS)).toBe(nearest));

test('a shared prefix does not make names near', () => {
  expect(nearestName('mcp__docs__delete', TOOLS.flatMap(qualify))).toBeUndefined();
});
