// Edits to a config's values, and the interface through which JSON and TOML apply them to text.
import type { KeyPath } from '../../files/document.js';
import { isRecord, valueAt } from '../../model/record.js';
import { RefusalError } from '../refusal-error.js';

export type ValueEdit =
  | { readonly kind: 'set'; readonly path: KeyPath; readonly value: unknown }
  | { readonly kind: 'remove'; readonly path: KeyPath }
  /** Within one file, so that the entry keeps its own text and comments. */
  | { readonly kind: 'move'; readonly from: KeyPath; readonly path: KeyPath };

/** Applies edits to the text of one file format, and leaves every other byte as it is. */
export type SyntaxEditor = {
  readonly name: 'json' | 'toml';
  /** What a new file starts from. */
  readonly blank: string;
  /** Undefined for text that does not parse. */
  readonly read: (text: string) => unknown;
  readonly set: (text: string, path: KeyPath, value: unknown) => string;
  readonly remove: (text: string, path: KeyPath) => string;
  readonly move: (text: string, from: KeyPath, path: KeyPath) => string;
};

export function startsWith(path: readonly unknown[], prefix: readonly unknown[]): boolean {
  return prefix.length <= path.length && prefix.every((key, index) => path[index] === key);
}

/** Equal as data, whatever the order of keys or the parser that made them. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => sameValue(item, b[index]));
  }
  if (a instanceof Date || b instanceof Date) return JSON.stringify(a) === JSON.stringify(b);
  if (!isRecord(a) || !isRecord(b)) return Object.is(a, b);
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameValue(a[key], valueAt(b, key)));
}

/** A copy with `value` at `path`, or with nothing there when `value` is undefined. */
export function withValue(root: unknown, [key, ...rest]: KeyPath, value: unknown): unknown {
  if (key === undefined) return value;
  if (root !== undefined && !isRecord(root)) throw new RefusalError(`The place for "${key}" is not an object.`);
  const child = withValue(valueAt(root, key), rest, value);
  return Object.fromEntries(Object.entries({ ...root, [key]: child }).filter(([, item]) => item !== undefined));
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

function editText(syntax: SyntaxEditor, text: string, edit: ValueEdit): string {
  if (edit.kind === 'set') return syntax.set(text, edit.path, edit.value);
  return edit.kind === 'move' ? syntax.move(text, edit.from, edit.path) : syntax.remove(text, edit.path);
}

type TextWithValue = { readonly text: string; readonly value: unknown };

/** Makes the edits, then reads the result back: it must differ from the original in those values and no other. */
export function applyEdits(syntax: SyntaxEditor, original: TextWithValue, edits: readonly ValueEdit[]): TextWithValue {
  const expected = edits.reduce(editedValue, original.value);
  const text = edits.reduce((current, edit) => editText(syntax, current, edit), original.text);
  const value = syntax.read(text);
  const removedPaths = edits.flatMap((edit) =>
    edit.kind === 'set' ? [] : [edit.kind === 'move' ? edit.from : edit.path],
  );
  if (sameValue(removedPaths.reduce(withoutEmptyAbove, value), removedPaths.reduce(withoutEmptyAbove, expected)))
    return { text, value };
  throw new RefusalError('The edit would change more than this entry. Look for a key that is written twice.');
}
