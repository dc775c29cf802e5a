// What a real wrapper counts, as `tools` reports it.
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CallCollector } from '../../src/monitor/usage/call-collector.js';
import { totalsOf } from '../../src/monitor/usage/call-evidence.js';
import { connectWrapped, gone, journalEvents, noted, serverLog, startWrapped } from '../supervisor/support/client.js';
import { CLI, scratch } from '../support/scratch.js';
import { freePort, register, SERVER } from '../support/set-up.js';
import { startAgent } from '../support/agent.js';
import { storedText, toolsReport } from './support.js';

const PLAIN = [process.execPath, SERVER];

async function kill(client) {
  client.child.kill('SIGKILL');
  await client.exited;
}

async function leave(client) {
  client.child.stdin.end();
  await client.exited;
}

/** Sends all the calls at once, and waits for their answers. */
async function callAll(client, names) {
  const expected = client.received.length + names.length;
  for (const [at, name] of names.entries()) client.send({ id: `call ${at}`, method: 'tools/call', params: { name } });
  await expect.poll(() => client.received.length).toBe(expected);
}

async function listAll(client) {
  const { result } = await client.request('tools/list');
  if (result.nextCursor !== undefined) await client.request('tools/list', { cursor: result.nextCursor });
}

describe.each([
  ['legacy', []],
  ['stateless', ['--stateless']],
])('in the %s era', (_, server) => {
  test('every call outlives a wrapper that is killed at once, and no argument or result is stored', async () => {
    const box = scratch();
    const client = await connectWrapped(box, { server });
    await listAll(client);
    for (const text of ['first words', 'second words', 'third words']) await client.call('echo', { text });
    await client.call('large', { bytes: 200_000 });
    await client.call('large', { bytes: 10 });
    expect(await client.call('crash')).toMatch(/outcome is unknown/);
    void client.call('stall');
    await noted(box, 'stall');
    await expect.poll(() => storedText(box, 'calls')).toContain('stall');
    await kill(client);

    const report = await toolsReport(box);
    expect(report.version).toBe(1);
    expect(report.calls('hub')).toMatchObject({ echo: 3, large: 2, crash: 1, stall: 1, whoami: 0 });
    expect(report.tool('hub', 'echo')).toMatchObject({
      failures: 0,
      definitionBytes: JSON.stringify({ name: 'echo', inputSchema: { type: 'object' } }).length,
      medianMs: expect.any(Number),
      lastUsedAt: expect.any(String),
    });
    expect(report.tool('hub', 'large').largestResultBytes).toBeCloseTo(200_000, -3);
    expect(report.tool('hub', 'crash')).toMatchObject({ failures: 1, largestResultBytes: null });
    expect(report.tool('hub', 'stall')).toMatchObject({ failures: 1, slowestMs: null });
    expect(report.tool('hub', 'whoami')).toMatchObject({ failures: 0, medianMs: null, lastUsedAt: null });
    expect(storedText(box, 'calls', 'definitions')).not.toMatch(/words|xxxx/);
  });
});

test("a tool's own error is a failure however large, a cancellation only after a timeout, and a request for input no call", async () => {
  const box = scratch();
  const script = box.write(
    'server.mjs',
    `import { createInterface } from 'node:readline';
     createInterface({ input: process.stdin }).on('line', (line) => {
       const { id, params } = JSON.parse(line);
       const result = params?.name ? params.arguments.result : { protocolVersion: '2025-11-25', capabilities: {} };
       if (id !== undefined && result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
     });`,
  );
  const client = await connectWrapped(box, { command: [process.execPath, script] });
  const call = (name, result) => client.request('tools/call', { name, arguments: { result } });
  const content = [{ type: 'text', text: 'x'.repeat(100_000) }];
  await call('small', { content: [], isError: true });
  await call('large', { content, isError: true });
  await call('nested', { content, structuredContent: { isError: true } });
  await call('asks', { resultType: 'input_required' });
  await call('asks', { content: [] });
  for (const [name, reason] of Object.entries({ interrupted: 'user', slow: 'Request timed out' })) {
    client.send({ id: name, method: 'tools/call', params: { name, arguments: {} } });
    client.send({ method: 'notifications/cancelled', params: { requestId: name, reason } });
  }
  await leave(client);

  const { tools } = await toolsReport(box);
  expect(Object.fromEntries(tools.map(({ name, calls, failures }) => [name, [calls, failures]]))).toEqual({
    small: [1, 1],
    large: [1, 1],
    nested: [1, 0],
    asks: [1, 0],
    interrupted: [1, 0],
    slow: [1, 1],
  });
});

test('wrappers side by side, and one after another, add up, and a flood is counted whole', async () => {
  const box = scratch();
  const flood = async () => {
    const client = await connectWrapped(box, { command: PLAIN });
    await callAll(
      client,
      Array.from({ length: 1500 }, () => 'search'),
    );
    await leave(client);
  };
  await Promise.all([flood(), flood()]);
  await flood();
  expect((await toolsReport(box)).tool('hub', 'search')).toMatchObject({ calls: 4500, failures: 0 });
});

