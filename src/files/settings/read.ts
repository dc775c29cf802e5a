import { join } from 'node:path';
import { en } from 'zod/locales';
import type { FileIssue } from '../../model/config-entry.js';
import { groupBy } from '../../model/group-by.js';
import type { Host } from '../../model/host.js';
import { isRecord } from '../../model/record.js';
import type { Document } from '../document.js';
import type { Files } from '../files.js';
import { ancestors, gitRoot } from '../folders.js';
import { syntaxIssue } from '../syntax-issue.js';
import { type Settings, settingsSchema } from './schema.js';

const PROJECT_FILE = '.mcptether.json';

export type SettingsFile = {
  readonly file: string;
  /** The project whose file this is; undefined for the user's own. */
  readonly project?: string;
  readonly settings: Settings;
  readonly issues: readonly FileIssue[];
};

const MAX_MISTAKES_SHOWN = 100;

/** Removes the value at each path. For a path into a list, the whole list is removed. */
function without(value: unknown, paths: readonly (readonly string[])[]): unknown {
  if (paths.length === 0) return value;
  if (!isRecord(value) || paths.some((path) => path.length === 0)) return undefined;
  const below = groupBy(paths, ([key]) => key);
  const kept = Object.entries(value).map(([key, item]) => [
    key,
    without(item, below.get(key)?.map((path) => path.slice(1)) ?? []),
  ]);
  return Object.fromEntries(kept.filter(([, item]) => item !== undefined));
}

/** Keeps every valid field, so that a typo in one setting cannot undo a `"probe": "never"` elsewhere in the file. */
function validate(document: Document): Pick<SettingsFile, 'settings' | 'issues'> {
  const { file, value } = document;
  const broken = syntaxIssue(
    document,
    ['bom', 'utf-16', 'comment', 'trailing-comma', 'empty'],
    'Some settings may not apply.',
  );
  const { error } = settingsSchema.safeParse(value, { error: en().localeError });
  const mistakes = (error?.issues ?? []).flatMap((issue) => {
    const path = issue.path.map(String);
    if (issue.code === 'unrecognized_keys')
      return issue.keys.map((key) => ({ path: [...path, key], problem: 'no such setting' }));
    return { path, problem: issue.code === 'invalid_union' ? 'expected a list of names or a file' : issue.message };
  });
  const issues = mistakes.slice(0, MAX_MISTAKES_SHOWN).map(({ path, problem }): FileIssue => {
    const message = `${path.join('.')}: ${problem}. mcptether leaves this setting out.`;
    return {
      rule: 'config-unreadable',
      file,
      line: document.lineOf(path),
      message,
      fix: 'Correct it; docs/reference/settings.md lists every setting.',
    };
  });
  const kept = without(
    value,
    mistakes.map(({ path }) => path),
  );
  return { settings: settingsSchema.safeParse(kept).data ?? {}, issues: broken ? [broken] : issues };
}

/** The nearest settings file, from the project's folder up to its git root. */
function projectFile(project: string, files: Files): string {
  const root = gitRoot(project, files) ?? project;
  const folder = ancestors(project, root).find((one) => files.exists(join(one, PROJECT_FILE)));
  return join(folder ?? project, PROJECT_FILE);
}

/** The files that exist: the projects' in their order, then the user's. */
export function readSettings(host: Host, files: Files, projects: readonly string[]): SettingsFile[] {
  const candidates = [
    ...projects.map((project) => ({ project, file: projectFile(project, files) })),
    { file: join(host.home, '.config', 'mcptether', 'config.json') },
  ].filter(({ file }) => files.json(file).exists);
  return candidates.map((candidate) => ({ ...candidate, ...validate(files.json(candidate.file)) }));
}
