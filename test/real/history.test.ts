import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { log, logged } from '../history/support.js';
import { CLI, kill, scratch } from '../support/scratch.js';
import { toolsReport } from '../usage/support.js';
import { headlessClaude, interactiveClaude, serverPid } from './support/claude.js';
import { AGENTS } from './truth/agents.js';

const SERVER = [process.execPath, join(import.meta.dirname, 'support/servers/sdk1.mjs')];
const entryOf = ([command, ...args]) => ({ command, args });
const sessionOf = (box, { pid }) => JSON.parse(box.read(`~/.claude/sessions/${pid}.json`)).sessionId;

async function crashInStall(box, claude) {
  await claude.offered('mcp__hub__whoami');
  const pid = await serverPid(claude);
  const stalled = claude.call('mcp__hub__stall');
  await expect.poll(() => box.read('stalled'), { timeout: 60_000 }).toBe(`${pid}\n`);
  await kill(pid);
  expect((await stalled).isError).toBe(true);
}

test('with no monitor open, log names the tool, the signal and the project after Claude Code has quit', async () => {
  const box = scratch();
  const hub = entryOf([process.execPath, CLI, 'wrap', '--name', 'hub', '--', ...SERVER]);
  const claude = await headlessClaude(box, { servers: { hub } });
  await crashInStall(box, claude);
  const sessionId = sessionOf(box, claude);
  expect(await claude.quit()).toBe(0);

  const { code, stdout } = await log(box);
  expect(code).toBe(0);
  expect(stdout).toMatch(/hub {2}~\/api\n {2}1 crash\n.*killed by SIGKILL ×1\n.*stall ×1\n/);
  expect(stdout).toMatch(new RegExp(`hub {2}~/api {2}agent ${claude.pid} .*exited during stall: .*SIGKILL`));
  expect((await logged(box)).filter(({ kind }) => kind === 'exited')).toMatchObject([
    { tool: 'stall', agentPid: claude.pid, sessionId, project: box.project, client: 'claude-code' },
  ]);
  expect(await box.mcptether(['check'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('See mcptether log'),
  });
});

test.each([
  ['headless', headlessClaude],
  ['interactive', interactiveClaude],
])('watch keeps the death of an unwrapped server of the %s Claude Code, with its tool', async (_, start) => {
  const box = scratch();
  const claude = await start(box, { servers: { hub: entryOf(SERVER) } });
  const watch = box.start(process.execPath, [CLI, 'watch', '--no-probe'], { stdio: ['ignore', 'pipe', 'inherit'] });
  let printed = '';
  watch.stdout.setEncoding('utf8').on('data', (text) => (printed += text));
  await crashInStall(box, claude);
  await expect.poll(() => printed, { timeout: 60_000 }).toContain('"kind":"gone"');
  watch.kill('SIGINT');
  await once(watch, 'close');
  await kill(claude.pid);

  expect((await log(box)).stdout).toMatch(/hub {2}~\/api\n {2}1 crash\n.*\n.*by tool: +stall ×1\n/);
});

test.each(['Gemini CLI', 'Qwen Code', 'Codex', 'Cline'])(
  "log and tools name the project of %s, and not the entry's cwd",
  async (title) => {
    const box = scratch();
    const cwd = box.path('~/server');
    mkdirSync(cwd);
    const hub = { ...entryOf([process.execPath, CLI, 'wrap', '--name', 'hub', '--', ...SERVER]), cwd };
    const agent = await AGENTS.find((one) => one.title === title).start(box, { hub }, { hub: {} });
    const hasTools = ({ tools }) => tools.some((name) => name.endsWith('whoami'));
    await expect.poll(() => agent.turn(hasTools), { timeout: 90_000 }).toBe(true);
    expect(await box.mcptether(['restart', 'hub'])).toMatchObject({ code: 0 });
    await agent.stop();

    expect((await toolsReport(box, [], { cwd: box.home })).server('hub').projects).toEqual([box.project]);
    const events = await logged(box);
    expect(events.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['started', 'restarted']));
    expect(new Set(events.map(({ project }) => project))).toEqual(new Set([box.project]));
  },
);
