import type { AgentTraits } from '../../model/agent.js';
import type { ProcessRow } from '../../model/process.js';
import type { Adapter } from '../adapter.js';
import { UNCONFIRMED_CLIENT } from '../shared/typescript-sdk.js';
import { logs } from './logs.js';
import { configFile, resolve } from './resolve.js';

/** The app's main process. On macOS a `disclaimer` helper stands between it and each server. */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const line = argv.join(' ');
  const isApp =
    /^\/(?:(?! \/| -).)*\/Claude\.app\/Contents\/MacOS\/Claude(?: -|$)|^(?:\S*\/)?claude-desktop(?: -|$)|^\S*\/electron .*\/claude-desktop\/.*app\.asar(?: |$)/.test(
      line,
    );
  return isApp && !line.includes(' --type=') ? { mode: 'interactive', servesAllFolders: true } : undefined;
}

export const claudeDesktop: Adapter = {
  id: 'claude-desktop',
  installed: ({ host, files }) => files.exists(configFile(host)),
  resolve,
  recognise,
  logs,
  pathIsGuessed: true,
  capabilities: { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } } },
  accepts: UNCONFIRMED_CLIENT,
  qualify: (server, tool) => [`${server}:${tool}`],
  afterDeath: () => 'unknown',
  reconnect: () => 'quit Claude Desktop and open it again',
  fields: { command: 'split', env: 'env' },
};
