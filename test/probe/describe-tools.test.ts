import { expect, test } from 'vitest';
import { describeTools } from '../../src/probe/describe-tools.js';

const of = (a, more = {}) => ({ inputSchema: { type: 'object', properties: { a }, ...more } });
const DRAFT_7 = { $schema: 'http://json-schema.org/draft-07/schema#' };
const TUPLE = { type: 'array', items: [{ type: 'string' }] };

// A fault here is a tool that Claude Code 2.1.358 leaves out of its request.
test.each([
  ['a plain tool', of({ type: 'string' }), []],
  ['a dangling $ref', of({ $ref: '#/nowhere' }), []],
  ['nulls at the top', { description: null, ...of({}, { required: null }) }, []],
  ['an older dialect, which goes unchecked', of(TUPLE, DRAFT_7), []],
  ['an odd key further down', of({ type: 'object', properties: { 'a b': {} } }), []],
  ['a top-level anyOf', of({}, { anyOf: [{ properties: { 'a b': {} } }] }), []],
  ['a tool for the app and the model', { ...of({}), _meta: { ui: { visibility: ['app', 'model'] } } }, []],
  ['no name', { ...of({}), name: 7 }, ['no-name']],
  ['no schema', {}, ['no-schema']],
  ['a bare anyOf', { inputSchema: { anyOf: [{ type: 'object' }] } }, ['not-object']],
  ['an unknown type', of({ type: 'strng' }), ['invalid-schema']],
  ['an unknown type in a branch', of({}, { anyOf: [{ properties: { b: { type: 'x' } } }] }), ['invalid-schema']],
  ['a draft-4 bound', of({ exclusiveMinimum: true }), ['invalid-schema']],
  ['a draft-7 tuple that does not say so', of(TUPLE), ['invalid-schema']],
  ['a description that is a number', { ...of({}), description: 3 }, ['mistyped']],
  ['a hint that is a string', { ...of({}), annotations: { readOnlyHint: 'yes' } }, ['mistyped']],
  ['an odd key, in any dialect', of({}, { properties: { $filter: {} }, ...DRAFT_7 }), ['property-key']],
  ['a tool for the app alone', { ...of({}), _meta: { ui: { visibility: ['app'] } } }, ['app-only']],
])('%s', (_, definition, kinds) => {
  const [tool] = describeTools([{ name: 't', ...definition }]);
  expect(tool.faults.map(({ kind }) => kind)).toEqual(kinds);
});

test('a fault has its path, and a schema nested 50,000 deep does no harm', () => {
  let deep = {};
  for (let level = 0; level < 50_000; level += 1) deep = { items: deep };
  const tools = describeTools([
    { name: 'a', ...of({ minLength: -1 }) },
    { name: 'b', ...of(deep) },
    { name: 'c', ...of({ type: 'strng' }) },
  ]);
  expect(tools.map(({ faults }) => faults[0]?.detail)).toEqual([
    'inputSchema/properties/a/minLength must be >= 0',
    undefined,
    'inputSchema/properties/a/type must be one of array, boolean, integer, null, number, object, string',
  ]);
});
