import { tool } from '../../clients/support/session.js';

export const copilot = {
  id: 'copilot-cli',
  program: tool('copilot'),
  user(box, mcpServers, trustedFolders = [box.project]) {
    box.write('~/.copilot/config.json', { trustedFolders });
    return box.write('~/.copilot/mcp-config.json', { mcpServers });
  },
  project: (box, mcpServers, folder = '.') => box.write(`${folder}/.mcp.json`, { mcpServers }),
  headless: (_, url) => ({
    args: ['--no-auto-update', '-p', 'hello'],
    env: { COPILOT_OFFLINE: 'true', COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: 'gpt-4.1' },
  }),
  offered: ({ tools }) => tools.map((one) => one.function.name),
};
