// A run of the real `claude -p` with our hook installed, whose `hub` answers `search` with its pid.
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { CLAUDE, setUpClaude } from './claude.js';
import { startMockApi } from './mock-api.js';

/** A call that races a death fails before the client has tried to start the server again, so it can take two. */
export const PATIENTLY = { timeout: 90_000, interval: 500 };

export const timesTold = ({ body }, words) => JSON.stringify(body.messages).split(words).length - 1;

export async function install(box, ...flags) {
  expect((await box.mcptether(['fix', '--hook', '--yes', ...flags])).code).toBe(0);
}

/** `claude -p` after one call that worked. `call` makes another, and resolves with the model's next request. */
export async function startRun(box, hub, extraEnv = {}) {
  const api = await startMockApi();
  const env = {
    ...setUpClaude(box, { servers: hub && { hub }, allow: ['hub'] }),
    ...extraEnv,
    ANTHROPIC_BASE_URL: api.url,
  };
  const child = box.start(CLAUDE, ['-p', 'work', '--output-format', 'json'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const result = Promise.all([text(child.stdout), once(child, 'close')]).then(([output]) => JSON.parse(output));
  let turn = await api.nextTurn();
  const call = async () => {
    turn.use('mcp__hub__search');
    turn = await Promise.race([api.nextTurn(), result.then(() => undefined)]);
    return turn;
  };
  const first = await call();
  expect([first.result.isError, timesTold(first, 'mcptether:')]).toEqual([false, 0]);
  return { call, result, pid: Number(first.result.text) };
}
