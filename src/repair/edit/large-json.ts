// A well-used ~/.claude.json has megabytes of history around a few entries. What an edit does not concern is folded
// away, the edit is made and checked on the little that is left, and the folded bytes go back as they were.
import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import type { KeyPath } from '../../files/document.js';
import { isRecord, parseJson, valueAt } from '../../model/record.js';
import { otherEnd, skipSpace, type JsonSpan } from '../../protocol/spans.js';
import { json } from './json.js';
import { applyEdits, type ValueEdit } from './syntax.js';

const LARGE = 64 * 1024;
const SMALLEST_FOLD = 128;
const MARK = `folded-${randomUUID()}-`;
const FOLD = new RegExp(`"${MARK}(\\d+)"`);

type ParsedLargeFile = {
  readonly value: unknown;
  /** Where values end, by where they start, so that a run of edits passes over each only once. */
  readonly ends: ReadonlyMap<number, number>;
};

const known = new WeakMap<Buffer, ParsedLargeFile>();

/** The value of a large file of strict JSON in plain UTF-8. Undefined for any other file. */
export function largeValue(bytes: Buffer): unknown {
  if (bytes.length < LARGE) return undefined;
  if (!known.has(bytes)) {
    known.set(bytes, { value: isUtf8(bytes) ? parseJson(bytes.toString()) : undefined, ends: new Map() });
  }
  return known.get(bytes)?.value;
}

/** The long values that lie neither on one of the paths nor under one. */
function bystanders(bytes: Buffer, paths: readonly KeyPath[]): JsonSpan[] {
  // One character for each byte.
  const text = bytes.toString('latin1');
  const ends = known.get(bytes)?.ends;
  const spans: JsonSpan[] = [];

  function pass(start: number, wanted: readonly KeyPath[]): number {
    if (wanted.length === 0 || wanted.some((path) => path.length === 0) || text[start] !== '{') {
      const end = ends?.get(start) ?? otherEnd(text, start, 1) + 1;
      if (wanted.length === 0 && end - start >= SMALLEST_FOLD) spans.push({ start, end });
      return end;
    }
    let at = skipSpace(text, start + 1, 1);
    while (text[at] === '"') {
      const afterKey = otherEnd(text, at, 1) + 1;
      const key = parseJson(bytes.toString('utf8', at, afterKey));
      const below = wanted.filter(([first]) => first === key).map((path) => path.slice(1));
      const value = skipSpace(text, skipSpace(text, afterKey, 1) + 1, 1);
      at = skipSpace(text, pass(value, below), 1);
      if (text[at] === ',') at = skipSpace(text, at + 1, 1);
    }
    return at + 1;
  }

  pass(skipSpace(text, 0, 1), paths);
  return spans;
}

/** No edit touches a folded value, so each is still where the original has it. */
function unfolded(value: unknown, original: unknown): unknown {
  if (typeof value === 'string' && value.startsWith(MARK)) return original;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unfolded(item, valueAt(original, key))]));
}

/** For a file that has a `largeValue`. */
export function editLarge(bytes: Buffer, edits: readonly ValueEdit[]): Buffer {
  const spans = bystanders(
    bytes,
    edits.flatMap((edit) => (edit.kind === 'move' ? [edit.from, edit.path] : [edit.path])),
  );
  const text =
    spans.map(({ start }, at) => `${bytes.toString('utf8', spans[at - 1]?.end, start)}"${MARK}${at}"`).join('') +
    bytes.toString('utf8', spans.at(-1)?.end);
  const made = applyEdits(json, { text, value: json.read(text) }, edits);

  const ends = new Map<number, number>();
  let size = 0;
  const pieces = made.text.split(FOLD).map((part, at) => {
    const span = at % 2 === 1 ? spans[Number(part)] : undefined;
    const piece = span ? bytes.subarray(span.start, span.end) : Buffer.from(part);
    if (span) ends.set(size, size + piece.length);
    size += piece.length;
    return piece;
  });
  const after = Buffer.concat(pieces);
  known.set(after, { value: unfolded(made.value, largeValue(bytes)), ends });
  return after;
}
