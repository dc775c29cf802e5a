import { mkdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { isRunning, kill, scratch } from '../support/scratch.js';
import { check, direct, freePort, register, SERVER, starts, watching, wrapped } from '../support/set-up.js';

const MINUTE = 60_000;

/** An agent with these user servers, all connected. */
async function session(user, options, prepare) {
  const box = scratch();
  prepare?.(box);
  register(box, { user });
  const agent = startAgent(box, options);
  const pids = {};
  for (const [name, entry] of Object.entries(user)) pids[name] = await agent.connect(name, entry);
  return { box, agent, pids };
}

test('a server that dies under a live agent is disconnected, until the agent reconnects', async () => {
  const { box, agent, pids } = await session({ hub: direct('hub'), docs: direct('docs') });
  const live = await watching(box);
  await live.reaches('hub', 'up');
  await expect.poll(() => live.server('hub').instances[0].memory).toBeGreaterThan(10e6);
  expect(live.server('hub').instances).toMatchObject([
    { pid: pids.hub, agentPid: agent.pid, supervisor: 'none', restarts: 0 },
  ]);
  await kill(pids.hub);
  await expect.poll(live.troubles).toEqual(['error disconnected hub']);
  expect(live.finding('disconnected').fix).toContain('/mcp reconnect hub');
  await agent.connect('hub', direct('hub'));
  await expect.poll(live.troubles).toEqual([]);
  await expect.poll(() => live.server('hub').instances[0]?.restarts).toBe(1);
});

test.each([
  ['with its session file', { recorded: true }, false],
  ['after /clear', { recorded: true }, true],
  ['with no session file', { recorded: false }, false],
])('a death from before the monitor opened is found, %s', async (_, options, cleared) => {
  const { box, agent, pids } = await session({ hub: direct('hub') }, options);
  if (cleared) agent.clear();
  await kill(pids.hub);
  const found = await check(box);
  expect([found.code, found.troubles, found.server('hub').state]).toEqual([1, ['error disconnected hub'], 'gone']);
  expect(found.server('hub').tools.source).toBe('copy');
});

test('a server that no agent started is idle, and one that the client ended on purpose raises nothing', async () => {
  const { box, agent, pids } = await session({ hub: direct('hub') });
  register(box, { user: { hub: direct('hub'), later: direct('later') } });
  const live = await watching(box);
  await live.reaches('hub', 'up');
  agent.log('hub', 'Sending SIGINT to MCP server process');
  await kill(pids.hub);
  await live.pass(5000);
  expect([live.server('hub').state, live.server('later').state]).toEqual(['idle', 'idle']);
  expect([...live.everRaised]).toEqual([]);
});

test('of two agents in one folder, only the one that lost it is named, and its end clears the finding', async () => {
  const { box, pids } = await session({ hub: direct('hub') });
  const second = startAgent(box);
  const its = await second.connect('hub', direct('hub'));
  const live = await watching(box);
  await expect.poll(() => live.server('hub').instances.length).toBe(2);
  await kill(its);
  await expect.poll(() => live.finding('disconnected')?.message).toContain(`pid ${second.pid})`);
  expect(live.server('hub').instances.map(({ pid }) => pid)).toEqual([pids.hub]);
  await second.kill();
  await expect.poll(live.troubles).toEqual([]);
  expect((await check(box)).troubles).toEqual([]);
});

test('under a headless agent it is a warning until a respawn fails', async () => {
  const { box, agent, pids } = await session({ hub: direct('hub') }, { args: ['-p'] });
  const live = await watching(box);
  await kill(pids.hub);
  agent.log('hub', 'UNKNOWN connection closed after 3s (cleanly)');
  await expect.poll(live.troubles).toEqual(['warning disconnected hub']);
  agent.log('hub', 'Starting connection with timeout of 30000ms');
  agent.log('hub', "Server stderr: ModuleNotFoundError: No module named 'redis'\n", 'error');
  agent.log('hub', 'Connection failed (CONNECTION_CLOSED): Connection closed', 'error');
  await expect.poll(live.troubles).toEqual(['error disconnected hub']);
  expect(live.finding('disconnected')).toMatchObject({
    cause: 'missing-module',
    fix: expect.stringContaining('Install redis'),
  });
});

test('servers are matched through sh -c, a shebang script and a script that ends in exec', async () => {
  const files = scratch();
  const node = process.execPath;
  const { box, pids } = await session({
    inline: { command: 'sh', args: ['-c', `cd / && ${node} ${SERVER} inline; true`] },
    shebang: { command: files.write('shebang.mjs', `#!/usr/bin/env node\nimport '${SERVER}';\n`, 0o755) },
    execs: {
      command: files.write(
        'run.sh',
        `#!/bin/sh\nexec ${node} ${files.write('inner.mjs', `import '${SERVER}';`)}\n`,
        0o755,
      ),
    },
  });
  const found = await check(box, ['--no-probe']);
  for (const [name, pid] of Object.entries(pids))
    expect(found.server(name).instances).toMatchObject([{ pid, outdated: false }]);
  expect(found.server('inline').instances[0].tree).toHaveLength(2);
  expect(found.troubles).toEqual([]);
});

test('an edited entry leaves its process matched, running the old entry', async () => {
  const { box, pids } = await session({ hub: direct('old') });
  const live = await watching(box);
  await live.reaches('hub', 'up');
  register(box, { user: { hub: direct('new') } });
  await expect.poll(() => live.server('hub').instances).toMatchObject([{ pid: pids.hub, outdated: true }]);
  expect((await check(box)).server('hub').instances).toMatchObject([{ pid: pids.hub, outdated: true }]);
  expect([...live.everRaised]).toEqual([]);
});

test('when one of two servers with the same command dies, neither is called healthy or dead', async () => {
  const { box, pids } = await session({ work: direct('git', { WHO: 'a' }), home: direct('git', { WHO: 'b' }) });
  const live = await watching(box);
  await live.reaches('home', 'up');
  await kill(pids.work);
  await expect
    .poll(() => live.finding('disconnected'))
    .toMatchObject({ severity: 'error', message: expect.stringContaining('One of work, home') });
  expect([live.server('work').state, live.server('home').state]).toEqual(['unknown', 'unknown']);
});

test("a shell loop's restart breaks the connection, until a call works", async () => {
  const loop = { command: 'sh', args: ['-c', `while true; do ${process.execPath} ${SERVER} hub; sleep 0.1; done`] };
  const { box, agent } = await session({ hub: loop });
  const live = await watching(box, { probing: 'never' });
  await live.reaches('hub', 'up');
  await kill(await agent.call('hub'));
  await expect.poll(() => live.server('hub').instances).toMatchObject([{ supervisor: 'shell-loop', restarts: 1 }]);
  expect(live.troubles()).toEqual(['error disconnected hub', 'warning naive-restart-loop hub']);
  await expect.poll(() => live.server('hub').instances[0].state).toBe('up');
  await agent.call('hub');
  agent.log('hub', "Tool 'search' completed successfully in 3ms");
  await expect.poll(live.troubles).toEqual(['warning naive-restart-loop hub']);
});

test('servers that die together are one incident', async () => {
  const { box, pids } = await session({ a: direct('a'), b: direct('b'), c: direct('c') });
  const live = await watching(box, { probing: 'never' });
  await live.reaches('c', 'up');
  await Promise.all(Object.values(pids).map(kill));
  await expect
    .poll(() => live.events('incident').map(({ message }) => message))
    .toEqual([expect.stringContaining('3 servers ended together (a, b, c)')]);
  expect(live.finding('disconnected').message).toContain('together with');
});

test('a wrapped server is listed live with no second instance, and a crash that it recovers from is only an event', async () => {
  const marks = scratch();
  const { box, agent } = await session({ hub: wrapped('hub', { MARK: marks.path('starts') }) });
  const live = await watching(box);
  await live.lists('hub', 3);
  await kill(await agent.call('hub'));
  await expect
    .poll(() => live.server('hub').instances)
    .toMatchObject([{ state: 'up', supervisor: 'mcptether', restarts: 1, calls: { total: 1 } }]);
  await live.pass(6 * MINUTE);
  expect([live.server('hub').tools.source, starts(marks).length, [...live.everRaised]]).toEqual(['live', 2, []]);
  expect((await check(box)).events).toContainEqual(
    expect.objectContaining({ kind: 'exited', source: 'wrapper', cause: 'killed' }),
  );
});

test('five exits in a minute are a crash loop, which a call that works clears', async () => {
  const { box, agent } = await session({ hub: wrapped('hub') });
  const live = await watching(box);
  for (let exits = 0; exits < 5; exits += 1) {
    expect(live.finding('crash-loop')).toBeUndefined();
    await kill(await agent.call('hub'));
    await expect.poll(() => live.server('hub')?.instances[0]).toMatchObject({ state: 'up', restarts: exits + 1 });
  }
  await expect.poll(live.troubles).toEqual(['error crash-loop hub']);
  await agent.call('hub');
  await expect.poll(live.troubles).toEqual([]);
});

test('a stopped wrapper is unresponsive, a killed one disconnected, and a deleted state folder nothing', async () => {
  const { box, pids } = await session({ hub: wrapped('hub') });
  const live = await watching(box);
  await live.lists('hub', 3);
  rmSync(box.path('~/.local/state/mcptether'), { recursive: true });
  await live.pass(0);
  expect([live.server('hub').state, live.troubles()]).toEqual(['up', []]);
  process.kill(pids.hub, 'SIGSTOP');
  await expect.poll(live.troubles).toEqual(['error unresponsive hub']);
  process.kill(pids.hub, 'SIGCONT');
  await expect.poll(live.troubles).toEqual([]);
  await kill(pids.hub);
  await expect.poll(live.troubles).toEqual(['error disconnected hub']);
});

test('a pane opened in the home folder takes in the project of a live agent', async () => {
  const box = scratch();
  register(box, { user: { everywhere: direct('everywhere') }, local: { hub: direct('hub') } });
  const live = await watching(box, { projects: [box.home], probing: 'never' });
  await startAgent(box).connect('hub', direct('hub'));
  await live.reaches('hub', 'up');
  expect(
    live.monitor
      .snapshot()
      .servers.map(({ name }) => name)
      .sort(),
  ).toEqual(['everywhere', 'hub']);
});

test('a session file whose pid now belongs to something else is no agent', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  const { pid } = box.start('sleep', ['60']);
  box.write(`~/.claude/sessions/${pid}.json`, {
    pid,
    cwd: box.project,
    sessionId: 'old',
    procStart: '1',
    entrypoint: 'cli',
  });
  expect((await check(box, ['--no-probe'])).projectAgents).toEqual([]);
});

