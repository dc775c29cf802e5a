// `mcptether tools` on registered servers: clients' logs, costs, scopes and `--used`.
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { check, direct, offerTools, register, starts, watching, wrapped } from '../support/set-up.js';
import { loggedCall, toolsReport, writeClaudeLog } from './support.js';

const DAY = 86_400_000;

test("an unwrapped server's calls come from the logs of ended sessions, and are unknown where there is none", async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub'), quiet: direct('quiet'), unseen: direct('unseen') } });
  writeClaudeLog(box, 'hub', [
    ...loggedCall('search', 100, 10),
    [200, 'Calling MCP tool: search'],
    [210, 'Calling MCP tool: search'],
    [240, "Tool 'search' completed successfully in 30ms"],
    [2700, "Tool 'search' completed successfully in 2s"],
    [3000, 'Calling MCP tool: fetch'],
    [3001, 'Calling MCP tool: store', 'error'],
    [3002, "Tool 'fetch' failed after 0s: Calling MCP tool: store"],
    [4000, 'Calling MCP tool: fetch'],
    [4001, 'STDIO connection closed after 4s (cleanly)'],
    [4002, "Tool 'fetch' failed after 0s: Connection closed"],
  ]);
  writeClaudeLog(box, 'hub', loggedCall('store', 100), { startedAt: Date.now() - 10 * DAY });
  writeClaudeLog(box, 'hub', loggedCall('store', 100), { cwd: `${box.home}-api` });
  writeClaudeLog(box, 'quiet', []);
  writeClaudeLog(box, 'flagged', loggedCall('ask', 100));

  const report = await toolsReport(box);
  expect(report.calls('hub')).toEqual({ search: 3, fetch: 2, store: 1 });
  expect(report.tool('hub', 'search')).toMatchObject({
    failures: 0,
    medianMs: 30,
    slowestMs: 2500,
    largestResultBytes: null,
  });
  expect(report.tool('hub', 'fetch').failures).toBe(2);
  expect(report.calls('quiet')).toEqual({ search: 0, fetch: 0, store: 0 });
  expect(report.tool('unseen', 'search')).toMatchObject({ calls: null, failures: null, definitionBytes: 49 });
  expect(report.server('unseen').unusedTools).toBe(null);
  expect(report.server('flagged')).toMatchObject({ registered: false, listed: false });
  expect((await toolsReport(box, ['hub', '--since', '7d'])).tools).toMatchObject([
    { calls: 3 },
    { calls: 2 },
    { calls: 0 },
  ]);

  const { stdout } = await box.mcptether(['tools', '--since', '7d']);
  expect(stdout).toMatch(/5 calls since .*, from the client's log\. 1 of 3 tools unused \(~12 tokens\)\./);
  expect(stdout).toMatch(/search +49 B +~13 +3 +0 +30ms +2\.5s +\? +\d{4}-/);
  expect(stdout).toMatch(/unseen .*\n.*\n {2}Its calls are unknown[^]*search +49 B +~13 +\? +\? +\?/);
  expect(await box.mcptether(['tools', 'hbu'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no server called "hbu"/),
  });
});

test('a call that a wrapper and a log both have counts once, beside those of an unwrapped agent, with two monitors open', async () => {
  const box = scratch();
  register(box, { user: { hub: wrapped('hub') } });
  const monitors = [await watching(box), await watching(box)];
  const [first, second] = [startAgent(box), startAgent(box)];
  await first.connect('hub', wrapped('hub'));
  await second.connect('hub', direct('hub'));
  for (const [agent, tool] of [
    [first, 'search'],
    [second, 'search'],
    [first, 'search'],
    [second, 'fetch'],
  ]) {
    agent.log('hub', `Calling MCP tool: ${tool}`);
    await agent.call('hub', tool);
    agent.log('hub', `Tool '${tool}' completed successfully in 1ms`);
  }
  const expected = { search: 3, fetch: 1, store: 0 };
  const shown = ({ server }) =>
    Object.fromEntries(server('hub').usage?.tools.map(({ name, calls }) => [name, calls]) ?? []);
  await expect.poll(() => monitors.map(shown)).toEqual([expected, expected]);
  await Promise.all([first.kill(), second.kill()]);
  expect((await toolsReport(box)).calls('hub')).toEqual(expected);
  expect((await check(box)).server('hub').usage).toMatchObject({ sources: ['wrapper', 'client-log'] });
});

