import { parse, type ParseError, printParseErrorCode, visit } from 'jsonc-parser';
import { parseJson } from '../model/record.js';
import { type Document, type Fault, type KeyPath, type Parser, type Quirk, withLimits } from './document.js';
import { LimitError, MAX_DEPTH, tooDeep } from './parser-limits.js';
import { positionOf } from './text-file.js';

/** Line numbers are kept down to this depth: projects, folder, mcpServers, name, env, variable. */
const MAX_KEY_DEPTH = 6;
const MAX_VALUES = 3_000_000;
const MAX_DUPLICATES = 100;
/** Beyond this many syntax errors, nothing is salvaged. */
const MAX_ERRORS = 1000;

/** A key, and the keys of the object that it holds. */
type JsonKeyNode = { readonly line?: number; children?: Map<string, JsonKeyNode> };

class TooManyErrors extends Error {}

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

const PROBLEMS: Readonly<Record<string, string>> = {
  InvalidSymbol: 'text that is not JSON',
  PropertyNameExpected: 'a key in double quotes is expected',
  ValueExpected: 'a value is expected',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: 'a closing brace is missing',
  CloseBracketExpected: 'a closing bracket is missing',
  EndOfFileExpected: 'text after the end of the JSON',
  UnexpectedEndOfString: 'a string is not closed',
  UnexpectedEndOfComment: 'a comment is not closed',
  InvalidEscapeCharacter: 'a backslash that is not doubled',
  InvalidCharacter: 'a control character in a string',
};

function faultOf(text: string, error: ParseError): Fault {
  const curly = /[“”‘’]/.test(text.slice(error.offset, error.offset + error.length));
  const problem = curly ? 'a curly quote' : (PROBLEMS[printParseErrorCode(error.error)] ?? 'invalid JSON');
  return { problem, ...positionOf(text, error.offset) };
}

/** Collects what JSON.parse discards: each key's line, repeated keys and quirks. It also enforces the size limits. */
function scan(text: string, errors: ParseError[]): Pick<Document, 'quirks' | 'duplicates' | 'lineOf'> {
  const root: JsonKeyNode = {};
  const duplicates: { path: KeyPath; line: number }[] = [];
  const quirks = new Map<Quirk['kind'], Quirk>();
  const objects: { path: KeyPath; keys: Map<string, JsonKeyNode> }[] = [];
  let node = root;
  let depth = 0;
  let values = 0;
  let path: KeyPath = [];
  let arrays = 0;
  let comma: { line: number; column: number } | undefined;
  const note = (kind: Quirk['kind'], at: typeof comma): void => {
    if (at && !quirks.has(kind)) quirks.set(kind, { kind, ...at });
  };
  const counted = (): void => {
    comma = undefined;
    values += 1;
    if (values > MAX_VALUES) throw new LimitError('it holds too many values', `${MAX_VALUES / 1e6} million`);
  };
  const opened = (): void => {
    counted();
    depth += 1;
    if (depth > MAX_DEPTH) throw tooDeep();
  };
  const closed = (): void => {
    depth -= 1;
    note('trailing-comma', comma);
    comma = undefined;
  };
  visit(
    text,
    {
      onObjectBegin: () => {
        opened();
        if (arrays > 0) return;
        const keys = new Map<string, JsonKeyNode>();
        if (objects.length < MAX_KEY_DEPTH) node.children = keys;
        objects.push({ path, keys });
      },
      onObjectEnd: () => {
        closed();
        if (arrays === 0) objects.pop();
      },
      onArrayBegin: () => {
        opened();
        arrays += 1;
      },
      onArrayEnd: () => {
        closed();
        arrays -= 1;
      },
      onObjectProperty: (key, _offset, _length, line) => {
        const parent = objects.at(-1);
        if (arrays > 0 || !parent || objects.length > MAX_KEY_DEPTH) return;
        path = [...parent.path, key];
        if (parent.keys.has(key) && duplicates.length < MAX_DUPLICATES) duplicates.push({ path, line: line + 1 });
        node = { line: line + 1 };
        parent.keys.set(key, node);
      },
      onLiteralValue: counted,
      onError: (error, offset, length) => {
        if (errors.push({ error, offset, length }) > MAX_ERRORS) throw new TooManyErrors();
      },
      onSeparator: (character, _offset, _length, line, column) => {
        comma = character === ',' ? { line: line + 1, column: column + 1 } : undefined;
      },
      onComment: (_offset, _length, line, column) => note('comment', { line: line + 1, column: column + 1 }),
    },
    OPTIONS,
  );
  const lineOf = (keys: KeyPath): number | undefined =>
    keys.reduce<JsonKeyNode | undefined>((found, key) => found?.children?.get(key), root)?.line;
  return { quirks: [...quirks.values()], duplicates, lineOf };
}

/** Parses JSON. Comments and trailing commas are tolerated, and recorded as quirks. */
export const parseJsonDocument: Parser = withLimits((text) => {
  if (text.trim() === '') {
    return { value: {}, quirks: [{ kind: 'empty', line: 1, column: 1 }], duplicates: [], lineOf: () => undefined };
  }
  const errors: ParseError[] = [];
  const fault = (): Fault | undefined => errors[0] && faultOf(text, errors[0]);
  try {
    const scanned = scan(text, errors);
    const strict = parseJson(text);
    const value: unknown = strict === undefined ? (parse(text, [], OPTIONS) ?? {}) : strict;
    return { value, ...scanned, fault: fault() };
  } catch (error) {
    if (!(error instanceof TooManyErrors)) throw error;
    return { value: {}, quirks: [], duplicates: [], lineOf: () => undefined, fault: fault() };
  }
});
