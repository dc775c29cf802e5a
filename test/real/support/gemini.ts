import { tool } from '../../clients/support/session.js';

const SETTINGS = { security: { auth: { selectedType: 'gemini-api-key' } }, privacy: { usageStatisticsEnabled: false } };

export const gemini = {
  id: 'gemini-cli',
  program: tool('gemini'),
  user(box, mcpServers, trusted = [box.project], more = {}) {
    box.write('~/.gemini/trustedFolders.json', Object.fromEntries(trusted.map((folder) => [folder, 'TRUST_FOLDER'])));
    return box.write('~/.gemini/settings.json', { ...SETTINGS, ...more, mcpServers });
  },
  project: (box, mcpServers, folder = '.') => box.write(`${folder}/.gemini/settings.json`, { mcpServers }),
  headless: (_, url) => ({
    // Without an approval mode, a headless session is offered no tool that would need a question.
    args: ['-m', 'gemini-2.5-flash', '--approval-mode', 'yolo', '-p', 'hello'],
    env: { GEMINI_API_KEY: 'not-a-real-key', GOOGLE_GEMINI_BASE_URL: url },
  }),
  offered: ({ tools }) =>
    tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
};
