import { join } from 'node:path';
import type { Document } from '../../files/document.js';
import { isSameFile } from '../../files/identity.js';
import { syntaxIssue } from '../../files/syntax-issue.js';
import { isRecord, type UnknownRecord, valueAt } from '../../model/record.js';
import type { FileIssue, ConfigQuery } from '../adapter.js';
import { flagValues } from '../shared/command-line.js';
import { flagDocument, type ClaudePaths } from './paths.js';

export type ClaudeSettingsFile = {
  readonly scope: 'user' | 'project' | 'local' | 'flag' | 'managed';
  readonly document: Document;
  /** Empty when the client ignores the file. */
  readonly value: UnknownRecord;
  readonly issue?: FileIssue;
};

const IGNORED = 'Claude Code ignores this whole file, with its approvals and deny rules.';

const isList = (value: unknown): boolean => Array.isArray(value);
/** The fields that concern servers. One of the wrong type costs the whole file. */
const SHAPES: readonly (readonly [path: readonly string[], shape: string, fits: (value: unknown) => boolean])[] = [
  [['permissions'], 'an object', isRecord],
  [['permissions', 'allow'], 'a list', isList],
  [['permissions', 'deny'], 'a list', isList],
  [['env'], 'an object', isRecord],
  [['enabledPlugins'], 'an object', isRecord],
  [['enableAllProjectMcpServers'], 'true or false', (value) => typeof value === 'boolean'],
  [['enabledMcpjsonServers'], 'a list', isList],
  [['disabledMcpjsonServers'], 'a list', isList],
];

function wrongType(document: Document): FileIssue | undefined {
  for (const [path, shape, fits] of SHAPES) {
    const value = valueAt(document.value, ...path);
    if (value === undefined || fits(value)) continue;
    const message = `${path.join('.')} is not ${shape}. ${IGNORED}`;
    const { file } = document;
    return { rule: 'config-unreadable', file, line: document.lineOf(path), message, fix: `Make it ${shape}.` };
  }
  return undefined;
}

/** A policy list of the wrong type costs only itself. */
function wrongPolicyType(document: Document, scope: ClaudeSettingsFile['scope']): FileIssue | undefined {
  const key = ['allowedMcpServers', 'deniedMcpServers'].find((one) => !isList(valueAt(document.value, one) ?? []));
  if (!key) return undefined;
  const outcome = scope === 'managed' && key === 'allowedMcpServers' ? 'admits no server' : 'ignores it';
  const message = `${key} is not a list. Claude Code ${outcome}.`;
  return {
    rule: 'config-unreadable',
    file: document.file,
    line: document.lineOf([key]),
    message,
    fix: 'Make it a list.',
  };
}

/** Whether the agent loads a scope at all: `--setting-sources` filters settings and servers alike. */
export function loadsScope(query: ConfigQuery, scope: string): boolean {
  const [sources] = flagValues(query.agent?.process.argv ?? [], '--setting-sources');
  return sources === undefined || !['user', 'project', 'local'].includes(scope) || sources.split(',').includes(scope);
}

/** The settings files in force, weakest first. */
export function readClaudeSettings(query: ConfigQuery, paths: ClaudePaths): ClaudeSettingsFile[] {
  const { files, project, agent } = query;
  const [flagged] = flagValues(agent?.process.argv ?? [], '--settings');
  const dropIns = join(paths.managedFolder, 'managed-settings.d');
  const candidates: (readonly [ClaudeSettingsFile['scope'], Document])[] = [
    ['user', files.json(join(paths.configFolder, 'settings.json'))],
    // From a subfolder, the git root's local settings apply but its shared ones do not.
    ['project', files.json(join(project, '.claude', 'settings.json'))],
    ['local', files.json(join(paths.root, '.claude', 'settings.local.json'))],
    ['local', files.json(join(project, '.claude', 'settings.local.json'))],
    ...(flagged ? [['flag', flagDocument('--settings', flagged, project, files)] as const] : []),
    ['managed', files.json(join(paths.managedFolder, 'managed-settings.json'))],
    ...files
      .names(dropIns)
      .filter((name) => name.endsWith('.json') && !name.startsWith('.'))
      .map((name) => ['managed', files.json(join(dropIns, name))] as const),
  ];
  const loaded = candidates
    .filter(([scope, document]) => document.exists && loadsScope(query, scope))
    .map(([scope, document]): ClaudeSettingsFile => {
      const refusal = syntaxIssue(document, ['bom', 'empty'], IGNORED) ?? wrongType(document);
      const value = !refusal && isRecord(document.value) ? document.value : {};
      return { scope, document, value, issue: refusal ?? wrongPolicyType(document, scope) };
    });
  // A project's file that is also the user's, as in a project at `~`, counts as the user's.
  const isRepeat = (file: ClaudeSettingsFile, at: number): boolean =>
    isProjectOwned(file) && loaded.slice(0, at).some(({ document }) => isSameFile(document.file, file.document.file));
  return loaded.filter((file, at) => !isRepeat(file, at));
}

/** A repository can commit both of these, whatever their names say. */
export function isProjectOwned({ scope }: ClaudeSettingsFile): boolean {
  return scope === 'project' || scope === 'local';
}
