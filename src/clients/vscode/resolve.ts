import { join } from 'node:path';
import type { KeyPath } from '../../files/document.js';
import { valueAt } from '../../model/record.js';
import type { Scope } from '../../model/snapshot.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';
import { claudeCode } from '../claude-code/adapter.js';
import { firstWins } from '../shared/config-file.js';
import { copilotFile, hasCopilotCli, serversPath, vscodeFolders } from '../shared/copilot-files.js';
import {
  checkLayer,
  disableIf,
  distinctLayers,
  entriesOf,
  type FileSyntax,
  issuesAndSources,
  type Layer,
} from '../shared/layers.js';
import { misplacedEntries } from '../shared/misplaced.js';
import { withoutSharedFileIssues } from '../shared/shared-files.js';
import { NO_FILTER } from '../shared/tool-filter.js';
import { appData } from '../shared/user-folders.js';
import { entryReader, TITLE } from './entries.js';

const SYNTAX: FileSyntax = {
  title: TITLE,
  accepts: ['bom', 'comment', 'trailing-comma', 'empty'],
  consequence: 'VS Code drops this whole file.',
};

/** The running edition's folder, or the first that exists. */
export function editionFolder(query: Pick<ConfigQuery, 'host' | 'files' | 'agent'>): string {
  const folders = vscodeFolders(query);
  const line = `${query.agent?.process.argv.join(' ')} `;
  const running = folders.findLast(
    (folder) =>
      line.includes(`--user-data-dir=${folder} `) ||
      (folder.includes('/.vscode-server/') && line.includes('/.vscode-server/')),
  );
  return running ?? folders[0] ?? join(appData(query.host), 'Code');
}

export function resolve(query: ConfigQuery): ResolvedConfig {
  const { host, files, project } = query;
  const layer = (scope: Scope, file: string, path?: KeyPath): Layer => {
    const document = files.json(file);
    return checkLayer({ scope, document, path: path ?? serversPath(document) }, SYNTAX);
  };
  const folder = join(editionFolder(query), 'User');
  const settings = files.json(join(folder, 'settings.json'));
  const setting = (key: string): unknown => valueAt(settings.value, key);

  const workspace = layer('project', join(project, '.vscode', 'mcp.json'), ['servers']);
  const shared = layer('project', join(project, '.mcp.json'));
  const user = layer('user', join(folder, 'mcp.json'), ['servers']);
  // The older location. VS Code tolerates syntax errors in its settings, and migrates these servers to mcp.json.
  const older: Layer = { scope: 'user', document: settings, path: ['mcp', 'servers'] };
  const discovery = setting('chat.mcp.discovery.enabled');
  const discovers = discovery !== false && valueAt(discovery, 'copilot') !== false;
  const copilots = discovers ? [layer('user', copilotFile(host, 'mcp-config.json'), ['mcpServers'])] : [];
  const layers = distinctLayers([workspace, shared, user, older, ...copilots]);

  const read = entryReader(query, [shared, ...copilots]);
  const isOff = setting('chat.mcp.access') === 'none' || setting('chat.mcp.enabled') === false;
  // VS Code compares server names without regard to case.
  const entries = firstWins(entriesOf(layers, read), (name) => name.toLowerCase()).map((entry) =>
    disableIf(entry, isOff && 'MCP is off in the settings of VS Code'),
  );
  const misplaced = misplacedEntries([workspace, shared, user], read, { title: TITLE, onlyServers: true });
  const resolution = {
    ...issuesAndSources(layers, [workspace.document.file, user.document.file]),
    entries: [...entries, ...misplaced],
    // Workspace Trust is kept in a database that also holds secrets.
    trusted: query.trustProject,
    viewTools: NO_FILTER,
  };
  return withoutSharedFileIssues(resolution, [
    ...(claudeCode.installed(query) ? [shared] : []),
    ...(hasCopilotCli(query) ? copilots : []),
  ]);
}