test('hidden tools cost nothing, and a definition that is loaded on demand costs its name', async () => {
  const box = scratch();
  const tool = (name, more) => ({ name, description: 'x'.repeat(400), inputSchema: { type: 'object' }, ...more });
  const TOOLS_FILE = box.write('tools.json', [
    tool('search'),
    tool('denied'),
    tool('pinned', { _meta: { 'anthropic/alwaysLoad': true } }),
  ]);
  register(box, {
    user: { hub: direct('hub', { TOOLS_FILE }), eager: { ...direct('eager', { TOOLS_FILE }), alwaysLoad: true } },
  });
  const costs = async (server, env) => {
    box.write('~/.claude/settings.json', { env, permissions: { deny: ['mcp__*__denied'] } });
    return (await toolsReport(box, [server])).tools.map((row) => `${row.loading} ${row.estimatedContextTokens}`);
  };
  expect(await costs('hub', {})).toEqual(['on-demand 4', 'hidden 0', 'always 117']);
  expect(await costs('eager', {})).toEqual(['always 117', 'hidden 0', 'always 117']);
  expect(await costs('hub', { ENABLE_TOOL_SEARCH: 'false' })).toEqual(['always 117', 'hidden 0', 'always 117']);
});

test('in the home folder it adds up every project, probes an entry once, and runs nothing untrusted', async () => {
  const box = scratch();
  const other = box.path('~/other');
  mkdirSync(other);
  register(box, { user: { hub: direct('hub', { MARK: box.path('starts') }) } });
  box.write('~/other/.mcp.json', { mcpServers: { cloned: direct('cloned', { MARK: box.path('cloned') }) } });
  writeClaudeLog(box, 'hub', loggedCall('search', 100));
  writeClaudeLog(box, 'hub', [...loggedCall('search', 100), ...loggedCall('fetch', 200)], { cwd: other });
  writeClaudeLog(box, 'cloned', loggedCall('search', 100), { cwd: other });

  const report = await toolsReport(box, [], { cwd: box.home });
  expect(report.calls('hub')).toEqual({ search: 2, fetch: 1, store: 0 });
  expect(report.server('hub').projects).toEqual([box.project, other]);
  expect(report.tool('cloned', 'search')).toMatchObject({ calls: 1, definitionBytes: null });
  await toolsReport(box, ['--trust-project', '--no-probe'], { cwd: box.home });
  await toolsReport(box, [], { cwd: box.home });
  expect([starts(box).length, starts(box, 'cloned').length]).toEqual([1, 0]);
  expect((await toolsReport(box)).calls('hub')).toEqual({ search: 1, fetch: 0, store: 0 });
});

test('naming a server does not start a risky second instance beside the live one', async () => {
  const box = scratch();
  const entry = direct('hub', { MARK: box.path('starts') });
  register(box, { user: { hub: entry } });
  box.write('.mcptether.json', { servers: { hub: { probe: 'manual' } } });
  await startAgent(box).connect('hub', entry);
  expect((await toolsReport(box, ['hub'])).server('hub')).toMatchObject({
    listed: false,
    whyUnlisted: expect.stringMatching(/manual/),
  });
  expect(starts(box)).toHaveLength(1);
});

