import { join } from 'node:path';
import type { Document } from '../../files/document.js';
import { isSameFile } from '../../files/identity.js';
import { syntaxIssue } from '../../files/syntax-issue.js';
import type { FileIssue } from '../../model/config-entry.js';
import { isRecord, type UnknownRecord, valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { argvOf, flagValues } from '../shared/command-line.js';
import { BOOLEAN, firstWrongType, LIST, OBJECT } from '../shared/field-types.js';
import { managedSettingsFiles } from './managed.js';
import { type ClaudePaths, flagDocument } from './paths.js';

export type ClaudeSettingsFile = {
  readonly scope: 'user' | 'project' | 'local' | 'flag' | 'managed';
  readonly document: Document;
  /** Empty when the client ignores the file. */
  readonly value: UnknownRecord;
  readonly issue?: FileIssue;
};

const IGNORED = 'Claude Code ignores this whole file, with its approvals and deny rules.';

/** The fields that concern servers. If one has the wrong type, the client ignores the whole file. */
const FIELD_TYPES = {
  permissions: OBJECT,
  'permissions.allow': LIST,
  'permissions.deny': LIST,
  env: OBJECT,
  enabledPlugins: OBJECT,
  enableAllProjectMcpServers: BOOLEAN,
  enabledMcpjsonServers: LIST,
  disabledMcpjsonServers: LIST,
};

function wrongType({ file, value, lineOf }: Document): FileIssue | undefined {
  const wrong = firstWrongType(value, FIELD_TYPES);
  if (!wrong) return undefined;
  const { field, expected } = wrong;
  const message = `${field} is not ${expected}. ${IGNORED}`;
  return { rule: 'config-unreadable', file, line: lineOf(field.split('.')), message, fix: `Make it ${expected}.` };
}

/** An allow or deny list of the wrong type does not invalidate the rest of the file. */
function wrongPolicyType(document: Document, scope: ClaudeSettingsFile['scope']): FileIssue | undefined {
  const key = ['allowedMcpServers', 'deniedMcpServers'].find(
    (one) => !Array.isArray(valueAt(document.value, one) ?? []),
  );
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
  const [sources] = flagValues(argvOf(query), '--setting-sources');
  return sources === undefined || !['user', 'project', 'local'].includes(scope) || sources.split(',').includes(scope);
}

/** The settings files that apply, lowest precedence first. */
export function readClaudeSettings(query: ConfigQuery, paths: ClaudePaths): ClaudeSettingsFile[] {
  const { files, project } = query;
  const [flagged] = flagValues(argvOf(query), '--settings');
  const candidates: (readonly [ClaudeSettingsFile['scope'], Document])[] = [
    ['user', files.json(join(paths.configFolder, 'settings.json'))],
    // From a subfolder, the git root's local settings apply but its shared ones do not.
    ['project', files.json(join(project, '.claude', 'settings.json'))],
    ['local', files.json(join(paths.root, '.claude', 'settings.local.json'))],
    ['local', files.json(join(project, '.claude', 'settings.local.json'))],
    ...(flagged ? [['flag', flagDocument('--settings', flagged, project, files)] as const] : []),
    ...managedSettingsFiles(files, paths).map((file) => ['managed', files.json(file)] as const),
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

/** Whether a repository could have supplied the file. It can commit settings.local.json as well. */
export function isProjectOwned({ scope }: ClaudeSettingsFile): boolean {
  return scope === 'project' || scope === 'local';
}
