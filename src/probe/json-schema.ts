import { isRecord } from '../model/record.js';

/** Says what is wrong with a keyword's value, with its path; undefined when nothing is. */
type Check = (value: unknown, path: string, depth: number) => string | undefined;

/** Anything nested deeper is taken on trust, so that no schema can exhaust the stack. */
const DEEPEST = 200;
const TYPES = new Set<unknown>(['array', 'boolean', 'integer', 'null', 'number', 'object', 'string']);

const must =
  (what: string, test: (value: unknown) => boolean): Check =>
  (value, path) =>
    test(value) ? undefined : `${path} must be ${what}`;

function firstFault<T>(items: Iterable<T>, check: (item: T) => string | undefined): string | undefined {
  for (const item of items) {
    const fault = check(item);
    if (fault !== undefined) return fault;
  }
  return undefined;
}

const mapOf =
  (check: Check): Check =>
  (value, path, depth) =>
    isRecord(value)
      ? firstFault(Object.keys(value), (key) => check(value[key], `${path}/${key}`, depth))
      : `${path} must be an object`;

const isSetOf = (value: unknown, test: (item: unknown) => boolean): value is unknown[] =>
  Array.isArray(value) && value.every(test) && new Set(value).size === value.length;

const schema: Check = (value, path, depth) =>
  typeof value === 'boolean' || depth > DEEPEST
    ? undefined
    : isRecord(value)
      ? firstFault(Object.keys(value), (key) => KEYWORDS.get(key)?.(value[key], `${path}/${key}`, depth + 1))
      : `${path} must be a schema (an object or a boolean)`;

const schemas: Check = (value, path, depth) =>
  Array.isArray(value) && value.length > 0
    ? firstFault(value.entries(), ([at, item]) => schema(item, `${path}/${at}`, depth))
    : `${path} must be a list of at least one schema`;

const names = must('a list of distinct strings', (value) => isSetOf(value, (item) => typeof item === 'string'));
const flag = must('true or false', (value) => typeof value === 'boolean');
const matching = (what: string, pattern: RegExp): Check =>
  must(what, (value) => typeof value === 'string' && pattern.test(value));

const GROUPS: readonly (readonly [keywords: string, Check])[] = [
  [
    'items contains additionalProperties propertyNames if then else not unevaluatedItems unevaluatedProperties contentSchema',
    schema,
  ],
  ['prefixItems allOf anyOf oneOf', schemas],
  ['properties patternProperties dependentSchemas $defs definitions', mapOf(schema)],
  ['required', names],
  ['dependentRequired', mapOf(names)],
  ['dependencies', mapOf((value, path, depth) => (Array.isArray(value) ? names : schema)(value, path, depth))],
  ['$vocabulary', mapOf(flag)],
  ['uniqueItems deprecated readOnly writeOnly', flag],
  ['enum examples', must('a list', Array.isArray)],
  ['maximum minimum exclusiveMaximum exclusiveMinimum', must('a number', (value) => typeof value === 'number')],
  ['multipleOf', must('a number above 0', (value) => typeof value === 'number' && value > 0)],
  [
    'maxLength minLength maxItems minItems maxContains minContains maxProperties minProperties',
    must('a whole number from 0', (value) => Number.isInteger(value) && Number(value) >= 0),
  ],
  [
    '$schema $ref $dynamicRef $recursiveRef $comment title description pattern format contentEncoding contentMediaType',
    must('a string', (value) => typeof value === 'string'),
  ],
  ['$id', matching('a URI without a fragment', /^[^#]*#?$/)],
  ['$anchor $dynamicAnchor $recursiveAnchor', matching('a plain name', /^[A-Za-z_][-A-Za-z0-9._]*$/)],
  [
    'type',
    must(
      'a JSON Schema type, or a list of distinct ones',
      (value) => TYPES.has(value) || (isSetOf(value, (item) => TYPES.has(item)) && value.length > 0),
    ),
  ],
];

const KEYWORDS = new Map(
  GROUPS.flatMap(([keywords, check]) => keywords.split(' ').map((word) => [word, check] as const)),
);

/**
 * The first way in which a schema breaks the meta-schema of JSON Schema 2020-12. Ajv would compile that meta-schema at
 * every start, which costs more than the rest of a probe; a test holds this table to Ajv's verdicts.
 */
export function schemaFault(value: unknown, path: string): string | undefined {
  return schema(value, path, 0);
}
