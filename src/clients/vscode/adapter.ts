import type { AgentTraits } from '../../model/agent.js';
import type { ProcessRow } from '../../model/process.js';
import type { Adapter } from '../adapter.js';
import { vscodeFolders } from '../shared/editor-folders.js';
import { isExtensionHost } from '../shared/extension-host.js';
import { UNCONFIRMED_CLIENT } from '../shared/typescript-sdk.js';
import { logs } from './logs.js';
import { resolve } from './resolve.js';

/** On Linux a helper may be `/proc/self/exe`, and only its data folder says whose it is. */
const APP =
  /^\S*\/code(?:-insiders)? |\/Code(?: - Insiders)? Helper \(Plugin\) |--user-data-dir=\S.*\/Code(?: - Insiders)?(?: --|$)/;

/** The server of a remote window, that of a tunnel, and code-server. */
const SERVER = /\/\.vscode(?:-server)?(?:-insiders)?\/|\/lib\/vscode\/out\/bootstrap-fork /;

/** Each window's extension host. */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const line = argv.join(' ');
  const isLocal = isExtensionHost(line) && APP.test(line);
  const isRemote = line.includes(' --type=extensionHost') && SERVER.test(line);
  return isLocal || isRemote ? { mode: 'interactive', servesAllFolders: true } : undefined;
}

export const vsCode: Adapter = {
  id: 'vscode',
  installed: (query) => vscodeFolders(query).length > 0,
  resolve,
  recognise,
  logs,
  // With many tools it folds them into groups, which the model opens as it needs them.
  usage: { loading: () => 'varies' },
  capabilities: { roots: { listChanged: true }, sampling: {}, elicitation: {} },
  accepts: UNCONFIRMED_CLIENT,
  qualify: (server, tool) => [`${server}/${tool}`],
  // VS Code can exceed the limit by grouping tools, and we cannot see which tools the user has selected.
  toolLimit: { tools: 128, firm: false },
  // It keeps the tools on offer, and starts the server when one of them is called.
  afterDeath: () => 'respawns',
  reconnect: (server) => `run "MCP: List Servers" in VS Code and restart ${server}`,
  fields: { command: 'split', env: 'env' },
};
