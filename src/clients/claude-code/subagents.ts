import { basename, join } from 'node:path';
import { parse } from 'yaml';
import type { Files } from '../../files/files.js';
import { stringsOf, valueAt } from '../../model/record.js';
import { splitRules } from './flags.js';

export type Subagent = {
  readonly name: string;
  readonly file: string;
  /** Undefined when it inherits every tool. */
  readonly allowed?: readonly string[];
  readonly denied: readonly string[];
};

const DEEPEST_FOLDER = 3;

/** People write descriptions with colons in them, which is not YAML. The client reads those files, so we take one key at a time. */
function field(frontmatter: string, key: string): unknown {
  const block = new RegExp(String.raw`^${key}:.*(?:\n(?:[ \t]|-|\]).*)*`, 'm').exec(frontmatter)?.[0];
  try {
    return block === undefined ? undefined : valueAt(parse(block, { logLevel: 'error' }), key);
  } catch {
    return block?.slice(key.length + 1).trim();
  }
}

function rulesOf(value: unknown): string[] | undefined {
  return value === undefined || value === null ? undefined : stringsOf([value].flat()).flatMap(splitRules);
}

function readFolder(folder: string, files: Files, depth: number): Subagent[] {
  return files.names(folder).flatMap((entry) => {
    const file = join(folder, entry);
    if (!entry.endsWith('.md')) return depth < DEEPEST_FOLDER ? readFolder(file, files, depth + 1) : [];
    const frontmatter = /^---\n(.*?)\n---/s.exec(files.text(file)?.replaceAll('\r\n', '\n') ?? '')?.[1];
    if (frontmatter === undefined) return [];
    const name = field(frontmatter, 'name');
    const allowed = rulesOf(field(frontmatter, 'tools'));
    return {
      name: typeof name === 'string' ? name : basename(entry, '.md'),
      file,
      allowed: allowed?.includes('*') ? undefined : allowed,
      denied: rulesOf(field(frontmatter, 'disallowedTools')) ?? [],
    };
  });
}

/** Of two with one name, the one in the earlier folder. */
export function readSubagents(folders: readonly string[], files: Files): Subagent[] {
  const all = folders.flatMap((folder) => readFolder(folder, files, 1));
  return all.filter((subagent, index) => all.findIndex(({ name }) => name === subagent.name) === index);
}