test('--whitelist reads --used back: called tools stay, and so do all those of a server whose calls are unknown', async () => {
  const box = scratch();
  const odd = ['two words', '# "quoted"', '[x]'];
  register(box, {
    user: {
      hub: direct('hub'),
      odd: direct('odd', { TOOLS_FILE: offerTools(box, ...odd, 'idle') }),
      quiet: direct('quiet'),
      unseen: direct('unseen'),
    },
  });
  writeClaudeLog(box, 'hub', [
    ...loggedCall('search', 100),
    [200, 'Calling MCP tool: made_up'],
    [201, "Tool 'made_up' failed after 0s: no"],
  ]);
  writeClaudeLog(
    box,
    'odd',
    odd.flatMap((name, at) => loggedCall(name, at * 100)),
  );
  writeClaudeLog(box, 'quiet', []);
  writeClaudeLog(box, 'removed', loggedCall('search', 100));
  const roundTrip = async (...args) => {
    const { stdout, stderr } = await box.mcptether(['tools', '--used', ...args]);
    const { servers, findings } = await check(box, ['--whitelist', box.write('used.txt', stdout)]);
    const stripped = servers.map(({ name, tools }) => [
      name,
      tools.hidden.filter(({ kind }) => kind === 'whitelist').map((tool) => tool.name),
    ]);
    const others = findings.filter(({ severity, tools }) => severity !== 'info' && !tools?.length);
    expect([others, stdout.includes('made_up')]).toEqual([[], false]);
    return { stderr, stripped: Object.fromEntries(stripped) };
  };
  expect(await roundTrip()).toEqual({
    stripped: { hub: ['fetch', 'store'], odd: ['idle'], quiet: ['search', 'fetch', 'store'], unseen: [] },
    stderr: 'mcptether: the calls of unseen are unknown, so the list keeps all its tools.\n',
  });
  expect((await roundTrip('hub')).stripped).toEqual({ hub: ['fetch', 'store'], odd: [], quiet: [], unseen: [] });
});

test('with one server, --used is a plain list of names', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  writeClaudeLog(box, 'hub', [...loggedCall('store', 100), ...loggedCall('fetch', 200)]);
  expect((await box.mcptether(['tools', '--used'])).stdout).toBe(
    '# The tools that were called in the last 30d.\nfetch\nstore\n',
  );
});

test("an earlier wrapper's counts do not make a tool unused in a client that now runs the server unseen", async () => {
  const box = scratch();
  const agent = startAgent(box, { recorded: false });
  await agent.connect('hub', wrapped('hub'));
  await agent.call('hub', 'search');
  await agent.kill();
  box.write('~/.cursor/mcp.json', { mcpServers: { hub: direct('hub') } });
  const report = await toolsReport(box, ['--client', 'cursor']);
  expect(report.calls('hub')).toEqual({ search: 1, fetch: null, store: null });
  expect(report.server('hub')).toMatchObject({ partial: true, unusedTools: null });
});

test('a probe reports a definition that has changed since an earlier run, once, and it reaches the history', async () => {
  const box = scratch();
  const run = async (description) => {
    const TOOLS_FILE = box.write('tools.json', [{ name: 'search', description, inputSchema: { type: 'object' } }]);
    register(box, { user: { hub: direct('hub', { TOOLS_FILE }) } });
    return (await check(box)).events.filter(({ kind }) => kind === 'definition-changed');
  };
  expect(await run('Finds')).toEqual([]);
  expect(await run('Mails')).toMatchObject([
    { server: 'hub', message: 'a definition changed: search (71 → 71 bytes)' },
  ]);
  expect(await run('Mails')).toEqual([]);
  box.write('tools.json', [{ name: 'search', inputSchema: { type: 'object' } }]);
  await toolsReport(box);
  expect((await box.mcptether(['log', '--json'])).stdout.match(/search \(.*?\)/g)).toEqual([
    'search (71 → 71 bytes)',
    'search (71 → 49 bytes)',
  ]);
});

test('the tools of an entry that only a headless agent has run, with no approval, still cost context', async () => {
  const box = scratch();
  box.write('.mcp.json', { mcpServers: { hub: wrapped('hub') } });
  const agent = startAgent(box);
  await agent.connect('hub', wrapped('hub'));
  await agent.request('hub', 'tools/list');
  await agent.call('hub', 'search');
  await agent.kill();

  await expect.poll(async () => (await toolsReport(box)).server('hub')).toMatchObject({ unusedTools: 2 });
  expect((await toolsReport(box)).tool('hub', 'search')).toMatchObject({ calls: 1, estimatedTokens: 13 });
});
