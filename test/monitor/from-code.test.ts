// Agents that are started from code: those on the Agent SDK, and any other program that runs a wrapped server.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { osOf } from '../../src/os/index.js';
import { startAgent } from '../support/agent.js';
import { kill, scratch } from '../support/scratch.js';
import { check, direct, freePort, register, SERVER, starts, watching, wrapped } from '../support/set-up.js';

const SDK = ['--output-format', 'stream-json', '--input-format', 'stream-json', '--await-initialize'];
const sdkAgent = (box, ...args) => startAgent(box, { args: [...SDK, ...args] });
const pidsByName = ({ servers }) =>
  Object.fromEntries(servers.map(({ name, instances }) => [name, instances.map(({ pid }) => pid)]));

function logRemote(agent, name, url, headers) {
  agent.log(name, `Initializing HTTP transport to ${url}`);
  agent.log(name, `HTTP transport options: ${JSON.stringify({ url, headers: { 'User-Agent': 'c', ...headers } })}`);
  agent.log(name, 'Starting connection with timeout of 30000ms');
  agent.log(name, 'Successfully connected (transport: http) in 5ms');
}

test('an SDK agent has its servers from code and from files, and none from code is shown unmasked', async () => {
  const box = scratch();
  register(box, { user: { docs: direct('docs'), both: direct('file') } });
  const agent = sdkAgent(box, '--allowedTools', 'mcp__my_db__query,Read');
  const secret = { ...direct('one'), args: [SERVER, '--token', 'PLANTED-secret'] };
  const pids = {
    my_db: [await agent.connect('my_db', secret)],
    docs: [await agent.connect('docs', direct('docs'))],
    both: [await agent.connect('both', direct('code'))],
    hub: [await agent.connect('hub', wrapped('hub'))],
    renamed: [await agent.connect('renamed', wrapped('another-name'))],
    inside: [],
  };
  agent.log('inside', 'Calling MCP tool: add');
  agent.log('inside', "Tool 'add' completed successfully in 3ms");

  const found = await check(box);
  expect(found.projectAgents).toMatchObject([{ pid: agent.pid, mode: 'headless' }]);
  expect([pidsByName(found), found.troubles]).toEqual([pids, []]);
  expect(found.servers.map(({ connections }) => connections)).toMatchObject(found.servers.map(() => [{ state: 'ok' }]));
  expect(found.stdout).not.toMatch(/mcptether fix (my_db|both)|\/mcp reconnect/);
  const scopes = (name) => found.server(name).registrations.map(({ scope, state }) => `${scope} ${state}`);
  expect([scopes('docs'), scopes('both')]).toEqual([['user active'], ['code active', 'user shadowed']]);
  expect(found.server('inside').state).toBe('up');
  expect(found.server('renamed').tools).toMatchObject({ source: 'live' });
  expect(found.stdout).not.toContain('PLANTED');
});

/** The test server with a tool that has no schema. Its script sets `MARK`, so that a probe's start is counted too. */
function malformed(box, firstLines = '') {
  const TOOLS_FILE = box.write('tools.json', [{ name: 'search', inputSchema: { type: 'object' } }, { name: 'odd' }]);
  const script = box.write(
    'odd.mjs',
    `Object.assign(process.env, ${JSON.stringify({ TOOLS_FILE, MARK: box.path('starts') })});
     ${firstLines}
     await import(${JSON.stringify(SERVER)});`,
  );
  return { command: process.execPath, args: [script] };
}

test('the command of a server from code is run again on request, in a trusted folder, to find malformed tools', async (context) => {
  const box = scratch();
  context.skip(!osOf(box.host).fastLookups, 'ps does not give an exact command line');
  await sdkAgent(box).connect('hub', malformed(box));
  expect([(await check(box)).troubles, starts(box).length]).toEqual([[], 1]);

  register(box);
  const live = await watching(box);
  await live.reaches('hub', 'up');
  expect([(await check(box, ['--no-probe'])).troubles, starts(box).length]).toEqual([[], 1]);

  const found = await check(box);
  expect([found.troubles, starts(box).length]).toEqual([['warning tool-invalid hub'], 2]);
  expect(found.findings.find(({ rule }) => rule === 'tool-invalid').tools).toEqual(['odd']);
  expect(found.server('hub')).toMatchObject({
    tools: null,
    probe: { state: 'skipped' },
    connections: [{ state: 'ok' }],
  });
});

