// The hook, installed by `fix --hook`, under the real Claude Code.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, kill, ROOT, scratch } from '../support/scratch.js';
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

/**
 * Answers `search` with its pid, and writes the file `checked` on a ping. Once the file `broken` is there, this process
 * answers as `fault` says.
 */
function failing(box, fault, prefix = []) {
  const script = box.write(
    'hub.mjs',
    `import { existsSync, writeFileSync } from 'node:fs';
     import { createInterface } from 'node:readline';
     import { answerTo, failure, tool } from ${JSON.stringify(join(ROOT, 'test/real/truth/answers.mjs'))};
     const isNew = existsSync('broken');
     createInterface({ input: process.stdin }).on('line', (line) => {
       const { id, method, params } = JSON.parse(line);
       const own = { 'tools/list': { tools: [tool('search')] }, 'tools/call': { content: [{ type: 'text', text: String(process.pid) }] } }[method];
       const usual = own ? { result: own } : answerTo(method, params);
       const answer = !isNew && existsSync('broken') ? ${fault} : usual;
       if (method === 'ping') writeFileSync('checked', '');
       if (id !== undefined && answer) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
     });`,
  );
  const [command, ...args] = [...prefix, process.execPath, script];
  return { command, args };
}

test.each([
  ['hangs', 'undefined'],
  ['is a dead bridge', "failure('Error POSTing to endpoint (HTTP 400)')"],
])(
  'with --stop, claude -p goes on while a server that %s may recover, and is stopped when it does not',
  async (_, fault) => {
    const box = scratch();
    await install(box, '--stop');
    const { call, result } = await startRun(box, failing(box, fault), { MCP_TOOL_TIMEOUT: '2000' });
    box.write('broken', '');
    for (let tries = 0; tries < 4; tries++) expect((await call()).result.isError).toBe(true);
    await expect.poll(call, PATIENTLY).toBeUndefined();
    expect((await result).terminal_reason).toBe('hook_stopped');
  },
);

test('with --stop, claude -p goes on when its wrapper replaces a dead bridge', async () => {
  const box = scratch();
  await install(box, '--stop');
  const wrap = [process.execPath, CLI, 'wrap', '--name', 'hub', '--'];
  const { call, pid } = await startRun(box, failing(box, "failure('Session not found')", wrap));
  // A server that has never passed a check is left alone.
  await expect.poll(() => existsSync(box.path('checked'))).toBe(true);
  box.write('broken', '');
  let last;
  await expect.poll(async () => (last = await call()).result.isError, PATIENTLY).toBe(false);
  expect(Number(last.result.text)).not.toBe(pid);
});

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
