// Adding to and taking from a bracketed, comma-separated list, in the layout that it has. JSON and TOML share this.
import type { JsonSpan } from '../../protocol/spans.js';
import { sameValue } from './syntax.js';

/** `start` is at the opening bracket and `end` just past the closing one. */
export type BracketedList = JsonSpan & { readonly items: readonly JsonSpan[] };

/** White space and comments, in either language. */
const GAP = /(?:\s|\/\*[\s\S]*?\*\/|(?:\/\/|#)[^\r\n]*)*/y;
const REST_OF_LINE = /(?:[ \t]*\/\*[\s\S]*?\*\/)*(?:[ \t]*(?:\/\/|#)[^\r\n]*|[ \t]+(?=[\r\n]))?/y;

function skip(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return offset + (pattern.exec(text)?.[0].length ?? 0);
}

export function splice(text: string, start: number, end: number, inserted = ''): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

export function lineEnding(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

function lineUpTo(text: string, offset: number): string {
  return offset === 0 ? '' : text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset);
}

export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(lineUpTo(text, offset))?.[0] ?? '';
}

export function startsLine(text: string, offset: number): boolean {
  return /^[ \t]*$/.test(lineUpTo(text, offset));
}

/** Past any comment that follows on the same line. */
export function endOfLine(text: string, offset: number): number {
  return skip(REST_OF_LINE, text, offset);
}

function commaAfter(text: string, item: JsonSpan): number | undefined {
  const at = skip(GAP, text, item.end);
  return text[at] === ',' ? at : undefined;
}

/** Inserts items before `index`. In a one-line list too short to show its own spacing, `space` follows each comma. */
export function insertItems(
  text: string,
  list: BracketedList,
  index: number,
  sources: readonly string[],
  space = ' ',
): string {
  if (sources.length === 0) return text;
  const previous = list.items[index - 1];
  const next = list.items[index];
  const neighbour = next ?? previous;
  const [first, second] = list.items;
  const separator = (first && second && /^, ?$/.exec(text.slice(first.end, second.start))?.[0]) || `,${space}`;
  if (!neighbour) return splice(text, list.start + 1, list.start + 1, sources.join(separator));
  if (!startsLine(text, neighbour.start)) {
    const joined = sources.join(separator);
    return next
      ? splice(text, next.start, next.start, joined + separator)
      : splice(text, neighbour.end, neighbour.end, separator + joined);
  }
  const lead = lineEnding(text) + indentAt(text, neighbour.start);
  const lines = sources.map((source) => lead + source).join(',');
  const comma = previous ? commaAfter(text, previous) : list.start;
  const at = endOfLine(text, comma === undefined ? neighbour.end : comma + 1);
  if (comma !== undefined) return splice(text, at, at, `${lines},`);
  return splice(splice(text, at, at, lines), neighbour.end, neighbour.end, ',');
}

/** Comments beside the item stay. */
export function removeItem(text: string, list: BracketedList, index: number): string {
  const item = list.items[index];
  if (!item) return text;
  const previous = list.items[index - 1];
  const comma = commaAfter(text, item);
  const rest = comma === undefined ? text : splice(text, comma, comma + 1);
  const inside =
    rest.slice(list.start + 1, item.start) + rest.slice(item.end, list.end - (comma === undefined ? 1 : 2));
  if (inside.trim() === '') return splice(text, list.start + 1, list.end - 1);

  const after = skip(/[ \t]*/y, rest, item.end);
  const endsLine = /[\r\n]/.test(rest[after] ?? '');
  const lineStart = item.start - lineUpTo(text, item.start).length;
  let removed: string;
  if (startsLine(text, item.start)) {
    removed = endsLine ? splice(rest, lineStart, skip(/\r?\n/y, rest, after)) : splice(rest, item.start, after);
  } else if (comma !== undefined && !endsLine) removed = splice(rest, item.start, after);
  else removed = splice(rest, text.slice(0, item.start).trimEnd().length, item.end);
  const dangling = comma === undefined && previous ? commaAfter(text, previous) : undefined;
  return dangling === undefined ? removed : splice(removed, dangling, dangling + 1);
}

type ArrayStyle = {
  /** Finds the items in an array's own text. */
  readonly locate: (source: string) => BracketedList;
  readonly render: (value: unknown) => string;
  readonly space: string;
};

/** Turns the text of one array into that of another. The items at either end that they share keep their bytes. */
export function editArray(
  source: string,
  before: readonly unknown[],
  after: readonly unknown[],
  { locate, render, space }: ArrayStyle,
): string {
  const shortest = Math.min(before.length, after.length);
  let tail = 0;
  while (tail < shortest && sameValue(before.at(-1 - tail), after.at(-1 - tail))) tail += 1;
  let head = 0;
  while (head < shortest - tail && sameValue(before[head], after[head])) head += 1;
  const added = after.slice(head, after.length - tail).map(render);
  // New items go in first, while the old ones still show the layout.
  let text = insertItems(source, locate(source), head, added, space);
  for (let left = before.length - head - tail; left > 0; left -= 1) {
    text = removeItem(text, locate(text), head + added.length);
  }
  return text;
}
