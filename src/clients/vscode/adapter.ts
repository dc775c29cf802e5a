import { join } from 'node:path';
import type { AgentTraits } from '../../model/agent.js';
import type { ProcessRow } from '../../model/process.js';
import type { Adapter, ClientLogs } from '../adapter.js';
import { vscodeFolders } from '../shared/copilot-files.js';
import { parseEditorLine, windowFolders } from '../shared/editor-logs.js';
import type { LineRules } from '../shared/log-lines.js';
import { UNCONFIRMED_CLIENT } from '../shared/typescript-sdk.js';
import { editionFolder, resolve } from './resolve.js';

/** On Linux a helper may be `/proc/self/exe`, and only its data folder says whose it is. */
const APP =
  /^\S*\/code(?:-insiders)? |\/Code(?: - Insiders)? Helper \(Plugin\) |--user-data-dir=\S.*\/Code(?: - Insiders)?(?: --|$)/;

/** Each window's extension host. It is the only one of the editor's Node helpers with `--inspect-port`. */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const line = argv.join(' ');
  const isLocal = line.includes('=node.mojom.NodeService') && line.includes(' --inspect-port=') && APP.test(line);
  const isRemote = line.includes(' --type=extensionHost') && line.includes('/.vscode-server/');
  return isLocal || isRemote ? { mode: 'interactive', servesAllFolders: true } : undefined;
}

/** `Running` is logged when the process spawns, before any handshake. */
const LINES: LineRules = [
  [/^Connection state: Starting/, 'connecting'],
  [/^Discovered \d+ tools/, 'connected'],
  [/^Stopping server/, 'closing'],
  [/^Connection state: Error (spawn .*|Failed to read envFile.*)/, 'connect-failed'],
  [/^Server exited before responding to `initialize` request/, 'connect-failed'],
  [/^Connection state: (?:Stopped|Error Process exited.*)/, 'closed'],
  [/^\[server stderr\] (.*)/, 'stderr'],
  [/^Failed to parse message/, 'stdout-noise'],
];

const logs: ClientLogs = {
  find: (query) =>
    windowFolders(query, editionFolder(query)).flatMap((folder) =>
      query.files.names(folder).flatMap((name) => {
        const [, server = ''] = /^mcpServer\.(?:mcp\.config\.\w+|workspace-dot-mcp\.\d+)\.(.+)\.log$/.exec(name) ?? [];
        return query.servers.includes(server) ? [{ file: join(folder, name), server }] : [];
      }),
    ),
  parse: (line) => parseEditorLine(line, LINES),
  namesConnections: false,
};

export const vsCode: Adapter = {
  id: 'vscode',
  installed: (query) => vscodeFolders(query).length > 0,
  resolve,
  recognise,
  logs,
  // With many tools it folds them into groups, which the model opens as it needs them.
  usage: { handshakeName: /^(?:Visual Studio Code|Code - OSS|code-server)/, loading: () => 'varies' },
  capabilities: { roots: { listChanged: true }, sampling: {}, elicitation: {} },
  accepts: UNCONFIRMED_CLIENT,
  qualify: (server, tool) => [`${server}/${tool}`],
  // VS Code can exceed the limit by grouping tools, and we cannot see which tools the user has selected.
  toolLimit: { tools: 128, firm: false },
  afterDeath: () => 'unknown',
  reconnect: (server) => `run "MCP: List Servers" in VS Code and restart ${server}`,
  fields: { command: 'split', env: 'env' },
};
