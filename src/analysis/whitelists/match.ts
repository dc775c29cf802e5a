// Matching a whitelist's patterns against a server's tools.
import { isBuiltInRule } from '../../model/tool-rules.js';

/**
 * `*` is any run of characters and `?` any one. Glob libraries either lack `?` or compile to a regular expression, on
 * which a pattern with many stars can take exponential time.
 */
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

/**
 * The tools that the patterns allow, and the patterns that match none, other than a client's built-in rules. `qualify` gives the client's names for a tool,
 * such as `mcp__docs__search`.
 */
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
  // Searching this string for a glob's literal parts quickly rules out most globs that are for other servers.
  const allNames = [...byName.keys()].join('\n');
  const prefixes = qualify('');
  const matches = (pattern: string): readonly string[] => {
    // In Claude Code's lists, `mcp__docs` stands for the whole server.
    if (pattern.startsWith('mcp__') && prefixes.includes(`${pattern}__`)) return tools;
    if (!/[*?]/.test(pattern)) return byName.get(pattern) ?? [];
    // A glob that fits bare names is meant for them: `m*` must not allow every `mcp__…`.
    const literals = pattern.split(/[*?]+/);
    if (!literals.every((literal) => allNames.includes(literal))) return [];
    const bare = tools.filter((tool) => globMatches(pattern, tool));
    if (bare.length > 0) return bare;
    return qualified.filter(({ names }) => names.some((name) => globMatches(pattern, name))).map(({ tool }) => tool);
  };
  const allowed = new Set<string>();
  const unmatched: string[] = [];
  for (const pattern of new Set(patterns)) {
    const found = matches(pattern);
    if (found.length === 0 && !isBuiltInRule(pattern)) unmatched.push(pattern);
    for (const tool of found) allowed.add(tool);
  }
  return { allowed, unmatched };
}
