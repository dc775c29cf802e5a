import { type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser';
import { parseJson } from '../model/record.js';
import type { Document, Fault, KeyPath, Parser, Quirk } from './document.js';
import { positionOf } from './text-file.js';

/** The deepest key that we point at: projects, folder, mcpServers, name, env, variable. */
const DEEPEST = 6;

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

/** One pass for what JSON.parse forgets: where each key is, and which were written twice. */
function survey(text: string): Pick<Document, 'quirks' | 'duplicates' | 'lineOf'> {
  const lines = new Map<string, number>();
  const duplicates: { path: KeyPath; line: number }[] = [];
  const quirks = new Map<Quirk['kind'], Quirk>();
  const objects: { path: KeyPath; keys: Set<string> }[] = [];
  let path: KeyPath = [];
  let arrays = 0;
  let comma: { line: number; column: number } | undefined;
  const note = (kind: Quirk['kind'], at: typeof comma): void => {
    if (at && !quirks.has(kind)) quirks.set(kind, { kind, ...at });
  };
  const closed = (): void => {
    note('trailing-comma', comma);
    comma = undefined;
  };
  visit(
    text,
    {
      onObjectBegin: () => {
        comma = undefined;
        if (arrays === 0) objects.push({ path, keys: new Set() });
      },
      onObjectEnd: () => {
        closed();
        if (arrays === 0) objects.pop();
      },
      onArrayBegin: () => {
        comma = undefined;
        arrays += 1;
      },
      onArrayEnd: () => {
        closed();
        arrays -= 1;
      },
      onObjectProperty: (key, _offset, _length, line) => {
        const parent = objects.at(-1);
        if (arrays > 0 || !parent || objects.length > DEEPEST) return;
        path = [...parent.path, key];
        if (parent.keys.has(key)) duplicates.push({ path, line: line + 1 });
        parent.keys.add(key);
        lines.set(path.join('\0'), line + 1);
      },
      onLiteralValue: () => {
        comma = undefined;
      },
      onSeparator: (character, _offset, _length, line, column) => {
        comma = character === ',' ? { line: line + 1, column: column + 1 } : undefined;
      },
      onComment: (_offset, _length, line, column) => note('comment', { line: line + 1, column: column + 1 }),
    },
    { allowTrailingComma: true },
  );
  return { quirks: [...quirks.values()], duplicates, lineOf: (keys) => lines.get(keys.join('\0')) };
}

/** JSON, with comments and trailing commas read past and noted. */
export const parseJsonDocument: Parser = (text) => {
  if (text.trim() === '') {
    return { value: {}, quirks: [{ kind: 'empty', line: 1, column: 1 }], duplicates: [], lineOf: () => undefined };
  }
  const strict = parseJson(text);
  if (strict !== undefined) return { value: strict, ...survey(text) };
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  return { value: value ?? {}, ...survey(text), fault: errors[0] && faultOf(text, errors[0]) };
};
