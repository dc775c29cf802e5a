import { tool } from '../../clients/support/session.js';

/** Without its tool search, Qwen Code offers the model every tool at once. */
const SETTINGS = { privacy: { usageStatisticsEnabled: false }, permissions: { deny: ['tool_search'] } };

export const qwen = {
  id: 'qwen-code',
  program: tool('qwen'),
  user(box, mcpServers, trusted = [box.project], more = {}) {
    box.write('~/.qwen/trustedFolders.json', Object.fromEntries(trusted.map((folder) => [folder, 'TRUST_FOLDER'])));
    return box.write('~/.qwen/settings.json', { ...SETTINGS, ...more, mcpServers });
  },
  project: (box, mcpServers, folder = '.') => box.write(`${folder}/.qwen/settings.json`, { mcpServers }),
  headless: (_, url) => ({
    args: ['--auth-type', 'openai', '--approval-mode', 'yolo', '-p', 'hello'],
    env: { OPENAI_API_KEY: 'not-a-real-key', OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: 'mock' },
  }),
  offered: ({ tools }) => tools.map((one) => one.function.name),
};