test('a server that outlives its agent is an orphan; one run on purpose is not', async () => {
  const entry = direct('hub', { LINGER: '1' });
  const { box, agent, pids } = await session({ hub: entry });
  box.start('sh', ['-c', `${entry.command} ${entry.args.join(' ')} </dev/null >/dev/null &`], { env: entry.env });
  const live = await watching(box, { probing: 'never' });
  await live.reaches('hub', 'up');
  await agent.kill();
  await live.pass(7000);
  expect(live.troubles()).toEqual(['warning orphan hub']);
  expect(live.server('hub').instances).toMatchObject([{ pid: pids.hub, state: 'orphan', agentPid: null }]);
});

test("a local HTTP server's listener is found with its loop, and restart asks before it ends it", async () => {
  const box = scratch();
  const PORT = String(await freePort());
  mkdirSync(box.path('bin'));
  box.start(box.write('bin/keep.sh', `#!/bin/sh\nwhile :; do ${process.execPath} ${SERVER}; done\n`, 0o755), [], {
    env: { PORT },
    stdio: 'ignore',
  });
  register(box, { user: { api: { type: 'http', url: `http://127.0.0.1:${PORT}/mcp` } } });
  const live = await watching(box);
  await expect
    .poll(() => live.server('api'))
    .toMatchObject({ tools: { source: 'remote' }, instances: [{ supervisor: 'shell-loop' }] });
  const [{ pid }] = live.server('api').instances;
  expect(await box.mcptether(['restart', 'api'])).toMatchObject({ code: 1, stdout: expect.stringContaining('--yes') });
  expect(isRunning(pid)).toBe(true);
  expect(await box.mcptether(['restart', 'api', '--yes'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('restarted by its loop'),
  });
  await expect.poll(() => live.server('api').instances).toMatchObject([{ restarts: 1 }]);
  await expect.poll(live.troubles).toEqual([]);
});

test('calls that time out make it unresponsive; one slow call, stderr and tool errors do not', async () => {
  const { box, agent } = await session({ hub: direct('hub') });
  const live = await watching(box, { probing: 'never' });
  agent.log('hub', 'Server stderr: ready\n', 'error');
  agent.log('hub', 'no such row', 'error');
  agent.log('hub', "Tool 'find' failed after 0s: no such row");
  agent.log('hub', "Tool 'find' still running (30s elapsed)");
  await live.pass(0);
  expect(live.troubles()).toEqual([]);
  agent.log('hub', `Tool 'find' failed after 40s: MCP server "hub" tool "find" timed out after 40s`);
  agent.log('hub', `Tool 'find' failed after 40s: MCP server "hub" tool "find" timed out after 40s`);
  await expect.poll(live.troubles).toEqual(['error unresponsive hub']);
  expect(live.events('call-timed-out')).toMatchObject([{ count: 2, source: 'client-log' }]);
  agent.log('hub', "Tool 'find' completed successfully in 3ms");
  await expect.poll(live.troubles).toEqual([]);
});

test('transport errors and noise in a log are warnings, but not once that agent has gone', async () => {
  const { box, agent } = await session({ hub: direct('hub') });
  agent.log('hub', 'Connection error: write EPIPE');
  agent.log('hub', 'Ignoring non-JSON line on stdout: JSON Parse error', 'error');
  const found = await check(box);
  expect([found.troubles, found.finding('transport-error').cause]).toEqual([
    ['warning transport-error hub', 'warning stdout-noise hub'],
    'broken-pipe',
  ]);
  await agent.kill();
  await expect.poll(async () => (await check(box)).troubles).toEqual([]);
});

test.each([
  ['lives is an error', false, ['error disconnected hub']],
  ['has quit is nothing', true, []],
])("a death under Codex's background server while the terminal session %s", async (_, quits, raised) => {
  const box = scratch();
  box.write(
    '~/.codex/config.toml',
    `[mcp_servers.hub]\ncommand = "${process.execPath}"\nargs = ["${SERVER}", "hub"]\n`,
  );
  const session = box.start('sh', [], { argv0: 'codex' });
  // Not `read`: a killed Node leaves the stdin that they share non-blocking, and the shell would end with it.
  box.write('app-server', `${process.execPath} ${SERVER} hub; sleep 600`);
  box.start('sh', ['app-server'], { argv0: 'codex' });
  const live = await watching(box, { probing: 'never' });
  await live.reaches('hub', 'up');
  if (quits) await kill(session.pid);
  await kill(live.server('hub').instances[0].pid);
  await live.pass(5000);
  expect(live.troubles()).toEqual(raised);
});

test("a tool's error text that reads like the client's own is neither believed nor kept", async () => {
  const { box, agent } = await session({ hub: direct('hub') });
  for (const text of [
    'Connection failed: no row for PRIVATE',
    'Connection error: PRIVATE read ECONNRESET',
    'HTTP connection closed after 3 tries',
  ]) {
    agent.log('hub', 'Calling MCP tool: find');
    agent.log('hub', text, 'error');
    agent.log('hub', `Tool 'find' failed after 0s: ${text}`);
  }
  for (const tool of ['a', 'b']) agent.log('hub', `Tool '${tool}' still running (30s elapsed)`);
  const found = await check(box, ['--no-probe']);
  expect([found.troubles, found.events.filter(({ severity }) => severity !== 'info')]).toEqual([[], []]);
  expect(found.stdout).not.toContain('PRIVATE');
});

test('a death is found behind a shell that lives on for its tee', async () => {
  const { box, agent } = await session({
    hub: { command: 'sh', args: ['-c', `tee /dev/null | ${process.execPath} ${SERVER}`] },
  });
  const live = await watching(box, { probing: 'never' });
  await live.reaches('hub', 'up');
  await live.pass(1000);
  await kill(await agent.call('hub'));
  await expect.poll(live.troubles).toEqual(['error disconnected hub']);
});

test('two servers that fit no process are unknown, and one process too few is still a loss', async () => {
  const disguised = (name) => ({ command: process.execPath, args: ['--title=disguised', SERVER, name] });
  const { box, pids } = await session({ a: disguised('a'), b: disguised('b') });
  const before = await check(box, ['--no-probe']);
  expect([before.troubles, before.servers.map(({ state }) => state)]).toEqual([[], ['unknown', 'unknown']]);
  await kill(pids.a);
  expect((await check(box, ['--no-probe'])).finding('disconnected').message).toContain('One of a, b');
});

test('an entry that we think unapproved is still missed when it dies under its agent', async () => {
  const box = scratch();
  box.write('.mcp.json', { mcpServers: { hub: direct('hub') } });
  await kill(await startAgent(box).connect('hub', direct('hub')));
  expect((await check(box)).troubles).toEqual(['error disconnected hub']);
});

test("an argument that only the agent's shell can fill is matched, and masked", async () => {
  const box = scratch();
  const entry = (name, token) => ({ command: process.execPath, args: [SERVER, name, `--with=${token}`, token] });
  register(box, { user: { a: entry('a', '${THEIRS}'), b: entry('b', '${THEIRS:-none}') } });
  const agent = startAgent(box);
  const pids = [
    await agent.connect('a', entry('a', 'PLANTED-one')),
    await agent.connect('b', entry('b', 'PLANTED-two')),
  ];
  const found = await check(box, ['--no-probe']);
  expect(found.servers.map(({ instances }) => instances)).toMatchObject(pids.map((pid) => [{ pid, outdated: false }]));
  expect(found.troubles).toEqual([]);
  expect(found.stdout).not.toContain('PLANTED');
});

test('a process that has not answered its handshake is starting, and does not excuse a failed probe', async () => {
  const box = scratch();
  const entry = direct('mute', { MUTE: '1', MARK: box.path('starts') });
  register(box, { user: { mute: entry } });
  const agent = startAgent(box);
  void agent.connect('mute', entry);
  await expect.poll(() => starts(box)).toHaveLength(1);
  const found = await check(box, ['--timeout', '0.5']);
  expect([found.server('mute').state, found.troubles]).toEqual(['starting', ['error probe-failed mute']]);
  agent.log(
    'mute',
    'Connection failed (CONNECT_TIMEOUT): MCP server "mute" connection timed out after 30000ms',
    'error',
  );
  expect((await check(box, ['--no-probe'])).troubles).toEqual(['error disconnected mute']);
});

test("a user's entry is probed where its agent runs, not where the pane was opened", async () => {
  const { box } = await session({ hub: direct('hub', { TOOLS_FILE: '../api/tools.json' }) }, {}, (box) =>
    box.write('tools.json', []),
  );
  await (await watching(box, { projects: [box.home] })).lists('hub', 0);
});
