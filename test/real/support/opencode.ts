import { tool } from '../../clients/support/session.js';

/** OpenCode's spelling of an entry with `command`, `args` and `env`. One with a `type` is left as it is. */
function spelt(servers) {
  const entries = Object.entries(servers).map(([name, { command, args, env, ...rest }]) => [
    name,
    args && !rest.type ? { type: 'local', command: [command, ...args], environment: env, ...rest } : servers[name],
  ]);
  return Object.fromEntries(entries);
}

export const openCode = {
  id: 'opencode',
  program: tool('opencode'),
  user: (box, servers, _trusted, more = {}) =>
    box.write('~/.config/opencode/opencode.json', { ...more, mcp: spelt(servers) }),
  project: (box, servers, folder = '.') => box.write(`${folder}/opencode.json`, { mcp: spelt(servers) }),
  headless: (_, url) => ({
    args: ['run', '--pure', '--model', 'mock/mock', 'hello'],
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        provider: {
          mock: { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${url}/v1` }, models: { mock: {} } },
        },
      }),
    },
  }),
  offered: ({ tools }) => tools.map((one) => one.function.name),
};
