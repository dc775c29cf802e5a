const LONGEST_COMPARED = 200;
/** Cells of the distance table in one search. Past this the answer is the best so far: it is only a hint. */
const MAX_CELLS = 500_000;

/** Edit distance, with a swap of neighbours as one edit. Gives up with Infinity once it is past the limit. */
function distance(a: string, b: string, limit: number, budget: { cells: number }): number {
  if (Math.abs(a.length - b.length) > limit) return Infinity;
  let older: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, at) => at);
  const cell = (row: readonly number[], at: number): number => row[at] ?? Infinity;
  for (let i = 1; i <= a.length; i += 1) {
    const row = [i];
    budget.cells -= b.length;
    for (let j = 1; j <= b.length; j += 1) {
      const swap = j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cell(older, j - 2) + 1 : Infinity;
      row.push(
        Math.min(cell(above, j) + 1, cell(row, j - 1) + 1, cell(above, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1), swap),
      );
    }
    if (Math.min(...row) > limit) return Infinity;
    [older, above] = [above, row];
  }
  return cell(above, b.length);
}

const folded = (name: string): string =>
  name
    .slice(0, LONGEST_COMPARED)
    .toLowerCase()
    .replace(/[-_. ]/g, '');

/** The candidate that a mistyped or stale name most likely meant, or none when nothing is close. */
export function nearestName(name: string, candidates: readonly string[]): string | undefined {
  const wanted = folded(name);
  // A shared `mcp__server__` must not make unlike tools look close.
  const own = folded(name.split('__').at(-1) ?? name);
  let limit = Math.max(1, Math.floor(own.length * 0.4));
  let best: string | undefined;
  const budget = { cells: MAX_CELLS };
  for (const candidate of candidates) {
    if (budget.cells < 0 || limit < 0) break;
    const other = folded(candidate);
    const found = Math.min(
      distance(wanted, other, limit, budget),
      own === wanted ? Infinity : distance(own, other, limit, budget),
    );
    if (found > limit) continue;
    best = candidate;
    limit = found - 1;
  }
  return best;
}
