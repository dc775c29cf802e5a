import { parse, TomlError } from 'smol-toml';
import { mergeTables } from '../model/merge-tables.js';
import { isRecord, type UnknownRecord } from '../model/record.js';
import { type Fault, type KeyPath, type Parser, withLimits } from './document.js';
import { LimitError, MAX_BLOCKING_MS, MAX_DEPTH, tooDeep, withinTime } from './parser-limits.js';
import { MEBIBYTE } from './text-file.js';

const MAX_SIZE = 2 * MEBIBYTE;
/** The most tables that are recovered from a broken file. */
const MAX_SALVAGED = 500;

/** Matches strings, comments, punctuation and the text between. An unclosed one-line string ends with its line. */
const TOKEN =
  /"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\[^\n]|[^"\\\n])*"?|'[^'\n]*'?|#[^\n]*|[[\]{}=,\n]|[^"'#[\]{}=,\n]+/gs;

type TomlKey = { readonly path: KeyPath; readonly line: number; readonly offset: number; readonly isHeader: boolean };

/** An integer beyond 2^53 is valid TOML. */
function read(text: string): UnknownRecord {
  return parse(text, { integersAsBigInt: 'asNeeded' });
}

function salvage(text: string): UnknownRecord {
  try {
    return read(text);
  } catch {
    return {};
  }
}

/** The parts of a dotted key. The library undoes any quoting. */
function partsOf(key: string): string[] {
  if (!/["']/.test(key)) return key.split('.').map((part) => part.trim());
  const descend = (value: unknown): string[] =>
    isRecord(value) ? Object.entries(value).flatMap(([part, rest]) => [part, ...descend(rest)]) : [];
  return descend(salvage(`${key} = 0`));
}

/**
 * The position of each table header and key outside arrays, which smol-toml does not keep. toml-eslint-parser does, but
 * it is several times slower, overflows the stack on a long string, and yields nothing for a broken file.
 */
function keysOf(text: string): TomlKey[] {
  const keys: TomlKey[] = [];
  /** For each open bracket, the path of its inline table. */
  const open: (KeyPath | undefined)[] = [];
  let table: KeyPath = [];
  let assigned: KeyPath | undefined;
  let header: number | undefined;
  let inValue = false;
  let words = '';
  let line = 1;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const atTop = open.length === 0;
    if (token === '[' && atTop && !inValue) header ??= index;
    else if (token === ']' && header !== undefined) {
      table = partsOf(words);
      if (table.length > MAX_DEPTH) throw tooDeep();
      keys.push({ path: table, line, offset: header, isHeader: true });
      header = undefined;
    } else if (token === '=') {
      const parent = atTop ? table : open.at(-1);
      assigned = parent && [...parent, ...partsOf(words)];
      if (assigned && assigned.length > MAX_DEPTH) throw tooDeep();
      if (assigned) keys.push({ path: assigned, line, offset: index, isHeader: false });
      inValue = true;
    } else if (token === '[' || token === '{') {
      if (open.length >= MAX_DEPTH) throw tooDeep();
      open.push(token === '{' ? assigned : undefined);
      assigned = undefined;
    } else if (token === ']' || token === '}') {
      open.pop();
      assigned = undefined;
    } else if (token === '\n' && atTop) inValue = false;
    words = /^[[\]{}=,\n#]/.test(token) ? '' : words + token;
    if (token.includes('\n')) line += token.split('\n').length - 1;
  }
  return keys;
}

/** Only the first line of the library's message is kept: the rest quotes the file, secrets and all. */
function faultOf(text: string, { message, line, column }: TomlError): Fault {
  const problem = message.split('\n', 1)[0]?.replace('Invalid TOML document: ', '') ?? '';
  if (problem.includes('redefine')) return { problem: 'a table or key is written twice', line, column };
  const curly = /[“”‘’]/.test(text.split('\n')[line - 1]?.[column - 1] ?? '');
  return { problem: curly ? 'a curly quote' : `invalid TOML: ${problem}`, line, column };
}

/** A key and its line. For a key that is only implied by a longer one (`a` in `[a.b]`), the first such line. */
type TomlKeyNode = { line: number; isNamed: boolean; children?: Map<string, TomlKeyNode> };

function lineFinder(keys: readonly TomlKey[]): (path: KeyPath) => number | undefined {
  const root: TomlKeyNode = { line: 1, isNamed: false };
  for (const { path, line } of keys) {
    let node = root;
    for (const part of path) {
      node.children ??= new Map();
      const child = node.children.get(part) ?? { line, isNamed: false };
      node.children.set(part, child);
      node = child;
    }
    if (!node.isNamed) Object.assign(node, { line, isNamed: true });
  }
  return (path) => path.reduce<TomlKeyNode | undefined>((node, part) => node?.children?.get(part), root)?.line;
}

const parseToml: Parser = (text) => {
  const keys = keysOf(text);
  const rest = { quirks: [], duplicates: [], lineOf: lineFinder(keys) };
  try {
    return { ...rest, value: read(text) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Each table is read alone, so that the servers of a broken file can still be shown.
    const starts = [0, ...keys.filter(({ isHeader }) => isHeader).map(({ offset }) => offset)];
    const tables = starts.slice(0, MAX_SALVAGED).map((start, at) => salvage(text.slice(start, starts[at + 1])));
    return { ...rest, value: tables.reduce(mergeTables), fault: faultOf(text, error) };
  }
};

/** TOML. A key written twice is a fault here, so there are never `duplicates`. */
export const parseTomlDocument: Parser = withLimits((text) => {
  if (text.length > MAX_SIZE) throw new LimitError('it is too large', `${MAX_SIZE / MEBIBYTE} MiB of TOML`);
  const parsed = withinTime(2 * MAX_BLOCKING_MS, () => parseToml(text));
  if (!parsed) throw new LimitError('it takes too long to read', `${(2 * MAX_BLOCKING_MS) / 1000} s`);
  return parsed.result;
});
