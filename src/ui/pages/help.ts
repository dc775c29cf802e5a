import { ENTRIES, MARKS, type Sign, STATES, signed } from '../draw/glyphs.js';
import { cellsOf, fit, type Row, space, span, widest } from '../draw/row.js';
import { grid, hang } from '../draw/wrap.js';
import { type Binding, labelOf } from '../keys.js';
import { apart } from './findings.js';

function keyGroup(bindings: readonly Binding[], group: Binding['group'], width: number): Row[] {
  const labels = widest(bindings, (binding) => cellsOf(labelOf(binding))) + 2;
  const rows = bindings
    .filter((binding) => binding.group === group)
    .flatMap((binding) => hang(fit([span(labelOf(binding), 'key')], labels), [span(binding.help)], width));
  return rows.length > 0 ? [[span(group, 'strong')], ...rows] : [];
}

function legend(title: string, signs: Readonly<Record<string, Sign>>, width: number): Row[] {
  const items = Object.values(signs).map((sign) => [signed(sign, ''), span(` ${sign.word}`)]);
  return [[span(title, 'strong')], ...grid(items, width)];
}

export function help(bindings: readonly Binding[], width: number): Row[] {
  const half = width >= 100 ? Math.min(64, Math.floor((width - 3) / 2)) : width;
  const keys = (...groups: Binding['group'][]): Row[][] => groups.map((group) => keyGroup(bindings, group, half));
  const left = apart(keys('Act', 'Look', 'Move'));
  const right = apart([
    ...keys('Leave', 'Answer', 'Filter'),
    legend('Steps and findings', MARKS, half),
    legend('Entries', ENTRIES, half),
    legend('Servers', STATES, half),
  ]);
  if (half === width) return apart([left, right]);
  const length = Math.max(left.length, right.length);
  return Array.from({ length }, (_, index) => [...fit(left[index] ?? [], half), space(3), ...(right[index] ?? [])]);
}
