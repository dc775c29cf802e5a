// The planned change to one file, in a repair or an undo, and the functions that work on a file's bytes.
import type { KeyPath } from '../files/document.js';
import { decode } from '../files/text-file.js';
import { valueAt } from '../model/record.js';
import { json } from './edit/json.js';
import { editLarge, largeValue } from './edit/large-json.js';
import { applyEdits, type ValueEdit, type SyntaxEditor, sameValue, startsWith } from './edit/syntax.js';
import { RefusalError } from './refusal-error.js';
import { encodeLike, sameBytes } from './store/file-bytes.js';

export type FileChange = {
  /** The path by which the client knows the file. */
  readonly file: string;
  /** The same path with its symbolic links resolved. */
  readonly target: string;
  /** Undefined where the file does not exist. */
  readonly before: Buffer | undefined;
  readonly after: Buffer | undefined;
  /** Undefined for a file that is changed as plain text, which has no edits or entries. */
  readonly syntax: SyntaxEditor | undefined;
  readonly edits: readonly ValueEdit[];
  /** The key paths of the server entries that the plan read in this file, whether or not it edits them. */
  readonly entries: readonly KeyPath[];
};

export type SyntaxOf = (file: string) => SyntaxEditor;

/** The TOML parser is loaded only when one of these files needs it. */
export async function loadSyntaxes(files: readonly string[]): Promise<SyntaxOf> {
  const isToml = (file: string): boolean => file.endsWith('.toml');
  const toml = files.some(isToml) ? (await import('./edit/toml.js')).toml : undefined;
  return (file) => (toml && isToml(file) ? toml : json);
}

export function textOf(bytes: Buffer | undefined, syntax?: SyntaxEditor): string {
  return bytes ? decode(bytes).text : (syntax?.blank ?? '');
}

/** False if decoding and encoding the file again would alter it, as it does with invalid bytes. */
export function isValidInEncoding(bytes: Buffer): boolean {
  return largeValue(bytes) !== undefined || bytes.equals(encodeLike(bytes, textOf(bytes)));
}

/** A memo for `valueOf`, by buffer. ~/.claude.json can have megabytes, and one plan reads it many times. */
const parsedValues = new WeakMap<Buffer, unknown>();

/** The parsed content, or undefined if it does not parse. A missing file counts as empty. */
export function valueOf(bytes: Buffer | undefined, syntax: SyntaxEditor): unknown {
  if (!bytes) return syntax.read(syntax.blank);
  if (!parsedValues.has(bytes))
    parsedValues.set(bytes, (syntax === json && largeValue(bytes)) || syntax.read(textOf(bytes)));
  return parsedValues.get(bytes);
}

/** The file's bytes after the edits, in its own encoding. Throws a `RefusalError` if they cannot be made safely. */
export function editBytes(bytes: Buffer | undefined, syntax: SyntaxEditor, edits: readonly ValueEdit[]): Buffer {
  if (bytes && syntax === json && largeValue(bytes) !== undefined) return editLarge(bytes, edits);
  const { text, value } = applyEdits(syntax, { text: textOf(bytes, syntax), value: valueOf(bytes, syntax) }, edits);
  const after = encodeLike(bytes, text);
  if (textOf(after) !== text)
    throw new RefusalError('The encoding of its file cannot hold the new text. Save it as UTF-8.');
  parsedValues.set(after, value);
  return after;
}

/** The outermost paths that the edits touch, each once. */
export function changedPaths(edits: readonly ValueEdit[]): KeyPath[] {
  const all = edits.flatMap((edit) => (edit.kind === 'move' ? [edit.path, edit.from] : [edit.path]));
  return all.filter((path, index) =>
    all.every((other, at) => !startsWith(path, other) || (other.length === path.length && at >= index)),
  );
}

export type EntryChange = { readonly path: KeyPath; readonly before: unknown; readonly after: unknown };

export function changedEntries({ syntax, entries, before, after }: FileChange): EntryChange[] {
  if (!syntax) return [];
  const [valueBefore, valueAfter] = [valueOf(before, syntax), valueOf(after, syntax)];
  return entries
    .map((path) => ({ path, before: valueAt(valueBefore, ...path), after: valueAt(valueAfter, ...path) }))
    .filter((entry) => !sameValue(entry.before, entry.after));
}

/** Equal for two changes that do the same to the same entries, whatever else their files hold. */
export function fingerprint(change: FileChange): string {
  const { target, syntax, before, after } = change;
  return JSON.stringify([target, syntax ? changedEntries(change) : [textOf(before), textOf(after)]]);
}

/** Applies the same edits to the file's current bytes. Undefined if an entry that the plan read has changed since. */
export function rebaseChange(change: FileChange, now: Buffer | undefined): FileChange | undefined {
  const { syntax, entries, edits, before } = change;
  if (sameBytes(before, now)) return change;
  if (!syntax || edits.length === 0) return undefined;
  const [valueBefore, current] = [valueOf(before, syntax), valueOf(now, syntax)];
  if (current === undefined) return undefined;
  const entriesUnchanged = entries.every((path) => sameValue(valueAt(valueBefore, ...path), valueAt(current, ...path)));
  return entriesUnchanged ? { ...change, before: now, after: editBytes(now, syntax, edits) } : undefined;
}