test("a server from code that cannot start without its program's variables raises nothing", async () => {
  const box = scratch();
  register(box);
  const entry = malformed(box, "if (!process.env.REGION) process.env.DIE = '1';");
  await sdkAgent(box).connect('hub', { ...entry, env: { REGION: 'eu' } });
  const { troubles, events } = await check(box);
  expect([troubles, events.filter(({ source }) => source === 'probe')]).toEqual([[], []]);
  expect(starts(box)).toHaveLength(osOf(box.host).fastLookups ? 2 : 1);
});

test.each([
  ['has changed its title', (box) => malformed(box, 'process.title = `node ${process.argv[1]}`;')],
  ['has moved to another folder', (box) => malformed(box, "process.chdir('..');")],
  [
    'has a process group of its own, as a hook does',
    (box) => {
      const { command, args } = malformed(box);
      return { command: 'perl', args: ['-e', 'setpgrp; exec @ARGV', command, ...args] };
    },
  ],
])('a child of an SDK agent that %s is never run again', async (_, entryIn) => {
  const box = scratch();
  register(box);
  await sdkAgent(box).connect('hub', entryIn(box));
  expect([(await check(box)).troubles, starts(box).length]).toEqual([[], 1]);
});

test('a remote server from code is probed only if the log shows all of its entry', async () => {
  const box = scratch();
  const PORT = String(await freePort());
  box.start(process.execPath, [SERVER], { env: { PORT }, stdio: 'ignore' });
  const agent = sdkAgent(box);
  const url = `http://127.0.0.1:${PORT}/mcp`;
  await expect.poll(() => fetch(url).then(({ status }) => status, String)).toBe(405);
  logRemote(agent, 'open', url);
  logRemote(agent, 'query', `${url}?key=REDACTED`);
  logRemote(agent, 'token', url, { Authorization: '[REDACTED]' });
  const { servers, troubles } = await check(box);
  expect([servers.map(({ probe }) => probe.state), troubles]).toEqual([['ok', 'skipped', 'skipped'], []]);
  expect(servers.map(({ connections }) => connections[0].state)).toEqual(['ok', 'ok', 'ok']);
});

test.each(['a', 'b', 'c'])(
  'of three servers from code with one command, the death of %s blames it alone',
  async (name) => {
    const box = scratch();
    const agent = sdkAgent(box);
    const pids = {};
    for (const one of ['c', 'a', 'b']) pids[one] = [await agent.connect(one, direct('same'))];
    const live = await watching(box);
    await kill(pids[name][0]);
    await expect.poll(live.troubles).toEqual([`warning disconnected ${name}`]);
    expect(live.finding('disconnected').fix).toContain(`put mcptether wrap --name ${name} -- before`);
    agent.log(name, 'UNKNOWN connection closed after 3s (cleanly)');
    const found = await check(box);
    expect([pidsByName(found), found.troubles]).toEqual([{ ...pids, [name]: [] }, [`warning disconnected ${name}`]]);
    const again = await agent.connect(name, direct('same'));
    await expect.poll(() => pidsByName(live.monitor.snapshot())).toEqual({ ...pids, [name]: [again] });
    await agent.kill();
    await expect.poll(() => live.monitor.snapshot().servers).toEqual([]);
    expect([...live.everRaised]).toEqual([`warning disconnected ${name}`]);
  },
);

test('a death blames the right server from code when each process started as late as the next was logged', async () => {
  const box = scratch();
  const agent = sdkAgent(box);
  const announce = (name) => agent.log(name, 'Starting connection with timeout of 30000ms');
  const start = (name) => agent.connect(name, direct('same'), { logsStart: false });
  announce('x1');
  announce('x2');
  await start('x1');
  announce('x3');
  await start('x2');
  const last = await start('x3');
  const live = await watching(box);
  await kill(last);
  await expect.poll(live.troubles).toEqual(['warning disconnected x3']);
});

