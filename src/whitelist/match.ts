/** `*` is any run of characters and `?` any one. Unlike a regular expression, this cannot backtrack for ever. */
function globMatches(glob: string, name: string): boolean {
  let inGlob = 0;
  let inName = 0;
  let star = -1;
  let resume = 0;
  while (inName < name.length) {
    if (glob[inGlob] === '*') {
      star = inGlob++;
      resume = inName;
    } else if (glob[inGlob] === '?' || glob[inGlob] === name[inName]) {
      inGlob += 1;
      inName += 1;
    } else if (star >= 0) {
      inGlob = star + 1;
      inName = ++resume;
    } else return false;
  }
  while (glob[inGlob] === '*') inGlob += 1;
  return inGlob === glob.length;
}

/** The tools that the patterns allow, and the patterns that match none. */
export function matchList(
  patterns: readonly string[],
  tools: readonly string[],
  qualify: (tool: string) => readonly string[],
): { allowed: Set<string>; unmatched: string[] } {
  const qualified = tools.map((tool) => ({ tool, names: qualify(tool) }));
  const byName = new Map<string, string[]>();
  for (const { tool, names } of qualified) {
    for (const name of [tool, ...names]) {
      if (!byName.has(name)) byName.set(name, []);
      byName.get(name)?.push(tool);
    }
  }
  const prefixes = qualify('');
  const matches = (pattern: string): readonly string[] => {
    // In Claude Code's lists, `mcp__docs` stands for the whole server.
    if (pattern.startsWith('mcp__') && prefixes.includes(`${pattern}__`)) return tools;
    if (!/[*?]/.test(pattern)) return byName.get(pattern) ?? [];
    // A glob that fits bare names is meant for them: `m*` must not allow every `mcp__…`.
    const bare = tools.filter((tool) => globMatches(pattern, tool));
    if (bare.length > 0) return bare;
    return qualified.filter(({ names }) => names.some((name) => globMatches(pattern, name))).map(({ tool }) => tool);
  };
  const allowed = new Set<string>();
  const unmatched: string[] = [];
  for (const pattern of new Set(patterns)) {
    const found = matches(pattern);
    if (found.length === 0) unmatched.push(pattern);
    for (const tool of found) allowed.add(tool);
  }
  return { allowed, unmatched };
}

const LONGEST_COMPARED = 200;

/** Edit distance, with a swap of neighbours as one edit. Gives up with Infinity once it is past the limit. */
function distance(a: string, b: string, limit: number): number {
  if (Math.abs(a.length - b.length) > limit) return Infinity;
  let older: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, at) => at);
  const cell = (row: readonly number[], at: number): number => row[at] ?? Infinity;
  for (let i = 1; i <= a.length; i += 1) {
    const row = [i];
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

/** The candidate that a stale entry most likely meant, or none when nothing is close. */
export function nearestName(name: string, candidates: readonly string[]): string | undefined {
  const wanted = folded(name);
  // A shared `mcp__server__` must not make unlike tools look close.
  const own = folded(name.split('__').at(-1) ?? name);
  let limit = Math.max(1, Math.floor(own.length * 0.4));
  let best: string | undefined;
  for (const candidate of candidates) {
    const other = folded(candidate);
    const found = Math.min(distance(wanted, other, limit), own === wanted ? Infinity : distance(own, other, limit));
    if (found > limit) continue;
    best = candidate;
    limit = found - 1;
  }
  return best;
}
