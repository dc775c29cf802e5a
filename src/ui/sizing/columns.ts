import { clamp, sum } from './measure.js';

export type ColumnSize = {
  readonly width: number;
  /** How far it may grow into room that is left over. Columns grow from left to right. */
  readonly maxWidth?: number;
};

const totalWidth = (columns: readonly ColumnSize[], gap: number): number =>
  sum(columns.map(({ width }) => width + gap)) - gap;

/** Takes the first set of columns that fits, or else the last, and shares out the room that is left. */
export function chooseColumns<T extends ColumnSize>(
  sets: readonly (readonly T[])[],
  width: number,
): { readonly columns: readonly T[]; readonly gap: number } {
  const chosen = sets.find((columns) => totalWidth(columns, 1) <= width) ?? sets.at(-1) ?? [];
  const gap = totalWidth(chosen, 2) <= width ? 2 : 1;
  let spare = Math.max(0, width - totalWidth(chosen, gap));
  const columns = chosen.map((column) => {
    const extra = clamp((column.maxWidth ?? 0) - column.width, 0, spare);
    spare -= extra;
    return { ...column, width: column.width + extra };
  });
  return { columns, gap };
}
