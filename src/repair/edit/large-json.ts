// Fast edits to a large JSON file: ~/.claude.json can have megabytes of history around a few entries. Each long value
// that the edit does not touch is "folded", that is, replaced by a short placeholder. The edit is made and checked on
// the small text that is left, and the placeholders are then replaced by the original bytes.
import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import type { KeyPath } from '../../files/document.js';
import { isRecord, parseJson, valueAt } from '../../model/record.js';
import { otherEnd, skipSpace, type JsonSpan } from '../../protocol/spans.js';
import { json } from './json.js';
import { applyEdits, type ValueEdit } from './syntax.js';

const MIN_LARGE_BYTES = 64 * 1024;
const MIN_FOLD_BYTES = 128;
const PLACEHOLDER_PREFIX = `folded-${randomUUID()}-`;
const PLACEHOLDER = new RegExp(`"${PLACEHOLDER_PREFIX}(\\d+)"`);

type ParsedLargeFile = {
  readonly value: unknown;
  /** The end offset of each folded value by its start offset, so that the next edit need not scan it again. */
  readonly ends: ReadonlyMap<number, number>;
};

/** A memo by buffer, so that megabytes are parsed once however often a plan reads them. */
const parsedFiles = new WeakMap<Buffer, ParsedLargeFile>();

/** The value of a large file of strict JSON in plain UTF-8. Undefined for any other file. */
export function largeValue(bytes: Buffer): unknown {
  if (bytes.length < MIN_LARGE_BYTES) return undefined;
  if (!parsedFiles.has(bytes)) {
    parsedFiles.set(bytes, { value: isUtf8(bytes) ? parseJson(bytes.toString()) : undefined, ends: new Map() });
  }
  return parsedFiles.get(bytes)?.value;
}

/** The long values that lie neither on one of the paths nor under one. */
function spansToFold(bytes: Buffer, paths: readonly KeyPath[]): JsonSpan[] {
  // Latin-1 has one character for each byte, so offsets in this text are offsets in the buffer.
  const text = bytes.toString('latin1');
  const ends = parsedFiles.get(bytes)?.ends;
  const spans: JsonSpan[] = [];

  function scanValue(start: number, wanted: readonly KeyPath[]): number {
    if (wanted.length === 0 || wanted.some((path) => path.length === 0) || text[start] !== '{') {
      const end = ends?.get(start) ?? otherEnd(text, start, 1) + 1;
      if (wanted.length === 0 && end - start >= MIN_FOLD_BYTES) spans.push({ start, end });
      return end;
    }
    let at = skipSpace(text, start + 1, 1);
    while (text[at] === '"') {
      const afterKey = otherEnd(text, at, 1) + 1;
      const key = parseJson(bytes.toString('utf8', at, afterKey));
      const below = wanted.filter(([first]) => first === key).map((path) => path.slice(1));
      const value = skipSpace(text, skipSpace(text, afterKey, 1) + 1, 1);
      at = skipSpace(text, scanValue(value, below), 1);
      if (text[at] === ',') at = skipSpace(text, at + 1, 1);
    }
    return at + 1;
  }

  scanValue(skipSpace(text, 0, 1), paths);
  return spans;
}

/** Replaces each placeholder with the original's value at the same key path. No edit moves a folded value. */
function unfolded(value: unknown, original: unknown): unknown {
  if (typeof value === 'string' && value.startsWith(PLACEHOLDER_PREFIX)) return original;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unfolded(item, valueAt(original, key))]));
}

/** Call it only for bytes for which `largeValue` is defined. */
export function editLarge(bytes: Buffer, edits: readonly ValueEdit[]): Buffer {
  const spans = spansToFold(
    bytes,
    edits.flatMap((edit) => (edit.kind === 'move' ? [edit.from, edit.path] : [edit.path])),
  );
  const text =
    spans
      .map(({ start }, at) => `${bytes.toString('utf8', spans[at - 1]?.end, start)}"${PLACEHOLDER_PREFIX}${at}"`)
      .join('') + bytes.toString('utf8', spans.at(-1)?.end);
  const result = applyEdits(json, { text, value: json.read(text) }, edits);

  const ends = new Map<number, number>();
  let size = 0;
  const pieces = result.text.split(PLACEHOLDER).map((part, at) => {
    const span = at % 2 === 1 ? spans[Number(part)] : undefined;
    const piece = span ? bytes.subarray(span.start, span.end) : Buffer.from(part);
    if (span) ends.set(size, size + piece.length);
    size += piece.length;
    return piece;
  });
  const after = Buffer.concat(pieces);
  parsedFiles.set(after, { value: unfolded(result.value, largeValue(bytes)), ends });
  return after;
}
