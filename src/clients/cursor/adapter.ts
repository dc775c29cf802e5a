// Cursor is closed source and cannot be tested headless, so behaviour that its docs leave open never raises an error.
import { join } from 'node:path';
import type { AgentTraits } from '../../model/agent.js';
import type { ProcessRow } from '../../model/process.js';
import type { Adapter } from '../adapter.js';
import { isExtensionHost } from '../shared/extension-host.js';
import { UNCONFIRMED_CLIENT } from '../shared/typescript-sdk.js';
import { appData } from '../shared/user-folders.js';
import { logs } from './logs.js';
import { resolve } from './resolve.js';

/**
 * Cursor runs servers from its `mcp-process` helper.
 * Each window's extension host does instead in older versions, or if that helper keeps failing.
 */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const line = argv.join(' ');
  const isTitled =
    /^(?:\/.*\/)?(?:Cursor Helper|cursor)(?: \(Plugin\))?: (?:mcp-process|extension-host(?! \((?!user)))/.test(line);
  const isHost =
    isExtensionHost(line) &&
    /^\S*\/cursor |\/Cursor Helper \(Plugin\) |--user-data-dir=\S.*\/Cursor(?: --|$)/.test(line);
  return isTitled || isHost ? { mode: 'interactive', servesAllFolders: true } : undefined;
}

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
