// One file's share of a repair or an undo.
import type { KeyPath } from '../files/document.js';
import { decode } from '../files/text-file.js';
import { valueAt } from '../model/record.js';
import { json } from './edit/json.js';
import { editLarge, largeValue } from './edit/large-json.js';
import { applyEdits, type ValueEdit, type SyntaxEditor, sameValue, startsWith } from './edit/syntax.js';
import { RefusalError } from './refusal-error.js';
import { encodeLike, sameBytes } from './store/file-bytes.js';

export type FileChange = {
  /** As the client names it, and where that really is. */
  readonly file: string;
  readonly target: string;
  /** Undefined where the file does not exist. */
  readonly before: Buffer | undefined;
  readonly after: Buffer | undefined;
  /** Undefined for a file that is changed as plain text, which has no edits or entries. */
  readonly syntax: SyntaxEditor | undefined;
  readonly edits: readonly ValueEdit[];
  /** The entries that the change was planned from, whether or not it alters them. */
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

/** False when a write would alter bytes that are not valid in the file's encoding. */
export function survivesRewriting(bytes: Buffer): boolean {
  return largeValue(bytes) !== undefined || bytes.equals(encodeLike(bytes, textOf(bytes)));
}

/** A well-used ~/.claude.json has megabytes, and a plan asks about it many times. */
const values = new WeakMap<Buffer, unknown>();

export function valueOf(bytes: Buffer | undefined, syntax: SyntaxEditor): unknown {
  if (!bytes) return syntax.read(syntax.blank);
  if (!values.has(bytes)) values.set(bytes, (syntax === json && largeValue(bytes)) || syntax.read(textOf(bytes)));
  return values.get(bytes);
}

export function edited(bytes: Buffer | undefined, syntax: SyntaxEditor, edits: readonly ValueEdit[]): Buffer {
  if (bytes && syntax === json && largeValue(bytes) !== undefined) return editLarge(bytes, edits);
  const { text, value } = applyEdits(syntax, { text: textOf(bytes, syntax), value: valueOf(bytes, syntax) }, edits);
  const after = encodeLike(bytes, text);
  if (textOf(after) !== text)
    throw new RefusalError('The encoding of its file cannot hold the new text. Save it as UTF-8.');
  values.set(after, value);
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
  const [old, made] = [valueOf(before, syntax), valueOf(after, syntax)];
  return entries
    .map((path) => ({ path, before: valueAt(old, ...path), after: valueAt(made, ...path) }))
    .filter((entry) => !sameValue(entry.before, entry.after));
}

/** Equal for two changes that do the same to the same entries, whatever else their files hold. */
export function fingerprint(change: FileChange): string {
  const { target, syntax, before, after } = change;
  return JSON.stringify([target, syntax ? changedEntries(change) : [textOf(before), textOf(after)]]);
}

/** The same change to the file as it is now. Undefined if what it was planned from is no longer so. */
export function rebased(change: FileChange, now: Buffer | undefined): FileChange | undefined {
  const { syntax, entries, edits, before } = change;
  if (sameBytes(before, now)) return change;
  if (!syntax || edits.length === 0) return undefined;
  const [old, current] = [valueOf(before, syntax), valueOf(now, syntax)];
  if (current === undefined) return undefined;
  const holds = entries.every((path) => sameValue(valueAt(old, ...path), valueAt(current, ...path)));
  return holds ? { ...change, before: now, after: edited(now, syntax, edits) } : undefined;
}
