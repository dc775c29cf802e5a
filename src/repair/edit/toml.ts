// Editing TOML text in place. toml-eslint-parser says where each key and value is, and smol-toml what the values are.
import { parse as parseValues } from 'smol-toml';
import { type AST, parseTOML } from 'toml-eslint-parser';
import type { KeyPath } from '../../files/document.js';
import { isRecord, valueAt } from '../../model/record.js';
import {
  editArray,
  endOfLine,
  indentAt,
  insertItems,
  type BracketedList,
  lineEnding,
  removeItem,
  splice,
} from './list.js';
import { type EditSite, type SyntaxEditor, startsWith, withValue } from './syntax.js';
import { tomlKey, tomlValue } from './toml-text.js';

type TomlPair = { readonly path: KeyPath; readonly node: AST.TOMLKeyValue };
type TomlOutline = { readonly pairs: readonly TomlPair[]; readonly tables: readonly AST.TOMLTable[] };

const parse = (text: string): AST.TOMLProgram => parseTOML(text, { tomlVersion: '1.1' });
const keysOf = ({ keys }: AST.TOMLKey): KeyPath => keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value));

/** Not by toml-eslint-parser's `getStaticTOMLValue`: on a `[__proto__]` table it writes to `Object.prototype`. */
function read(text: string): unknown {
  try {
    return parseValues(text, { integersAsBigInt: 'asNeeded' });
  } catch {
    return undefined;
  }
}

function pairsOf(node: AST.TOMLKeyValue, above: KeyPath): TomlPair[] {
  const path = [...above, ...keysOf(node.key)];
  const inner = node.value.type === 'TOMLInlineTable' ? node.value.body : [];
  return [{ path, node }, ...inner.flatMap((child) => pairsOf(child, path))];
}

function outlineOf(text: string): TomlOutline {
  const { body } = parse(text).body[0];
  return {
    tables: body.filter((node) => node.type === 'TOMLTable'),
    pairs: body.flatMap((node) =>
      node.type === 'TOMLTable'
        ? node.body.flatMap((pair) => pairsOf(pair, node.resolvedKey.map(String)))
        : pairsOf(node, []),
    ),
  };
}

function listOf(node: AST.TOMLArray | AST.TOMLInlineTable, shift = 0): BracketedList {
  const span = ({ range }: AST.TOMLNode): { start: number; end: number } => ({
    start: range[0] - shift,
    end: range[1] - shift,
  });
  return { ...span(node), items: (node.type === 'TOMLArray' ? node.elements : node.body).map(span) };
}

function locateArray(source: string): BracketedList {
  const value = outlineOf(`a=${source}`).pairs[0]?.node.value;
  return value?.type === 'TOMLArray' ? listOf(value, 'a='.length) : { start: 0, end: source.length, items: [] };
}

