// A frame is bands from top to bottom, each of blocks from left to right.
import { clip, type Row } from './row.js';
import type { Style, Theme } from './theme.js';

export type Block<Line> = { readonly width: number; readonly lines: readonly Line[] };
export type Band<Line> = readonly Block<Line>[];
export type Frame = readonly Band<string>[];

/** Neighbours of one style share their codes, and padding at the end is dropped: Ink's time goes by the character. */
function paintRow(row: Row, theme: Theme): string {
  let painted = '';
  let run = '';
  let gap = '';
  let current: Style = 'plain';
  for (const { text, style } of row) {
    if (style !== 'selected' && text.trim() === '') {
      gap += text;
      continue;
    }
    if (style === current) run += gap + text;
    else {
      painted += theme(run, current) + gap;
      run = text;
      current = style;
    }
    gap = '';
  }
  return painted + theme(run, current);
}

export function paint(bands: readonly Band<Row>[], theme: Theme): Frame {
  return bands
    .filter((band) => band.some(({ lines }) => lines.length > 0))
    .map((band) =>
      band.map(({ width, lines }) => ({ width, lines: lines.map((row) => paintRow(clip(row, width), theme)) })),
    );
}

export function sameFrame(a: Frame, b: Frame): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
