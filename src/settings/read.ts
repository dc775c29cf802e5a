import { join } from 'node:path';
import type { FileSlip } from '../clients/adapter.js';
import { rejection } from '../clients/config-file.js';
import type { Document } from '../files/document.js';
import type { Files } from '../files/files.js';
import { ancestors, gitRoot } from '../files/folders.js';
import type { Host } from '../model/host.js';
import { isRecord } from '../model/record.js';
import type { Settings } from './schema.js';

const PROJECT_FILE = '.mcptether.json';

export type SettingsFile = {
  readonly file: string;
  /** The project whose file this is; undefined for the user's own. */
  readonly project?: string;
  readonly settings: Settings;
  readonly slips: readonly FileSlip[];
};

function without(value: unknown, [key, ...rest]: readonly string[]): unknown {
  if (key === undefined || !isRecord(value)) return undefined;
  const inner = without(value[key], rest);
  const { [key]: _, ...others } = value;
  return inner === undefined ? others : { ...others, [key]: inner };
}

/** Keeps every field that is right: a typo in one must not turn `"probe": "never"` back on in another. */
async function check(document: Document): Promise<Pick<SettingsFile, 'settings' | 'slips'>> {
  const { settingsSchema } = await import('./schema.js');
  const { file, value } = document;
  const broken = rejection(
    document,
    ['bom', 'utf-16', 'comment', 'trailing-comma', 'empty'],
    'Some settings may not apply.',
  );
  const mistakes = (settingsSchema.safeParse(value).error?.issues ?? []).flatMap((issue) => {
    const path = issue.path.map(String);
    if (issue.code === 'unrecognized_keys')
      return issue.keys.map((key) => ({ path: [...path, key], problem: 'no such setting' }));
    return { path, problem: issue.code === 'invalid_union' ? 'expected a list of names or a file' : issue.message };
  });
  const slips = mistakes.map(({ path, problem }): FileSlip => {
    const message = `${path.join('.')}: ${problem}. mcptether leaves this setting out.`;
    return {
      rule: 'config-unreadable',
      file,
      line: document.lineOf(path),
      message,
      fix: 'Correct it; docs/settings.md lists every setting.',
    };
  });
  const kept = mistakes.reduce((rest, { path }) => without(rest, path), value);
  return { settings: settingsSchema.safeParse(kept).data ?? {}, slips: broken ? [broken] : slips };
}

/** The nearest one, from the project's folder up to its git root. */
function projectFile(project: string, files: Files): string {
  const root = gitRoot(project, files) ?? project;
  const folder = ancestors(project, root).find((one) => files.exists(join(one, PROJECT_FILE)));
  return join(folder ?? project, PROJECT_FILE);
}

/** The files that exist: the projects' in their order, then the user's. */
export async function readSettings(host: Host, files: Files, projects: readonly string[]): Promise<SettingsFile[]> {
  const candidates = [
    ...projects.map((project) => ({ project, file: projectFile(project, files) })),
    { file: join(host.home, '.config', 'mcptether', 'config.json') },
  ].filter(({ file }) => files.json(file).exists);
  return Promise.all(candidates.map(async (place) => ({ ...place, ...(await check(files.json(place.file))) })));
}
