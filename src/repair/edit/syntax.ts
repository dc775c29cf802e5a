// Edits to a config's values, and the interface through which JSON and TOML apply them to text.
import type { KeyPath } from '../../files/document.js';
import { isRecord, valueAt } from '../../model/record.js';
import type { JsonSpan } from '../../protocol/spans.js';
import { RefusalError } from '../refusal-error.js';

export type ValueEdit =
  | { readonly kind: 'set'; readonly path: KeyPath; readonly value: unknown }
  | { readonly kind: 'remove'; readonly path: KeyPath }
  /** Within one file, so that the entry keeps its own text and comments. */
  | { readonly kind: 'move'; readonly from: KeyPath; readonly path: KeyPath };

/** The part of a text that setting one value needs. `write` may be given that text with changes after `end`. */
export type EditSite = JsonSpan & { readonly write: (text: string, value: unknown) => string };

/** Applies edits to the text of one file format, and leaves every other byte as it is. */
export type SyntaxEditor = {
  readonly name: 'json' | 'toml';
  /** What a new file starts from. */
  readonly blank: string;
  /** Undefined for text that does not parse. */
  readonly read: (text: string) => unknown;
  /** Parses the text once, however many values are to be set in it. */
  readonly sitesIn: (text: string) => (path: KeyPath) => EditSite;
  readonly remove: (text: string, path: KeyPath) => string;
  readonly move: (text: string, from: KeyPath, path: KeyPath) => string;
};

export function startsWith(path: readonly unknown[], prefix: readonly unknown[]): boolean {
  return prefix.length <= path.length && prefix.every((key, index) => path[index] === key);
}

/** Equal as data, whatever the order of keys or the parser that made them. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => sameValue(item, b[index]));
  }
  if (a instanceof Date || b instanceof Date) return JSON.stringify(a) === JSON.stringify(b);
  if (!isRecord(a) || !isRecord(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameValue(a[key], valueAt(b, key)));
}

/** A copy with `value` at `path`, or with nothing there when `value` is undefined. */
export function withValue(root: unknown, [key, ...rest]: KeyPath, value: unknown): unknown {
  if (key === undefined) return value;
  if (root !== undefined && !isRecord(root)) throw new RefusalError(`The place for "${key}" is not an object.`);
  const child = withValue(valueAt(root, key), rest, value);
  const copy = { ...root, [key]: child };
  if (child === undefined) delete copy[key];
  return copy;
}

/**
 * Drops the tables above `path` that are empty. In TOML an implicit table vanishes with its last key, which is no
 * unintended change.
 */
function withoutEmptyAbove(root: unknown, path: KeyPath): unknown {
  const parent = path.slice(0, -1);
  const table = valueAt(root, ...parent);
  if (parent.length === 0 || (table !== undefined && !sameValue(table, {}))) return root;
  return withoutEmptyAbove(table === undefined ? root : withValue(root, parent, undefined), parent);
}

export function editedValue(root: unknown, edit: ValueEdit): unknown {
  if (edit.kind !== 'move') return withValue(root, edit.path, edit.kind === 'set' ? edit.value : undefined);
  return withValue(withValue(root, edit.path, valueAt(root, ...edit.from)), edit.from, undefined);
}

type SetEdit = Extract<ValueEdit, { kind: 'set' }>;

/**
 * One parse serves all the edits whose sites do not overlap: they are made from the end of the text backwards, so that
 * the offsets of the rest stay true. An edit that overlaps an earlier one waits for the next parse.
 */
function setAll(syntax: SyntaxEditor, original: string, edits: readonly SetEdit[]): string {
  let text = original;
  let waiting = edits;
  while (waiting.length > 0) {
    const siteOf = syntax.sitesIn(text);
    const located = waiting.map((edit) => ({ edit, ...siteOf(edit.path) }));
    const ready = new Set(
      located.filter((one) => located.find(({ start, end }) => start <= one.end && one.start <= end) === one),
    );
    for (const { edit, write } of [...ready].sort((a, b) => b.start - a.start)) text = write(text, edit.value);
    waiting = located.filter((one) => !ready.has(one)).map(({ edit }) => edit);
  }
  return text;
}

function editText(syntax: SyntaxEditor, original: string, edits: readonly ValueEdit[]): string {
  let text = original;
  const sets: SetEdit[] = [];
  for (const edit of edits) {
    if (edit.kind === 'set') {
      sets.push(edit);
      continue;
    }
    text = setAll(syntax, text, sets.splice(0));
    text = edit.kind === 'move' ? syntax.move(text, edit.from, edit.path) : syntax.remove(text, edit.path);
  }
  return setAll(syntax, text, sets);
}

type TextWithValue = { readonly text: string; readonly value: unknown };

/** Makes the edits, then reads the result back: it must differ from the original in those values and no other. */
export function applyEdits(syntax: SyntaxEditor, original: TextWithValue, edits: readonly ValueEdit[]): TextWithValue {
  const expected = edits.reduce(editedValue, original.value);
  const text = editText(syntax, original.text, edits);
  const value = syntax.read(text);
  const removedPaths = edits.flatMap((edit) =>
    edit.kind === 'set' ? [] : [edit.kind === 'move' ? edit.from : edit.path],
  );
  if (sameValue(removedPaths.reduce(withoutEmptyAbove, value), removedPaths.reduce(withoutEmptyAbove, expected)))
    return { text, value };
  throw new RefusalError('The edit would change more than this entry. Look for a key that is written twice.');
}
