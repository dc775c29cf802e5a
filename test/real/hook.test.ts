// The hook, installed by `fix --hook`, under the real Claude Code.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI, kill, scratch } from '../support/scratch.js';
import { direct, SERVER } from '../support/set-up.js';
import { sdkClaude } from './support/claude.js';
import { install, PATIENTLY, startRun, timesTold } from './support/hooked-run.js';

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
