import { tool } from '../../clients/support/session.js';

const provider = 'openai-compatible';

export const cline = {
  id: 'cline',
  program: tool('cline'),
  user: (box, mcpServers) => box.write('~/.cline/data/settings/cline_mcp_settings.json', { mcpServers }),
  project: (box, mcpServers, folder = '.') => box.write(`${folder}/.cline/mcp.json`, { mcpServers }),
  headless(box, url) {
    const settings = { provider, apiKey: 'not-a-real-key', model: 'mock', baseUrl: `${url}/v1` };
    box.write('~/.cline/data/settings/providers.json', {
      version: 1,
      lastUsedProvider: provider,
      providers: { [provider]: { settings, updatedAt: new Date().toISOString(), tokenSource: 'manual' } },
    });
    box.write('~/.cline/data/settings/global-settings.json', { telemetryOptOut: true });
    // In this mode the session runs its own servers, and starts no hub that would outlive the test.
    return { args: ['--yolo', '--retries', '100', 'say hello'], env: { CLINE_NO_AUTO_UPDATE: '1' } };
  },
  /** Without the hash that ends a name which Cline had to change. */
  offered: ({ tools }) => tools.map((one) => one.function.name.replace(/_[\da-f]{8}$/, '')),
};
