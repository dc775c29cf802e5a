// Finds servers in the files where guides often say to put them, but which Claude Code silently ignores.
import { join } from 'node:path';
import type { ConfigEntry, EntryLocation } from '../../model/config-entry.js';
import type { Scope } from '../../model/snapshot.js';
import type { ConfigQuery } from '../adapter.js';
import { argvOf, flagValues } from '../shared/command-line.js';
import { readServerTable } from '../shared/config-file.js';
import type { LaunchDialect } from '../shared/invocation.js';
import { readFields } from './entries.js';
import { managedSettingsFiles } from './managed.js';
import { type ClaudePaths, flagDocument } from './paths.js';

function correctLocation(
  name: string,
  scope: Scope,
  project: string,
  { userFile, key }: ClaudePaths,
): EntryLocation | undefined {
  if (scope === 'user') return { scope, file: userFile, path: ['mcpServers', name] };
  if (scope === 'local') return { scope, file: userFile, path: ['projects', key, 'mcpServers', name] };
  return scope === 'project' ? { scope, file: join(project, '.mcp.json'), path: ['mcpServers', name] } : undefined;
}

export function ignoredEntries(query: ConfigQuery, paths: ClaudePaths, dialect: LaunchDialect): ConfigEntry[] {
  const { files, project, host } = query;
  const within = (scope: Scope, folder: string, ...names: string[]): (readonly [Scope, string])[] =>
    names.map((name) => [scope, join(folder, name)]);
  const inProject =
    project === host.home
      ? []
      : [
          ...within('local', project, '.claude/settings.local.json'),
          ...within(
            'project',
            project,
            '.claude.json',
            '.claude/settings.json',
            '.claude/mcp.json',
            '.claude/.mcp.json',
          ),
        ];
  const candidates = [
    ...managedSettingsFiles(files, paths).map((file) => ['managed', file] as const),
    ...inProject,
    ...within(
      'user',
      paths.configFolder,
      'settings.json',
      'settings.local.json',
      'mcp.json',
      '.mcp.json',
      '.claude.json',
    ),
  ]
    .filter(([, file]) => file !== paths.userFile)
    .map(([scope, file]) => ({ scope, document: files.json(file), path: ['mcpServers'] }));
  const flagged = flagValues(argvOf(query), '--settings')
    .slice(0, 1)
    .map((value) => ({
      scope: 'flag' as const,
      document: flagDocument('--settings', value, project, files),
      path: ['mcpServers'],
    }));
  // In the user file, Claude Code ignores another client's key, and any project folder other than `paths.key`.
  const user = files.json(paths.userFile);
  const misplaced = [
    { scope: 'user' as const, document: user, path: ['servers'] },
    ...(project === paths.key
      ? []
      : [{ scope: 'local' as const, document: user, path: ['projects', project, 'mcpServers'] }]),
  ];
  return [...flagged, ...candidates, ...misplaced]
    .flatMap((serverTable) => readServerTable(serverTable, readFields, dialect))
    .map((entry) => ({
      ...entry,
      state: 'ignored',
      reason: 'Claude Code does not read servers here',
      issues: [],
      fromProject: inProject.some(([, file]) => file === entry.file),
      belongs: correctLocation(entry.name, entry.scope, project, paths),
      locked: entry.scope === 'managed' || entry.scope === 'flag' ? `it is in ${entry.scope} settings` : undefined,
    }));
}
