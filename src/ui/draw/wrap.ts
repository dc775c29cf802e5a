import { cellsOf, clip, fit, type Row, type Span, space, span, startOf, widest, widthOf } from './row.js';
import type { Style } from './theme.js';

/** Breaks a row between words, and inside a word that is longer than a line. Nothing but spaces is lost. */
export function wrap(row: Row, width: number): Row[] {
  const cells = Math.max(2, width);
  if (widthOf(row) <= cells) return [row];
  const lines: Row[] = [];
  let line: Span[] = [];
  let used = 0;
  const breakLine = (): void => {
    lines.push(line);
    line = [];
    used = 0;
  };
  for (const { text, style } of row) {
    for (let word of text.match(/ +|[^ ]+/g) ?? []) {
      let size = cellsOf(word);
      if (word.startsWith(' ') && used + size >= cells) {
        used = cells;
        continue;
      }
      if (used + size > cells && size <= cells) breakLine();
      while (word && used + size > cells) {
        const start = startOf(word, cells - used) || (used === 0 ? word.slice(0, 1) : '');
        line.push({ text: start, style });
        breakLine();
        word = word.slice(start.length);
        size -= cellsOf(start);
      }
      line.push({ text: word, style });
      used += size;
    }
  }
  return [...lines, line];
}

/** Wraps a row beside a lead, such as a glyph or a label, and keeps the later lines clear of it. */
export function hang(lead: Row, row: Row, width: number): Row[] {
  const indent = widthOf(lead);
  if (width - indent < 12) return wrap([...lead, ...row], width);
  return wrap(row, width - indent).map((line, index) => [...(index === 0 ? lead : [space(indent)]), ...line]);
}

/** Text that may hold line feeds. */
export function paragraph(text: string, style: Style, width: number, lead: Row = []): Row[] {
  return text
    .split('\n')
    .flatMap((line, index) => hang(index === 0 ? lead : [space(widthOf(lead))], [span(line, style)], width));
}

/** At most this many lines, the last marked where more would follow. */
export function limited(lines: readonly Row[], most: number, width: number): Row[] {
  if (lines.length <= most) return [...lines];
  return lines.slice(0, Math.max(0, most)).map((line, index) => {
    return index === most - 1
      ? clip([...line, span(line.at(-1)?.text.endsWith(' ') ? '…' : ' …', 'dim')], width)
      : line;
  });
}

/** Short items in columns, read across. One that is too long for a column gets lines of its own. */
export function grid(items: readonly Row[], width: number): Row[] {
  const cell = Math.min(widest(items, widthOf), 40, width) + 2;
  const across = Math.max(1, Math.floor((width + 2) / cell));
  const short = items.filter((item) => widthOf(item) <= cell - 2);
  const lines = Array.from({ length: Math.ceil(short.length / across) }, (_, line) =>
    short.slice(line * across, (line + 1) * across).flatMap((item, at) => (at < across - 1 ? fit(item, cell) : item)),
  );
  return [...lines, ...items.filter((item) => widthOf(item) > cell - 2).flatMap((item) => wrap(item, width))];
}
