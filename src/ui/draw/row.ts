// A row of styled text, measured in terminal cells.
import stringWidth from 'string-width';
import { plain } from '../../model/text.js';
import type { Style } from './theme.js';

export type Span = { readonly text: string; readonly style: Style };
export type Row = readonly Span[];

/** ASCII and our own glyphs take one cell each. Skipping the grapheme rules for them is most of a frame's saving. */
const NARROW = /^[ -~·×•…←-↓↻⊘⏎─-▟▲▸○◌●◐✔✖]*$/;

let graphemes: Intl.Segmenter | undefined;

export function cellsOf(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
}

/** Every text passes through here, so nothing that moves the cursor reaches the terminal. */
export function span(text: string, style: Style = 'plain'): Span {
  return { text: NARROW.test(text) ? text : plain(text).replaceAll('\n', ' '), style };
}

export const dim = (text: string): Span => span(text, 'dim');

export function space(cells: number): Span {
  return { text: ' '.repeat(Math.max(0, cells)), style: 'plain' };
}

export function widthOf(row: Row): number {
  return row.reduce((sum, { text }) => sum + cellsOf(text), 0);
}

/** The longest start of a text that fits. It never splits a character. */
export function startOf(text: string, cells: number): string {
  if (cells <= 0) return '';
  if (NARROW.test(text.slice(0, cells + 1))) return text.slice(0, cells);
  graphemes ??= new Intl.Segmenter();
  let used = 0;
  // Segmenting takes longer the longer the text is, and no cell holds this much.
  const near = text.slice(0, cells * 16);
  for (const { segment, index } of graphemes.segment(near)) {
    used += cellsOf(segment);
    if (used > cells) return text.slice(0, index);
  }
  return near;
}

/** Cuts a row that is too long, and says so with an ellipsis. */
export function clip(row: Row, cells: number): Row {
  if (widthOf(row) <= cells) return row;
  const kept: Span[] = [];
  let left = cells - 1;
  for (const { text, style } of cells > 0 ? row : []) {
    if (cellsOf(text) > left) return [...kept, { text: `${startOf(text, left)}…`, style }];
    kept.push({ text, style });
    left -= cellsOf(text);
  }
  return kept;
}

/** A path loses its start instead: the end is what tells it from others. */
export function clipPath(path: string, cells: number): string {
  if (cellsOf(path) <= cells) return path;
  const characters = Array.from(path).slice(-Math.max(1, cells));
  while (characters.length > 0 && cellsOf(characters.join('')) >= cells) characters.shift();
  return `…${characters.join('')}`;
}

/** Exactly this many cells. */
export function fit(row: Row, cells: number, align: 'left' | 'right' = 'left'): Row {
  const clipped = clip(row, cells);
  const padding = space(cells - widthOf(clipped));
  return align === 'left' ? [...clipped, padding] : [padding, ...clipped];
}

/** One row at each end. The left one gives way. */
export function spread(left: Row, right: Row, cells: number): Row {
  return [...fit(left, cells - widthOf(right)), ...clip(right, cells)];
}

export function joined(rows: readonly Row[], separator: Span): Row {
  return rows.filter((row) => row.length > 0).flatMap((row, index) => (index > 0 ? [separator, ...row] : row));
}

export function restyled(row: Row, style: Style): Row {
  return [{ text: row.map(({ text }) => text).join(''), style }];
}

/** The first that fits, or else the last. */
export function firstFitting(rows: readonly Row[], cells: number): Row {
  return rows.find((row) => widthOf(row) <= cells) ?? rows.at(-1) ?? [];
}

export function widest<T>(items: readonly T[], measure: (item: T) => number): number {
  return items.reduce((most, item) => Math.max(most, measure(item)), 0);
}
