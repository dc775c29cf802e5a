import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { stringify } from 'smol-toml';
import { tool } from '../../clients/support/session.js';

/** Flags, so that the files under test hold nothing but servers and trust. */
const provider = (url) => [
  '-c',
  'model="mock"',
  '-c',
  'model_provider="mock"',
  '-c',
  `model_providers.mock={name="mock",base_url="${url}/v1",wire_api="responses"}`,
];

export const codex = {
  id: 'codex',
  program: tool('codex'),
  user: (box, servers, trusted = [box.project]) =>
    box.write(
      '~/.codex/config.toml',
      stringify({
        mcp_servers: servers,
        projects: Object.fromEntries(trusted.map((folder) => [folder, { trust_level: 'trusted' }])),
      }),
    ),
  project: (box, servers, folder = '.') =>
    box.write(`${folder}/.codex/config.toml`, stringify({ mcp_servers: servers })),
  headless: (_, url) => ({ args: ['exec', '--skip-git-repo-check', ...provider(url), 'hello'] }),
  offered: ({ tools }) => tools.flatMap(({ name, tools: inner = [] }) => inner.map((one) => `${name}__${one.name}`)),
};

/** A thread on Codex's app server, which calls a tool on request as a model's turn would. */
export async function codexThread(box) {
  const child = box.start(codex.program, ['app-server', ...provider('http://127.0.0.1:9')], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const replies = new Map();
  const lines = createInterface({ input: child.stdout }).on('line', (line) => {
    const message = JSON.parse(line);
    if (!message.method) replies.set(message.id, message);
  });
  let last = 0;
  async function ask(method, params) {
    const id = ++last;
    child.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    while (!replies.has(id)) await once(lines, 'line');
    return replies.get(id);
  }
  await ask('initialize', { clientInfo: { name: 'test', version: '1' } });
  child.stdin.write('{"method":"initialized"}\n');
  const threadId = (await ask('thread/start', { cwd: box.project })).result.thread.id;
  return {
    /** The tool's text, or the error's message. */
    async call(server, name) {
      const { result, error } = await ask('mcpServer/tool/call', { threadId, server, tool: name, arguments: {} });
      return error?.message ?? result.content[0].text;
    },
  };
}
