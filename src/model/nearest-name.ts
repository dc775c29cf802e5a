import editDistance from 'damerau-levenshtein';

const MAX_COMPARED_LENGTH = 200;
/** The work allowed for one search, in cells of edit-distance tables. Past it, the best match so far is returned. */
const MAX_CELLS = 1_000_000;
/** A name counts as close when at most this share of its characters must change. */
const MAX_EDIT_SHARE = 0.4;

/** Without case and separators, so that `webSearch` equals `web_search`. */
function normalise(name: string): string {
  return name
    .slice(0, MAX_COMPARED_LENGTH)
    .toLowerCase()
    .replace(/[-_. ]/g, '');
}

/** The candidate that a mistyped or stale name most likely meant, or undefined when none is close. */
export function nearestName(name: string, candidates: readonly string[]): string | undefined {
  // The limit comes from the part after `mcp__server__`, or a long shared prefix would make unlike tools look close.
  const unprefixed = normalise(name.split('__').at(-1) ?? name);
  const spellings = new Set([normalise(name), unprefixed]);
  let maxEdits = Math.max(1, Math.floor(unprefixed.length * MAX_EDIT_SHARE));
  let nearest: string | undefined;
  let cells = 0;
  for (const candidate of candidates) {
    if (cells > MAX_CELLS || maxEdits < 0) break;
    const other = normalise(candidate);
    for (const spelling of spellings) {
      if (Math.abs(spelling.length - other.length) > maxEdits) continue;
      cells += spelling.length * other.length;
      const edits = editDistance(spelling, other).steps;
      if (edits > maxEdits) continue;
      nearest = candidate;
      maxEdits = edits - 1;
    }
  }
  return nearest;
}
