// Editing JSON text in place, keeping its layout and comments. jsonc-parser's own `modify` is not used: it reformats
// the lines around an edit and drops comments beside a removed key.
import { type Node, type ParseError, parse, parseTree } from 'jsonc-parser';
import type { KeyPath } from '../../files/document.js';
import { parseJson, valueAt } from '../../model/record.js';
import { RefusalError } from '../refusal-error.js';
import {
  editArray,
  indentAt,
  insertItems,
  type BracketedList,
  lineEnding,
  removeItem,
  splice,
  startsLine,
} from './list.js';
import { type EditSite, type SyntaxEditor, withValue } from './syntax.js';

const LENIENT = { allowTrailingComma: true };

function read(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parseJson(text) ?? parse(text, errors, LENIENT);
  return errors.length > 0 ? undefined : value;
}

function treeOf(text: string): Node {
  const tree = parseTree(text, [], LENIENT);
  if (!tree) throw new RefusalError('The file is not JSON.');
  return tree;
}

function listOf({ offset, length, children = [] }: Node): BracketedList {
  const items = children.map((child) => ({ start: child.offset, end: child.offset + child.length }));
  return { start: offset, end: offset + length, items };
}

/** Of a key that is written twice, the last one counts. */
function indexOf(object: Node, key: string | undefined): number {
  if (object.type !== 'object') return -1;
  return object.children?.findLastIndex((property) => property.children?.[0]?.value === key) ?? -1;
}

/** The deepest node on the path, and the keys that are left. */
function descend(node: Node, path: KeyPath): { readonly node: Node; readonly rest: KeyPath } {
  const child = path.length > 0 ? node.children?.[indexOf(node, path[0])]?.children?.[1] : undefined;
  return child ? descend(child, path.slice(1)) : { node, rest: path };
}

const spaceAfterColon = (text: string): string => (!text.includes('": ') && /":[^\s]/.test(text) ? '' : ' ');
const indentUnit = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

/** Over several lines from `indent`, or on one line when there is none. */
function render(text: string, value: unknown, indent?: string): string {
  if (indent !== undefined)
    return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', lineEnding(text) + indent);
  if (spaceAfterColon(text) === '') return JSON.stringify(value);
  return JSON.stringify(value, null, 1)
    .replace(/(?<=\[)\n *|\n *(?=\])/g, '')
    .replace(/\n */g, ' ');
}

function insert(text: string, object: Node, key: string, source: (indent?: string) => string): string {
  const list = listOf(object);
  const property = (indent?: string): string => `${JSON.stringify(key)}:${spaceAfterColon(text)}${source(indent)}`;
  const last = list.items.at(-1);
  if (last) {
    const index = (key === 'args' && indexOf(object, 'command') + 1) || list.items.length;
    const indent = startsLine(text, last.start) ? indentAt(text, last.start) : undefined;
    return insertItems(text, list, index, [property(indent)], spaceAfterColon(text));
  }
  if (object.parent && !startsLine(text, object.parent.offset)) return insertItems(text, list, 0, [property()]);
  const outer = indentAt(text, list.start);
  const inner = outer + indentUnit(text);
  const comments = text.slice(list.start + 1, list.end - 1).trimEnd();
  const eol = lineEnding(text);
  return splice(text, list.start + 1, list.end - 1, comments + eol + inner + property(inner) + eol + outer);
}

function set(text: string, node: Node, [key, ...below]: KeyPath, value: unknown): string {
  if (key !== undefined) {
    return insert(text, node, key, (indent) => render(text, withValue(undefined, below, value), indent));
  }
  const { start, end } = listOf(node);
  const source = text.slice(start, end);
  const before = read(source);
  if (Array.isArray(before) && Array.isArray(value)) {
    const style = { locate: (array: string) => listOf(treeOf(array)), render: (item: unknown) => render(text, item) };
    return splice(text, start, end, editArray(source, before, value, { ...style, space: spaceAfterColon(text) }));
  }
  return splice(text, start, end, render(text, value, source.includes('\n') ? indentAt(text, start) : undefined));
}

function sitesIn(parsed: string): (path: KeyPath) => EditSite {
  const tree = treeOf(parsed);
  return (path) => {
    const { node, rest } = descend(tree, path);
    return { start: node.offset, end: node.offset + node.length, write: (text, value) => set(text, node, rest, value) };
  };
}

function remove(text: string, path: KeyPath): string {
  const { node, rest } = descend(treeOf(text), path.slice(0, -1));
  return rest.length > 0 ? text : removeItem(text, listOf(node), indexOf(node, path.at(-1)));
}

function move(text: string, from: KeyPath, path: KeyPath): string {
  const old = listOf(descend(treeOf(text), from).node);
  const added = sitesIn(text)(path).write(text, valueAt(read(text), ...from));
  const made = listOf(descend(treeOf(added), path).node);
  const source = text
    .slice(old.start, old.end)
    .replaceAll(`\n${indentAt(text, old.start)}`, () => `\n${indentAt(added, made.start)}`);
  return remove(splice(added, made.start, made.end, source), from);
}

export const json: SyntaxEditor = { name: 'json', blank: '{}\n', read, sitesIn, remove, move };
