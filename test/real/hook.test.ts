// The hook, installed by `fix --hook`, under the real Claude Code.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { CLI, kill, scratch } from '../support/scratch.js';
import { direct, SERVER } from '../support/set-up.js';
import { CLAUDE, sdkClaude, setUpClaude } from './support/claude.js';
import { startMockApi } from './support/mock-api.js';

/** A call that races a death fails before the client has tried to start the server again, so it can take two. */
const PATIENTLY = { timeout: 90_000, interval: 500 };

const timesTold = ({ body }, words) => JSON.stringify(body.messages).split(words).length - 1;

async function install(box, ...flags) {
  expect((await box.mcptether(['fix', '--hook', '--yes', ...flags])).code).toBe(0);
}

/** `claude -p` after one call that worked. `call` makes another, and resolves with the model's next request. */
async function startRun(box, hub) {
  const api = await startMockApi();
  const env = { ...setUpClaude(box, { servers: { hub } }), ANTHROPIC_BASE_URL: api.url };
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

/** A server that cannot start again once the file `broken` is there. */
const fragile = ['sh', '-c', `[ -e broken ] && exit 1; exec "${process.execPath}" "${SERVER}"`];
const unwrapped = { command: fragile[0], args: fragile.slice(1) };
const underWrapper = { command: process.execPath, args: [CLI, 'wrap', '--name', 'hub', '--', ...fragile] };

async function breakForGood(box, pid) {
  box.write('broken', '');
  await kill(pid);
}

test('claude -p is told once when a server dies for good', async () => {
  const box = scratch();
  await install(box);
  const { call, pid } = await startRun(box, unwrapped);
  await breakForGood(box, pid);
  await expect.poll(async () => timesTold(await call(), 'Do not retry them'), PATIENTLY).toBe(1);
  expect(timesTold(await call(), 'Do not retry them')).toBe(1);
});

test('claude -p is told when a wrapped server cannot start, and again when it is back', async () => {
  const box = scratch();
  await install(box);
  const { call, pid } = await startRun(box, underWrapper);
  await breakForGood(box, pid);
  await expect.poll(async () => timesTold(await call(), 'Do not retry them'), PATIENTLY).toBe(1);
  rmSync(box.path('broken'));
  await expect.poll(async () => timesTold(await call(), 'is back'), PATIENTLY).toBe(1);
});

test.each([
  ['unwrapped', unwrapped],
  ['wrapped', underWrapper],
])(
  'with --stop, claude -p goes on after a crash that is mended, and is stopped when its %s server dies for good',
  async (_, hub) => {
    const box = scratch();
    await install(box, '--stop');
    const { call, result, pid } = await startRun(box, hub);
    await kill(pid);
    let mended;
    await expect.poll(async () => (mended = await call()).result.isError, PATIENTLY).toBe(false);
    expect(timesTold(mended, 'mcptether:')).toBe(0);

    await breakForGood(box, Number(mended.result.text));
    await expect.poll(call, PATIENTLY).toBeUndefined();
    const { terminal_reason, session_id } = await result;
    const { servers } = JSON.parse(box.read(`~/.local/state/mcptether/stopped/${session_id}.json`));
    expect([terminal_reason, servers]).toMatchObject(['hook_stopped', [{ name: 'hub' }]]);
  },
);

test('an agent on the Agent SDK is told of a server that is given in its code', async () => {
  const box = scratch();
  await install(box);
  const claude = await sdkClaude(box, { servers: { hub: unwrapped, docs: direct('docs') } });
  await claude.offered('mcp__hub__search');
  await claude.turn(async ({ call, callAll }) => {
    await breakForGood(box, Number((await call('mcp__hub__search')).text));
    const told = async () => {
      const request = await callAll([{ name: 'mcp__hub__search', input: {} }]);
      return [timesTold(request, 'mcp__hub__*'), timesTold(request, 'mcp__docs__*')];
    };
    await expect.poll(told, PATIENTLY).toEqual([1, 0]);
  });
});
