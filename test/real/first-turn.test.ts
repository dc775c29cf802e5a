// A headless agent's first request goes out without a slow server's tools, unless the advice for that is followed.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { CLAUDE, setUpClaude } from './support/claude.js';
import { codex } from './support/codex.js';
import { startMockApi } from './support/mock-api.js';

const SERVER = join(import.meta.dirname, 'truth/stdio-server.mjs');

function claudeRun(box, { settings = {}, ...hub }, url) {
  box.write('~/.claude/settings.json', settings);
  const env = { ...setUpClaude(box, { servers: { hub } }), ANTHROPIC_BASE_URL: url };
  box.start(CLAUDE, ['-p', 'hello'], { env, stdio: 'ignore' });
}

function codexRun(box, hub, url) {
  codex.user(box, { hub });
  box.start(codex.program, codex.headless(box, url).args, { stdio: 'ignore' });
}

test.each([
  ['claude -p', {}, false, claudeRun],
  ['claude -p', { settings: { env: { CLAUDE_CODE_MCP_STARTUP_WAIT_MS: '30000' } } }, true, claudeRun],
  ['Codex', {}, false, codexRun],
  ['Codex', { required: true }, true, codexRun],
])('%s with %j waits for a server that takes 10 s: %s', async (_, fields, waits, run) => {
  const box = scratch();
  const api = await startMockApi();
  run(box, { command: process.execPath, args: [SERVER, box.base, 'start-slowly', '10000'], ...fields }, api.url);
  expect((await api.nextTurn()).tools.includes('mcp__hub__work')).toBe(waits);
});
