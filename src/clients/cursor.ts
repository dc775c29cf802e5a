// Cursor is closed source and cannot be tested headless, so behaviour that its docs leave open never raises an error.
import { join } from 'node:path';
import type { AgentTraits } from '../model/agent.js';
import { CLIENT_TITLES } from '../model/client.js';
import type { ProcessRow } from '../model/process.js';
import { stringsOf } from '../model/record.js';
import type { Adapter, ClientLogs, ConfigQuery, ResolvedConfig } from './adapter.js';
import { firstWins } from './shared/config-file.js';
import { editorReader } from './shared/editor-entries.js';
import { parseEditorLine, windowFolders } from './shared/editor-logs.js';
import { type FieldReader, mistakesAsWarnings, readCommonFields } from './shared/fields.js';
import { checkLayer, distinctLayers, entriesOf, type FileSyntax, issuesAndSources } from './shared/layers.js';
import type { LineRules } from './shared/log-lines.js';
import { misplacedEntries } from './shared/misplaced.js';
import { NO_FILTER } from './shared/tool-filter.js';
import { appData } from './shared/user-folders.js';
import { UNCONFIRMED_CLIENT } from './shared/typescript-sdk.js';

const TITLE = CLIENT_TITLES.cursor;

const SYNTAX: FileSyntax = {
  title: TITLE,
  accepts: ['empty'],
  unconfirmed: { comment: 'info', 'trailing-comma': 'info', bom: 'info', 'utf-16': 'warning' },
  consequence: 'Cursor drops this whole file.',
};

/** Cursor's install links often put a whole command line in `command`, and Cursor splits it into words. */
const readFields: FieldReader = mistakesAsWarnings(TITLE, (raw) => {
  const isLine = typeof raw.command === 'string' && /^[\w.-]+ /.test(raw.command) && stringsOf(raw.args).length === 0;
  const words = isLine ? String(raw.command).match(/(?:"[^"]*"|'[^']*'|\S)+/g) : null;
  const [command, ...args] = words?.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2')) ?? [];
  return readCommonFields(command ? { ...raw, command, args } : raw);
});

function resolve(query: ConfigQuery): ResolvedConfig {
  const { host, files, project } = query;
  const usual = [join(project, '.cursor', 'mcp.json'), join(host.home, '.cursor', 'mcp.json')];
  const layers = distinctLayers(
    usual.map((file, at) =>
      checkLayer({ scope: at === 0 ? 'project' : 'user', document: files.json(file), path: ['mcpServers'] }, SYNTAX),
    ),
  );
  const read = editorReader(query, { title: TITLE, readFields, expandsHome: false });
  const entries = firstWins(entriesOf(layers, read)).map((entry) =>
    entry.raw.disabled === true
      ? { ...entry, skipProbe: 'it is marked "disabled", which Cursor may or may not obey' }
      : entry,
  );
  return {
    ...issuesAndSources(layers, usual),
    entries: [...entries, ...misplacedEntries(layers, read, { title: TITLE, onlyServers: true })],
    // Cursor keeps its approvals in a database that also holds secrets, so we do not read them.
    trusted: query.trustProject,
    viewTools: NO_FILTER,
  };
}

/** Cursor runs servers from its `mcp-process` helper. Older versions run them from each window's extension host. */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const line = argv.join(' ');
  const isTitled =
    /^(?:\/.*\/)?(?:Cursor Helper|cursor)(?: \(Plugin\))?: (?:mcp-process|extension-host(?! \((?!user)))/.test(line);
  const isHost =
    line.includes('=node.mojom.NodeService') &&
    line.includes(' --inspect-port=') &&
    /^\S*\/cursor |\/Cursor Helper \(Plugin\) |--user-data-dir=\S.*\/Cursor(?: --|$)/.test(line);
  return isTitled || isHost ? { mode: 'interactive', servesAllFolders: true } : undefined;
}

/** Cursor also logs `Client closed` when the user switches a server off, so that line alone does not mean a crash. */
const LINES: LineRules = [
  [/^Starting new stdio process/, 'connecting'],
  [/^(?:listOfferings: )?Found \d+ tools/, 'connected'],
  [/^Handling DeleteClient action|^Cleaning up/, 'closing'],
  [/^Client closed for command/, 'closed'],
  [/^Client error for command .*?(spawn .*? E[A-Z]+)/, 'connect-failed'],
];

const logs: ClientLogs = {
  find: (query) =>
    windowFolders(query, join(appData(query.host), 'Cursor')).flatMap((window) => {
      const folder = join(window, 'exthost', 'anysphere.cursor-mcp');
      return query.files.names(folder).flatMap((name) => {
        const [server] = query.servers
          .filter(
            (one) =>
              name === `MCP user-${one}.log` || (name.startsWith('MCP project-') && name.endsWith(`-${one}.log`)),
          )
          .sort((a, b) => b.length - a.length);
        return server === undefined ? [] : [{ file: join(folder, name), server }];
      });
    }),
  parse: (line) => parseEditorLine(line, LINES),
  namesConnections: false,
};

export const cursor: Adapter = {
  id: 'cursor',
  // Installers of other tools create `~/.cursor` for their rules and skills.
  installed: ({ host, files }) =>
    files.anyExists([
      join(appData(host), 'Cursor'),
      join(host.home, '.cursor', 'mcp.json'),
      join(host.home, '.cursor', 'cli-config.json'),
    ]),
  resolve,
  recognise,
  logs,
  // https://cursor.com/blog/dynamic-context-discovery
  usage: { loading: () => 'on-demand' },
  capabilities: { roots: {}, elicitation: {} },
  accepts: UNCONFIRMED_CLIENT,
  qualify: (server, tool) => [`${server}:${tool}`, `mcp_${server}_${tool}`],
  toolLimit: { tools: 80, firm: false },
  afterDeath: () => 'unknown',
  reconnect: (server) => `switch ${server} off and on in Cursor's MCP settings`,
  fields: { command: 'split', env: 'env' },
};
