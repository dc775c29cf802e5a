// A frame is bands from top to bottom, each of blocks from left to right.
import { fit, type Row } from './draw/row.js';
import type { Style, Theme } from './draw/theme.js';

export type Block<Line> = { readonly width: number; readonly lines: readonly Line[] };
export type Band<Line> = readonly Block<Line>[];
export type Frame = readonly Band<string>[];

/** Neighbours of one style share their codes: Ink's time for a frame grows with the number of them. */
function paintRow(row: Row, theme: Theme): string {
  let painted = '';
  let run = '';
  let current: Style = 'plain';
  for (const { text, style } of row) {
    if (text && style !== current) {
      painted += theme(run, current);
      run = '';
      current = style;
    }
    run += text;
  }
  return painted + theme(run, current);
}

export function paint(bands: readonly Band<Row>[], theme: Theme): Frame {
  return bands
    .filter((band) => band.some(({ lines }) => lines.length > 0))
    .map((band) =>
      band.map(({ width, lines }) => ({ width, lines: lines.map((row) => paintRow(fit(row, width), theme)) })),
    );
}

export function sameFrame(a: Frame, b: Frame): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
