// The files that hold servers, in order of precedence.
import { join } from 'node:path';
import type { Document } from '../../files/document.js';
import { ancestors } from '../../files/folders.js';
import { syntaxIssue } from '../../files/syntax-issue.js';
import type { FileIssue } from '../../model/config-entry.js';
import { isRecord, valueAt } from '../../model/record.js';
import type { Scope } from '../../model/snapshot.js';
import type { ConfigQuery } from '../adapter.js';
import { argvOf, flagValues } from '../shared/command-line.js';
import { isDropped, type ServerTable } from '../shared/config-file.js';
import { hasTopLevelServers } from '../shared/fields.js';
import { distinctLayers } from '../shared/layers.js';
import { isInCodeTab } from './desktop-app.js';
import { managedSettingsFiles } from './managed.js';
import { type ClaudePaths, flagDocument } from './paths.js';
import { loadsScope } from './settings.js';

type Source = ServerTable & { readonly issue?: FileIssue };

const DROPPED = 'Claude Code drops this whole file.';

/** Checks a file that holds nothing but servers. If they are not under `mcpServers`, they are shown as invalid. */
export function serverList(document: Document, scope: Scope): Source {
  const { value, file, exists } = document;
  const path = ['mcpServers'];
  const issue = syntaxIssue(document, ['bom'], DROPPED);
  if (issue || !exists || isRecord(valueAt(value, ...path)))
    return { document, scope, path, issue, rejected: isDropped(document, issue) };
  const key = ['servers', 'mcp_servers', 'mcpservers', 'mcp', 'context_servers'].find((one) =>
    isRecord(valueAt(value, one)),
  );
  return {
    document,
    scope,
    path: key ? [key] : hasTopLevelServers(value) ? [] : path,
    rejected: true,
    issue: {
      rule: 'config-unreadable',
      // With nothing in it, nothing is lost.
      severity: JSON.stringify(value) === '{}' ? 'warning' : undefined,
      file,
      line: key ? document.lineOf([key]) : 1,
      message: `${key ? `the servers are under "${key}"` : 'there is no "mcpServers" object'}. ${DROPPED}`,
      fix: key ? `Rename "${key}" to "mcpServers".` : 'Put the servers inside { "mcpServers": { … } }.',
    },
  };
}

export function sourcesOf(query: ConfigQuery, paths: ClaudePaths): Source[] {
  const { files, project } = query;
  const user = files.json(paths.userFile);
  const issue = syntaxIssue(user, ['bom'], 'Claude Code cannot start with it, and puts a copy in its backups folder.');
  const rejected = isDropped(user, issue);
  const flagged = flagValues(argvOf(query), '--mcp-config')
    .map((value) => flagDocument('--mcp-config', value, project, files))
    // Skip what does not parse: the running agent has accepted it, so `ps` must have split inline JSON at its spaces.
    .filter((document) => document.exists && !document.fault)
    .toReversed();
  const shared = ancestors(project).map((folder) => serverList(files.json(join(folder, '.mcp.json')), 'project'));
  const own: Source = { document: user, scope: 'user', path: ['mcpServers'], rejected, issue };
  const sources: Source[] = [
    serverList(files.json(join(paths.managedFolder, 'managed-mcp.json')), 'managed'),
    ...flagged.map((document) => serverList(document, 'flag')),
    ...managedSettingsFiles(files, paths)
      .toReversed()
      .map((file): Source => ({ document: files.json(file), scope: 'managed', path: ['managedMcpServers'] })),
    { document: user, scope: 'local', path: ['projects', paths.key, 'mcpServers'], rejected },
    ...(isInCodeTab(query) ? [own, ...shared] : [...shared, own]),
  ];
  // Where --setting-sources leaves the user scope out, a project's link to the user's file is still read.
  return loadsScope(query, 'user') ? distinctLayers(sources) : sources;
}
