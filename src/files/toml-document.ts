import { parse, TomlError } from 'smol-toml';
import { mergeTables } from '../model/merge-tables.js';
import { isRecord, type UnknownRecord } from '../model/record.js';
import type { Fault, KeyPath, Parser } from './document.js';

/** Strings, comments and the marks that give a file its shape. An unclosed one-line string ends with its line. */
const TOKEN =
  /"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\[^\n]|[^"\\\n])*"?|'[^'\n]*'?|#[^\n]*|[[\]{}=,\n]|[^"'#[\]{}=,\n]+/gs;

type Key = { readonly path: KeyPath; readonly line: number; readonly offset: number; readonly isHeader: boolean };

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

/** Where each header and key stands, which smol-toml does not keep. Keys inside arrays have no path. */
function keysOf(text: string): Key[] {
  const keys: Key[] = [];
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
      keys.push({ path: table, line, offset: header, isHeader: true });
      header = undefined;
    } else if (token === '=') {
      const parent = atTop ? table : open.at(-1);
      assigned = parent && [...parent, ...partsOf(words)];
      if (assigned) keys.push({ path: assigned, line, offset: index, isHeader: false });
      inValue = true;
    } else if (token === '[' || token === '{') {
      open.push(token === '{' ? assigned : undefined);
      assigned = undefined;
    } else if (token === ']' || token === '}') {
      open.pop();
      assigned = undefined;
    } else if (token === '\n' && atTop) inValue = false;
    words = /^[[\]{}=,\n#]/.test(token) ? '' : words + token;
    line += token.split('\n').length - 1;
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

/** TOML. A key written twice is a fault here, so there are never `duplicates`. */
export const parseTomlDocument: Parser = (text) => {
  let keys: Key[] | undefined;
  const lineOf = (path: KeyPath): number | undefined => {
    keys ??= keysOf(text);
    const within = keys.filter((key) => path.every((part, at) => key.path[at] === part));
    return (within.find((key) => key.path.length === path.length) ?? within[0])?.line;
  };
  const rest = { quirks: [], duplicates: [], lineOf };
  try {
    return { ...rest, value: read(text) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Each table is read alone, so that the servers of a broken file can still be shown.
    keys = keysOf(text);
    const starts = [0, ...keys.filter(({ isHeader }) => isHeader).map(({ offset }) => offset)];
    const value = starts.map((start, at) => salvage(text.slice(start, starts[at + 1]))).reduce(mergeTables);
    return { ...rest, value, fault: faultOf(text, error) };
  }
};
