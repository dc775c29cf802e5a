// The YAML at the top of a Markdown file, as in a subagent's definition.
const FRONT_MATTER = /^---[ \t]*\r?\n[^]*?(?=^---)/my;
const TOOLS_KEY = /^(?:tools|allowed[-_]?tools)(?=:)/im;

export function frontMatterOf(text: string): string | undefined {
  FRONT_MATTER.lastIndex = 0;
  return FRONT_MATTER.exec(text)?.[0];
}

/**
 * The path to read, and the front matter with every other key blanked out. A description often holds an unquoted colon,
 * which is invalid YAML that Claude Code accepts.
 */
export function isolateField(frontMatter: string, name: string | undefined): { yaml: string; path: string } {
  const path = name ?? TOOLS_KEY.exec(frontMatter)?.[0] ?? 'tools';
  const yaml = frontMatter.replace(/^([\w-]+):.*(?:\r?\n(?![\w-]+:).*)*/gm, (block, key: string) =>
    path === key || path.startsWith(`${key}.`) || path.startsWith('*') ? block : block.replace(/./g, ' '),
  );
  return { yaml: /^[\w-]+:/m.test(yaml) ? yaml : '{}', path };
}