function replace(text: string, node: AST.TOMLContentNode, value: unknown): string {
  const source = text.slice(...node.range);
  const literal = /^(?:\[\s*)?'/.test(source);
  const render = (item: unknown): string => tomlValue(item, literal);
  const before = valueAt(read(`a=${source}`), 'a');
  if (!Array.isArray(before) || !Array.isArray(value)) return splice(text, ...node.range, render(value));
  const style = { locate: locateArray, render, space: ' ' };
  return splice(text, ...node.range, editArray(source, before, value, style));
}

function addLine(text: string, after: AST.TOMLKeyValue | AST.TOMLTable, line: string): string {
  const at = endOfLine(text, after.range[1]);
  return splice(text, at, at, lineEnding(text) + indentAt(text, after.range[0]) + line);
}

function addTable(text: string, path: KeyPath, fields: unknown): string {
  const eol = lineEnding(text);
  const lines = Object.entries(isRecord(fields) ? fields : {}).map(([key, value]) => assignment([key], value));
  const gap = text === '' ? '' : text.endsWith('\n') ? eol : eol + eol;
  return text + gap + [`[${tomlKey(path)}]`, ...lines, ''].join(eol);
}

function assignment(keys: KeyPath, value: unknown): string {
  return `${tomlKey(keys)} = ${tomlValue(value)}`;
}

function siteOf({ pairs, tables }: TomlOutline, path: KeyPath): EditSite {
  const within = ({ range: [start, end] }: AST.TOMLNode, write: EditSite['write']): EditSite => ({ start, end, write });
  const anywhere = (write: EditSite['write']): EditSite => ({ start: 0, end: Infinity, write });
  const holder = pairs.findLast((pair) => startsWith(path, pair.path));
  if (holder?.path.length === path.length)
    return within(holder.node, (text, value) => replace(text, holder.node.value, value));
  if (holder?.node.value.type === 'TOMLInlineTable') {
    const list = listOf(holder.node.value);
    const keys = path.slice(holder.path.length);
    return within(holder.node, (text, value) => insertItems(text, list, list.items.length, [assignment(keys, value)]));
  }
  const [table] = tables
    .filter(({ resolvedKey }) => resolvedKey.length < path.length && startsWith(path, resolvedKey))
    .sort((a, b) => b.resolvedKey.length - a.resolvedKey.length);
  const depth = table?.resolvedKey.length ?? 0;
  const rest = path.slice(depth);
  const own = pairs.filter(({ node }) => (table ? node.parent === table : node.parent.type === 'TOMLTopLevelTable'));
  // A table that dotted keys have made can only be added to in the same way.
  const dotted = own.findLast((pair) => pair.path[depth] === rest[0]);
  if (dotted) return anywhere((text, value) => addLine(text, dotted.node, assignment(rest, value)));
  const write: EditSite['write'] = (text, value) => {
    if (table && (depth > 1 || (rest.length === 1 && !isRecord(value)))) {
      const command = rest[0] === 'args' ? own.find((pair) => pair.path[depth] === 'command') : undefined;
      return addLine(text, (command ?? own.at(-1))?.node ?? table, assignment(rest, value));
    }
    if (isRecord(value)) return addTable(text, path, value);
    return addTable(text, path.slice(0, -1), withValue(undefined, path.slice(-1), value));
  };
  return table && depth > 1 ? within(table, write) : anywhere(write);
}

function sitesIn(text: string): (path: KeyPath) => EditSite {
  const outline = outlineOf(text);
  return (path) => siteOf(outline, path);
}

function removeLines(text: string, [from, to]: readonly [number, number], withGap: boolean): string {
  const start = from - indentAt(text, from).length;
  const before = text.slice(0, start);
  const after = text.slice(endOfLine(text, to)).replace(/^\r?\n/, '');
  // The blank line that set a table apart goes with it.
  if (!withGap || !/^(?:\r?\n|$)/.test(after)) return before + after;
  return before === '' ? after.replace(/^\r?\n/, '') : before.replace(/(?<=\n)\r?\n$/, '') + after;
}

function remove(text: string, path: KeyPath): string {
  const { pairs, tables } = outlineOf(text);
  const table = tables.find(({ resolvedKey }) => startsWith(resolvedKey, path));
  if (table) return remove(removeLines(text, table.range, true), path);
  const pair = pairs.find((one) => startsWith(one.path, path))?.node;
  if (!pair) return text;
  const { parent } = pair;
  if (parent.type !== 'TOMLInlineTable') return remove(removeLines(text, pair.range, false), path);
  return remove(removeItem(text, listOf(parent), parent.body.indexOf(pair)), path);
}

function move(text: string, from: KeyPath, path: KeyPath): string {
  const headers = outlineOf(text).tables.filter(({ resolvedKey }) => startsWith(resolvedKey, from));
  if (!headers.some(({ resolvedKey }) => resolvedKey.length === from.length)) {
    return remove(sitesIn(text)(path).write(text, valueAt(read(text), ...from)), from);
  }
  return headers.reduceRight(
    (edited, { key }) => splice(edited, ...key.range, tomlKey([...path, ...keysOf(key).slice(from.length)])),
    text,
  );
}

export const toml: SyntaxEditor = { name: 'toml', blank: '', read, sitesIn, remove, move };