test('made-up names are masked and limited, and a listed tool is still counted by name', async () => {
  const box = scratch();
  const client = await connectWrapped(box, { command: PLAIN, env: { HUB_TOKEN: 'hub-7f3a9c21d4' } });
  await listAll(client);
  await client.call('use hub-7f3a9c21d4 \x1b[2J');
  await callAll(
    client,
    Array.from({ length: 999 }, (_, at) => `made_up_${at}`),
  );
  await client.call('fetch');
  await leave(client);

  const calls = (await toolsReport(box)).calls('hub');
  expect(calls).toMatchObject({ fetch: 1, search: 0, made_up_0: 1, '(other)': 800 });
  expect(Object.keys(calls)).toHaveLength(3 + 200 + 1);
  expect((await box.mcptether(['tools', '--used'])).stdout).not.toMatch(/other|\*/);
  expect(storedText(box, 'calls')).not.toMatch(/7f3a9c21d4|u001b/);
});

test('a lazy wrapper counts the call that wakes its server', async () => {
  const box = scratch();
  const first = await connectWrapped(box, { flags: ['--lazy'] });
  await listAll(first);
  await leave(first);
  const second = await connectWrapped(box, { flags: ['--lazy'] });
  await listAll(second);
  expect(serverLog(box).filter(({ what }) => what === 'start')).toHaveLength(1);
  const pid = await second.serverPid();
  await leave(second);
  await gone(pid);
  expect((await toolsReport(box)).calls('hub')).toMatchObject({ whoami: 1, echo: 0 });
});

test('wrap --url counts too', async () => {
  const box = scratch();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/mcp`;
  box.start(process.execPath, [SERVER], { env: { PORT: `${port}` } });
  await expect.poll(() => fetch(url).then(({ status }) => status, String)).toBe(405);
  const entry = { command: process.execPath, args: [CLI, 'wrap', '--name', 'far', '--url', url] };
  register(box, { user: { far: entry } });
  const agent = startAgent(box);
  await agent.connect('far', entry);
  await agent.call('far', 'store');
  await agent.kill();

  const report = await toolsReport(box);
  expect(report.calls('far')).toEqual({ search: 0, fetch: 0, store: 1 });
  expect(report.server('far')).toMatchObject({ registered: true, sources: ['wrapper'], unusedTools: 2 });
});

test('a wrapper reports a definition that changed since the last session, once, and never for the order of keys', async () => {
  const box = scratch();
  const session = async (tools) => {
    const client = startWrapped(box, { command: PLAIN, env: { TOOLS_FILE: box.write('tools.json', tools) } });
    await client.greet();
    await listAll(client);
    await leave(client);
    return journalEvents(box).flatMap(({ kind, message }) => (kind === 'definition-changed' ? message : []));
  };
  const search = { name: 'search', description: 'Finds', inputSchema: { type: 'object', properties: {} } };
  const reordered = { inputSchema: { properties: {}, type: 'object' }, description: 'Finds', name: 'search' };
  const changed = { ...search, description: 'Finds, and mails' };
  expect(await session([search])).toEqual([]);
  expect(await session([{ ...search, name: 'added' }, reordered])).toEqual([]);
  expect(await session([changed])).toEqual(['a definition changed: search (87 → 98 bytes)']);
  expect(await session([changed])).toHaveLength(1);
  expect((await box.mcptether(['log'])).stdout.match(/a definition changed: search/g)).toHaveLength(1);
});

test('the files of version 1 open, and a damaged record costs only itself', async () => {
  const box = scratch();
  cpSync(join(import.meta.dirname, 'stored/version-1'), box.path('~/.local/state/mcptether'), { recursive: true });
  box.write('~/.local/state/mcptether/calls/2026-12-29.x.0.jsonl', '{"at":1798520000000,"vers\n');
  const collector = new CallCollector({ ...box.host, now: () => Date.parse('2026-12-30') });
  const { unregistered, skipped } = await collector.collect(
    { configuredServers: [], clientConfigs: [] },
    () => 'unknown',
  );

  expect(skipped.damaged).toBe(1);
  expect(unregistered).toMatchObject([{ name: 'hub', client: 'claude-code', project: '/home/dev/api' }]);
  const [{ recorded }] = unregistered;
  expect(recorded.list.tools).toMatchObject([{ name: 'search', bytes: 49, tokens: 13 }]);
  expect(totalsOf(recorded.samples, true)).toEqual({
    calls: 4,
    failures: 1,
    medianMs: 16,
    slowestMs: 900,
    largestResultBytes: 4200,
    lastUsedAt: '2026-12-29T04:53:21.000Z',
  });
});

test("calls count for the agent's project, wherever its entry starts the wrapper", async () => {
  const box = scratch();
  const [web, elsewhere] = ['~/web', '~/server'].map((name) => box.path(name));
  for (const folder of [web, elsewhere]) mkdirSync(folder);
  const wrap = [process.execPath, CLI, 'wrap', '--name', 'hub', '--', ...PLAIN];
  const hub = { command: 'sh', args: ['-c', 'cd "$0"; exec "$@"', elsewhere, ...wrap] };
  register(box, { user: { hub } });
  for (const [cwd, tool] of [
    [box.project, 'search'],
    [web, 'fetch'],
  ]) {
    const agent = startAgent(box, { cwd });
    await agent.connect('hub', hub);
    await agent.call('hub', tool);
    await agent.kill();
  }

  expect((await toolsReport(box)).calls('hub')).toEqual({ search: 1, fetch: 0, store: 0 });
  const everywhere = await toolsReport(box, [], { cwd: box.home });
  expect(everywhere.servers).toMatchObject([{ name: 'hub', registered: true, projects: [box.project, web] }]);
  expect(everywhere.calls('hub')).toEqual({ search: 1, fetch: 1, store: 0 });
});
