import { clamp } from './figures.js';
import type { Band, Block } from './frame.js';
import { clip, type Row, type Span, space, span, widthOf } from './row.js';

export type Size = { readonly width: number; readonly height: number };

/** A window on a longer list: its first line, the furthest that can be, and how far a page key moves it. */
export type Scroll = { readonly top: number; readonly last: number; readonly page: number };

export type Content = {
  /** As wide as the room that they were given, with their own margin of one cell. */
  readonly rows: readonly Row[];
  readonly scroll: Scroll;
  /** A legend or a position, for the lower border. */
  readonly caption?: Row;
};

export function scrollOf(top: number, length: number, page: number): Scroll {
  const last = Math.max(0, length - page);
  return { top: clamp(top, 0, last), last, page: Math.max(1, page) };
}

/** The room inside a panel. Without a border only its title line is taken. */
export function inside({ width, height }: Size, bordered: boolean): Size {
  return { width: Math.max(1, width - (bordered ? 2 : 0)), height: Math.max(0, height - (bordered ? 2 : 1)) };
}

function thumbOf({ top, last, page }: Scroll, height: number): readonly [number, number] {
  if (last === 0) return [0, 0];
  const size = clamp(Math.round((height * page) / (last + page)), 1, height);
  const start = Math.round(((height - size) * top) / last);
  return [start, start + size];
}

/**
 * The two sides are blocks of their own. Ink parses each different line of a frame character by character, and
 * this way it parses a side once, and none of the padding before it.
 */
export function panel(
  title: Row,
  content: Content,
  size: Size,
  look: { focused: boolean; bordered: boolean },
): Band<Row> {
  const room = inside(size, look.bordered);
  const line = (text: string): Span => span(text, look.focused ? 'accent' : 'dim');
  const rule = (cells: number): Span => line('─'.repeat(Math.max(0, cells)));
  const label = (row: Row): Row => (row.length > 0 ? [space(1), ...clip(row, room.width - 4), space(1)] : []);
  const body = Array.from({ length: room.height }, (_, index) => content.rows[index] ?? []);
  const top = label(title);
  if (!look.bordered) {
    const { top: first, last } = content.scroll;
    const more = `${first > 0 ? '↑' : ''}${first < last ? '↓' : ''}`;
    return [
      { width: size.width, lines: [[...top, rule(room.width - widthOf(top) - more.length), line(more)], ...body] },
    ];
  }
  const bottom = label(content.caption ?? []);
  const [from, to] = thumbOf(content.scroll, room.height);
  const side = (...glyphs: string[]): Block<Row> => ({ width: 1, lines: glyphs.map((glyph) => [line(glyph)]) });
  const above = [rule(1), ...top, rule(room.width - 1 - widthOf(top))];
  const below = [rule(room.width - 1 - widthOf(bottom)), ...bottom, rule(1)];
  return [
    side('╭', ...body.map(() => '│'), '╰'),
    { width: room.width, lines: [above, ...body, below] },
    side('╮', ...body.map((_, index) => (index >= from && index < to ? '┃' : '│')), '╯'),
  ];
}
