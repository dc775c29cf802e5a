import { basename, join } from 'node:path';
import type { Files } from '../../files/files.js';
import { fileIdentity } from '../../files/identity.js';
import { isRecord, parseJson, stringsOf, valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { argvOf, flagValues } from '../shared/command-line.js';
import { splitRules } from '../../model/tool-rules.js';
import { frontmatterField } from './frontmatter.js';
import { pathsOf } from './paths.js';

export type Subagent = {
  readonly name: string;
  readonly file: string;
  /** Undefined when it inherits every tool. */
  readonly allowed?: readonly string[];
  readonly denied: readonly string[];
  readonly ownServers: readonly string[];
};

const MAX_FOLDER_DEPTH = 3;

function foldersOf(query: ConfigQuery): string[] {
  const { root, configFolder } = pathsOf(query);
  return [...new Set([join(query.project, '.claude'), join(root, '.claude'), configFolder])].map((folder) =>
    join(folder, 'agents'),
  );
}

function rulesOf(value: unknown): string[] | undefined {
  return value === undefined || value === null ? undefined : stringsOf([value].flat()).flatMap(splitRules);
}

/** The servers that a subagent defines inline, and so starts itself. A bare name reuses the session's connection. */
function inlineServers(mcpServers: unknown): string[] {
  return [mcpServers].flat().filter(isRecord).flatMap(Object.keys);
}

function readFolder(folder: string, files: Files, depth: number, seen: Set<string>): Subagent[] {
  const names = files.names(folder);
  const identity = names.length > 0 && fileIdentity(folder);
  if (!identity || seen.has(identity)) return [];
  seen.add(identity);
  return names.flatMap((entry) => {
    const file = join(folder, entry);
    if (!entry.endsWith('.md')) return depth < MAX_FOLDER_DEPTH ? readFolder(file, files, depth + 1, seen) : [];
    const frontmatter = /^---\n(.*?)\n---/s.exec(files.text(file)?.replaceAll('\r\n', '\n') ?? '')?.[1];
    if (frontmatter === undefined) return [];
    const name = frontmatterField(frontmatter, 'name');
    const allowed = rulesOf(frontmatterField(frontmatter, 'tools'));
    return {
      name: typeof name === 'string' ? name : basename(entry, '.md'),
      file,
      allowed: allowed?.includes('*') ? undefined : allowed,
      denied: rulesOf(frontmatterField(frontmatter, 'disallowedTools')) ?? [],
      ownServers: inlineServers(frontmatterField(frontmatter, 'mcpServers')),
    };
  });
}

/** The servers that subagents define for themselves, in their files or with `--agents`. */
export function subagentServers(query: ConfigQuery): string[] {
  const flagged = flagValues(argvOf(query), '--agents').map(parseJson).filter(isRecord).flatMap(Object.values);
  return [
    ...readSubagents(query).flatMap(({ ownServers }) => ownServers),
    ...flagged.flatMap((subagent) => inlineServers(valueAt(subagent, 'mcpServers'))),
  ];
}

/** All subagents. If two have the same name, the project's wins over the user's. */
export function readSubagents(query: ConfigQuery): Subagent[] {
  const seen = new Set<string>();
  const all = foldersOf(query).flatMap((folder) => readFolder(folder, query.files, 1, seen));
  return all.filter((subagent, index) => all.findIndex(({ name }) => name === subagent.name) === index);
}
