import { join } from 'node:path';
import type { KeyPath } from '../../files/document.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import type { Scope } from '../../model/snapshot.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';
import { claudeCode } from '../claude-code/adapter.js';
import { firstWins } from '../shared/config-file.js';
import { copilotFile, hasCopilotCli, serversPath } from '../shared/copilot-files.js';
import { editionFolder } from '../shared/editor-folders.js';
import {
  checkLayer,
  disableIf,
  distinctLayers,
  entriesOf,
  type EntryReader,
  type FileSyntax,
  issuesAndSources,
  type Layer,
} from '../shared/layers.js';
import { misplacedEntries } from '../shared/misplaced.js';
import { withoutSharedFileIssues } from '../shared/shared-files.js';
import { NO_FILTER } from '../shared/tool-filter.js';
import { discoveredLayers, discovers } from './discovery.js';
import { entryReader, TITLE } from './entries.js';
import { profileFolder, readEditorSettings, runsEveryEntry, settingOf } from './settings.js';

const SYNTAX: FileSyntax = {
  title: TITLE,
  accepts: ['bom', 'comment', 'trailing-comma', 'empty'],
  consequence: 'VS Code drops this whole file.',
};

/** Servers in the project's settings, where VS Code once read them. It moves only those of the user's settings by itself. */
function leftInSettings({ files, project }: ConfigQuery, workspace: Layer, read: EntryReader): ConfigEntry[] {
  const document = files.json(join(project, '.vscode', 'settings.json'));
  const layers = [['mcp', 'servers'], ['mcp.servers']].map((path): Layer => ({ scope: 'project', document, path }));
  return entriesOf(layers, read).map((entry) => ({
    ...entry,
    state: 'ignored',
    reason: `${TITLE} no longer reads servers in a project's settings`,
    issues: [],
    belongs: { scope: 'project', file: workspace.document.file, path: [...workspace.path, entry.name] },
  }));
}

/**
 * With `suffix`, the later entries of a name are servers of their own, which we number to tell them apart. Within VS Code's
 * own files, the first of an exact name still hides the rest.
 */
function numberRepeats(entries: readonly ConfigEntry[], ownLayers: readonly Layer[]): ConfigEntry[] {
  const own = entries.filter(({ file }) => ownLayers.some(({ document }) => document.file === file));
  const ranked = new Map(firstWins(own).map((entry) => [entry.key, entry]));
  const counts = new Map<string, number>();
  return entries
    .map((entry) => ranked.get(entry.key) ?? entry)
    .map((entry) => {
      if (entry.state !== 'active') return entry;
      const number = (counts.get(entry.name) ?? 0) + 1;
      counts.set(entry.name, number);
      if (number === 1) return entry;
      return { ...entry, name: `${entry.name} (${number})`, locked: 'another entry that runs has the same name' };
    });
}

export function resolve(query: ConfigQuery): ResolvedConfig {
  const { host, files, project } = query;
  const layer = (scope: Scope, file: string, path?: KeyPath): Layer => {
    const document = files.json(file);
    return checkLayer({ scope, document, path: path ?? serversPath(document) }, SYNTAX);
  };
  const edition = editionFolder(query);
  const settings = readEditorSettings(files, edition, profileFolder(query, edition, 'settings'));

  const workspace = layer('project', join(project, '.vscode', 'mcp.json'), ['servers']);
  const shared = layer('project', join(project, '.mcp.json'));
  const user = layer('user', join(profileFolder(query, edition, 'mcp'), 'mcp.json'), ['servers']);
  // VS Code tolerates syntax errors in its settings. At its next start it moves these servers to mcp.json, over any of
  // the same name.
  const older = settings.map((document): Layer => ({ scope: 'user', document, path: ['mcp', 'servers'] }));
  const copilots = discovers(settings, 'copilot')
    ? [layer('user', copilotFile(host, 'mcp-config.json'), ['mcpServers'])]
    : [];
  const projectCursors = discoveredLayers(query, settings, 'cursor-workspace');
  const desktops = discoveredLayers(query, settings, 'claude-desktop');
  const editors = [
    ...discoveredLayers(query, settings, 'cursor-global'),
    ...discoveredLayers(query, settings, 'windsurf'),
  ];
  const discovered = [...projectCursors, ...desktops, ...editors];
  const layers = distinctLayers([
    workspace,
    shared,
    ...projectCursors,
    ...older,
    user,
    ...desktops,
    ...copilots,
    ...editors,
  ]);

  const read = entryReader(query, { portable: [shared, ...copilots], discovered });
  const isOff = settingOf(settings, 'chat.mcp.access') === 'none' || settingOf(settings, 'chat.mcp.enabled') === false;
  const all = entriesOf(layers, read);
  // VS Code compares server names without regard to case.
  const ranked = runsEveryEntry(settings)
    ? numberRepeats(all, [workspace, ...older, user])
    : firstWins(all, (name) => name.toLowerCase());
  const resolution = {
    ...issuesAndSources(layers, [workspace.document.file, user.document.file]),
    entries: [
      ...ranked.map((entry) => disableIf(entry, isOff && 'MCP is off in the settings of VS Code')),
      ...misplacedEntries([workspace, shared, user], read, { title: TITLE, onlyServers: true }),
      ...leftInSettings(query, workspace, read),
    ],
    // Workspace Trust is kept in a database that also holds secrets.
    trusted: query.trustProject,
    viewTools: NO_FILTER,
  };
  return withoutSharedFileIssues(resolution, [
    ...(claudeCode.installed(query) ? [shared] : []),
    ...(hasCopilotCli(query) ? copilots : []),
    ...discovered,
  ]);
}
