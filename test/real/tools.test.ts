// `mcptether tools` against the calls that the mock model made through each real client.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, isRunning, scratch } from '../support/scratch.js';
import { storedText, toolsReport } from '../usage/support.js';
import { headlessClaude, interactiveClaude } from './support/claude.js';
import { AGENTS } from './truth/agents.js';

const SERVER = join(import.meta.dirname, 'support/servers/counted.mjs');
const SERVERS = {
  plain: { command: process.execPath, args: [SERVER] },
  guarded: { command: process.execPath, args: [CLI, 'wrap', '--name', 'guarded', '--', process.execPath, SERVER] },
};
const EACH_SERVER = { 'get.page': [3, 0], refuse: [1, 1], crash: [1, 1], idle: [0, 0] };
const EXPECTED = { plain: EACH_SERVER, guarded: EACH_SERVER };

/** Each client spells the names in its own way. */
const offeredAs = (tools, server, tool) => tools.find((name) => new RegExp(`${server}.+${tool}$`).test(name));

async function makeCalls({ tools, callAll }) {
  for (const server of Object.keys(SERVERS))
    for (const batch of [['get.page'], ['get.page', 'get.page'], ['refuse'], ['crash']])
      await callAll(batch.map((tool) => ({ name: offeredAs(tools, server, tool), input: {} })));
}

async function counted(box, options) {
  const { tools } = await toolsReport(box, [], options);
  const rowsOf = (server) =>
    tools.filter((row) => row.server === server).map(({ name, calls, failures }) => [name, [calls, failures]]);
  return Object.fromEntries(Object.keys(SERVERS).map((server) => [server, Object.fromEntries(rowsOf(server))]));
}

test('after the interactive Claude Code has quit, tools agrees with its calls, in the project and at home', async () => {
  const box = scratch();
  const claude = await interactiveClaude(box, { servers: SERVERS });
  for (const server of Object.keys(SERVERS)) await claude.offered(`mcp__${server}__idle`);
  await claude.turn(makeCalls);
  // Its log reaches the disk a moment after the call.
  await expect.poll(() => counted(box), { timeout: 90_000 }).toEqual(EXPECTED);
  await claude.enter('/exit');
  await expect.poll(() => isRunning(claude.pid)).toBe(false);

  expect(await counted(box)).toEqual(EXPECTED);
  expect(await counted(box, { cwd: box.home })).toEqual(EXPECTED);
  const report = await toolsReport(box);
  expect(report.servers.map(({ name, sources }) => [name, sources])).toEqual([
    ['guarded', ['wrapper']],
    ['plain', ['client-log']],
  ]);
  expect(report.tool('guarded', 'get.page').largestResultBytes).toBeGreaterThan('a private result'.length);
  expect(report.tool('plain', 'get.page')).toMatchObject({ largestResultBytes: null, medianMs: expect.any(Number) });
  expect(storedText(box, 'calls', 'definitions')).not.toContain('private');
});

test.each(['Codex', 'Gemini CLI', 'OpenCode', 'Copilot CLI'])('tools agrees with the calls of %s', async (title) => {
  const box = scratch();
  const agent = await AGENTS.find((one) => one.title === title).start(box, SERVERS, { plain: {}, guarded: {} });
  const hasBoth = ({ tools }) => Object.keys(SERVERS).every((server) => offeredAs(tools, server, 'idle'));
  await expect.poll(() => agent.turn(hasBoth), { timeout: 90_000 }).toBe(true);
  await agent.turn(makeCalls);
  // A client saves its session a moment after the call.
  await expect.poll(() => counted(box), { timeout: 90_000 }).toEqual(EXPECTED);
  await agent.stop();
  expect(await counted(box, { cwd: box.home })).toEqual(EXPECTED);
});

test.each([
  [undefined, 'on-demand', false],
  ['auto', 'varies', true],
  ['false', 'always', true],
])('with ENABLE_TOOL_SEARCH=%s, Claude Code loads definitions as tools says', async (value, loading, isSent) => {
  const box = scratch();
  const env = { ENABLE_TOOL_SEARCH: value };
  const file = box.write('servers.json', {
    mcpServers: { plain: SERVERS.plain, eager: { ...SERVERS.plain, alwaysLoad: true } },
  });
  const claude = await headlessClaude(box, { env, args: ['--mcp-config', file] });
  await claude.offered('mcp__eager__idle');
  if (isSent) await claude.offered('mcp__plain__idle');
  expect((await claude.tools()).includes('mcp__plain__idle')).toBe(isSent);
  await claude.quit();
  const report = await toolsReport(box, ['--mcp-config', file], { env });
  expect([report.server('plain').loading, report.server('eager').loading]).toEqual([loading, 'always']);
});