test('a wrapped server from code can be restarted, and no repair writes a file for one from code', async () => {
  const box = scratch();
  const agent = sdkAgent(box);
  await agent.connect('hub', wrapped('hub'));
  await agent.connect('bare', direct('bare'));
  const before = await agent.call('hub');
  expect(await box.mcptether(['restart', 'hub'])).toMatchObject({ code: 0 });
  expect(await agent.call('hub')).not.toBe(before);
  const { stdout, stderr } = await box.mcptether(['fix', '--wrap', '--yes']);
  expect([stdout, stderr]).toEqual([expect.stringMatching(/bare: .*gives it in code/s), '']);
  expect([existsSync(box.path('~/.claude.json')), existsSync(box.path('.mcp.json'))]).toEqual([false, false]);
});

/** A bare client that starts one server, shakes hands and lists its tools. `above` is what starts the client. */
async function startProgram(box, entry, above = []) {
  const script = box.write(
    'triage.mjs',
    `import { spawn } from 'node:child_process';
     const server = spawn(${JSON.stringify(entry.command)}, ${JSON.stringify(entry.args)}, { stdio: 'pipe' });
     const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\\n');
     send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 't', version: '1' } } });
     server.stdout.once('data', () => {
       send({ method: 'notifications/initialized' });
       send({ id: 2, method: 'tools/list' });
       server.stdout.once('data', () => console.log(process.pid));
     });
     process.on('SIGUSR2', () => server.stdin.end());
     setInterval(() => {}, 1000);`,
  );
  const [command, ...args] = [...above, process.execPath, '--no-warnings', script];
  const [pid] = await once(box.start(command, args).stdout, 'data');
  return Number(pid);
}

const inShell = ({ command, args }) => ({ command: 'sh', args: ['-c', '"$@"; exit', 'sh', command, ...args] });

test.each([
  ['directly', wrapped('hub')],
  ['through a shell', inShell(wrapped('hub'))],
])('a wrapped server that any program starts %s is shown under `other`', async (_, entry) => {
  const box = scratch();
  register(box, { user: { hub: direct('of-claude') } });
  const pid = await startProgram(box, entry);
  const found = await check(box, ['--client', 'other']);
  expect(found.projectAgents).toMatchObject([{ pid, client: 'other', label: 'triage.mjs' }]);
  expect(found.servers).toMatchObject([
    { name: 'hub', client: 'other', state: 'up', tools: { source: 'live' }, instances: [{ agentPid: pid }] },
  ]);
  expect(found.servers[0].connections).toMatchObject([{ agentPid: pid, state: 'ok' }]);
  expect((await check(box, ['--client', 'claude-code', '--no-probe'])).server('hub').instances).toEqual([]);
  expect(await box.mcptether(['restart', 'hub'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('hub of agent triage.mjs'),
  });

  const live = await watching(box, { clients: ['other'] });
  await kill(found.servers[0].instances[0].tree.find(({ command }) => /^\S*node .* wrap /.test(command)).pid);
  await expect.poll(live.troubles).toEqual(['error disconnected hub']);
  await kill(pid);
  await expect.poll(() => live.monitor.snapshot().servers).toEqual([]);
});

test('a wrapper keeps its program when the clock has been set forward since they started', async () => {
  const box = scratch();
  const pid = await startProgram(box, wrapped('hub'));
  const live = await watching(box, { host: { ...box.host, now: () => Date.now() + 60_000 } });
  await live.reaches('hub', 'up');
  expect(live.server('hub').instances).toMatchObject([{ agentPid: pid }]);
});

test('under another program, a wrapper that was killed before we looked is an error, and one that it closed is none', async () => {
  const box = scratch();
  const closes = await startProgram(box, wrapped('closed'));
  await startProgram(box, wrapped('killed'));
  const live = await watching(box);
  await live.reaches('closed', 'up');
  process.kill(closes, 'SIGUSR2');
  await kill(live.server('killed').instances[0].pid);
  await expect.poll(() => live.server('closed')).toBeUndefined();
  expect((await check(box)).troubles).toEqual(['error disconnected killed']);
  expect([...live.everRaised].filter((trouble) => trouble.endsWith('closed'))).toEqual([]);
});

test("a program in an agent's terminal is an agent of its own", async () => {
  const box = scratch();
  const claude = box.write(
    '~/bin/claude',
    "require('child_process').spawn('sh', ['-c', '\"$@\"; exit', 'sh', ...process.argv.slice(2)], { stdio: 'inherit' });",
  );
  const pid = await startProgram(box, wrapped('hub'), [process.execPath, claude]);
  expect((await check(box)).servers).toMatchObject([{ client: 'other', instances: [{ agentPid: pid }] }]);
});
