import type { Choice, Line } from '../../model/actions.js';
import { clamp } from '../draw/figures.js';
import { MARKS, signed } from '../draw/glyphs.js';
import type { Size } from '../draw/panel.js';
import { cellsOf, type Row, space, span } from '../draw/row.js';
import { hang, paragraph } from '../draw/wrap.js';
import type { Sheet } from '../scene.js';
import { type Page, windowOn } from './page.js';

/** A line that wraps stays clear of its own indent, and of a diff's sign. */
function lineRows({ text, tone }: Line, width: number): Row[] {
  const [lead = ''] = (tone === 'added' || tone === 'removed' ? /^[+-]? */ : /^ */).exec(text) ?? [];
  return paragraph(text.slice(lead.length), tone, width, [span(lead, tone)]);
}

function choiceRows(choices: readonly Choice[], marked: number | undefined, width: number): Row[][] {
  return choices.map(({ label, dangerous }, index) => {
    const key = choices.length === 1 ? 'y' : index < 9 ? String(index + 1) : ' ';
    const current = index === marked && choices.length > 1;
    const lead = [
      span(current ? '▸' : ' ', 'key'),
      span(`${key}  `, 'key'),
      ...(dangerous ? [signed(MARKS.warning, ''), space(1)] : []),
    ];
    const text = [
      span(label, current ? 'selected' : dangerous ? 'alarm' : 'strong'),
      span(current ? '  y goes ahead' : '', 'accent'),
    ];
    return hang(lead, text, width + 1);
  });
}

/** A report, or a question whose choices stay in view while its text scrolls. */
export function sheetOf({ reply, top, marked }: Sheet, room: Size): Page {
  const width = Math.max(2, room.width - 2);
  const longTitle = cellsOf(reply.title) > room.width - 4 ? paragraph(reply.title, 'strong', width) : [];
  const lines = [...longTitle, ...reply.lines.flatMap((line) => lineRows(line, width))];
  const choices = choiceRows(reply.kind === 'question' ? reply.choices : [], marked, width);

  const most = Math.max(1, room.height - Math.min(lines.length, Math.floor(room.height / 2)));
  const markedEnd = choices.slice(0, (marked ?? 0) + 1).flat().length;
  const first = clamp(markedEnd - most, 0, choices.slice(0, marked ?? 0).flat().length);
  const shown = choices.flat().slice(first, first + most);
  const gap: Row[] = shown.length > 0 && lines.length > 0 && room.height - shown.length > 6 ? [[]] : [];
  const text = windowOn(lines, top, Math.max(0, room.height - shown.length - gap.length));
  return { ...text, title: [span(reply.title, 'heading')], rows: [...text.rows, ...gap, ...shown] };
}
