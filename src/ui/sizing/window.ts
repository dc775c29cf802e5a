// Which part of a long list is in view. Only that part is rendered.
import { clamp, sum } from './measure.js';

/** A window on a list: its first line, the furthest that can be, and how many lines it shows. */
export type Scroll = { readonly top: number; readonly maxTop: number; readonly page: number };

export function scrollOf(top: number, length: number, page: number): Scroll {
  const maxTop = Math.max(0, length - page);
  return { top: clamp(top, 0, maxTop), maxTop, page: Math.max(1, page) };
}

/** The items of unequal height that lie in the window, and how many lines of the first are above it. */
export function itemsInView(
  heights: readonly number[],
  top: number,
  page: number,
): { readonly scroll: Scroll; readonly start: number; readonly end: number; readonly offset: number } {
  const scroll = scrollOf(top, sum(heights), page);
  let start = 0;
  let offset = scroll.top;
  for (const height of heights) {
    if (height > offset) break;
    offset -= height;
    start++;
  }
  let end = start;
  for (let lines = -offset; lines < page && end < heights.length; end++) lines += heights[end] ?? 1;
  return { scroll, start, end, offset };
}

/** Where a scrollbar's thumb is, on a track of this height. */
export function thumbOf(
  { top, maxTop, page }: Scroll,
  track: number,
): { readonly top: number; readonly height: number } {
  const height = clamp(Math.round((track * page) / (maxTop + page)), 1, track);
  return { top: Math.round(((track - height) * top) / maxTop), height };
}
