// Who writes the history, and that each event is in it once.
import { once } from 'node:events';
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { HistoryReader } from '../../src/monitor/history/history-reader.js';
import { Monitor } from '../../src/monitor/monitor.js';
import { startAgent } from '../support/agent.js';
import { CLI, isRunning, kill, scratch } from '../support/scratch.js';
import { check, direct, monitorOptions, register, watching } from '../support/set-up.js';
import { historyFiles, historyFolder, log, logged, storedText, wrappedFake } from './support.js';

const sessionOf = (box, agent) => JSON.parse(box.read(`~/.claude/sessions/${agent.pid}.json`)).sessionId;
const kindsOf = (events) => events.map(({ kind }) => kind);
const inHistory = (box, kind) => new HistoryReader(box.host, 0).read().filter((record) => record.kind === kind);
const crash = (agent, stderr) => agent.request('hub', 'tools/call', { name: 'crash', arguments: { stderr } });
const monitorOn = (box, options) =>
  watching(
    { ...box, host: { ...box.host, name: hostname() } },
    { history: 'all', live: true, probing: 'never', ...options },
  );

async function connected(box, entry) {
  register(box, { user: { hub: entry } });
  const agent = startAgent(box);
  return { agent, pid: await agent.connect('hub', entry) };
}

async function hook(box, agent) {
  const child = box.start(process.execPath, [CLI, 'hook'], { stdio: ['pipe', 'ignore', 'inherit'] });
  child.stdin.end(JSON.stringify({ session_id: sessionOf(box, agent), hook_event_name: 'PostToolBatch' }));
  expect(await once(child, 'close')).toEqual([0, null]);
}

async function quit(agent, wrapperPid) {
  await agent.kill();
  await expect.poll(() => isRunning(wrapperPid)).toBe(false);
}

test('a wrapper alone keeps its agent, session, project and calls in flight, through a shell and a /clear', async () => {
  const box = scratch();
  mkdirSync(box.path('server'));
  const { command, args } = wrappedFake('hub');
  const { agent, pid } = await connected(box, {
    command: 'sh',
    args: ['-c', 'cd server; "$@"; exit', 'sh', command, ...args],
  });
  agent.clear();
  const stalled = agent.request('hub', 'tools/call', { name: 'stall' });
  await expect.poll(() => box.read('server/server.log')).toContain('stall');
  await Promise.all([crash(agent, ''), stalled]);
  await agent.request('hub', 'tools/call', { name: 'whoami' });
  await quit(agent, pid);
  rmSync(box.path('~/.local/state/mcptether/wrappers'), { recursive: true });

  const events = await logged(box);
  expect(kindsOf(events)).toEqual(['started', 'exited', 'restarted', 'ended']);
  expect(events[1]).toMatchObject({
    type: 'event',
    server: 'hub',
    host: hostname(),
    agentPid: agent.pid,
    sessionId: sessionOf(box, agent),
    project: box.project,
    client: 'claude-code',
    tool: 'stall',
    tools: ['stall', 'crash'],
  });
  expect(events[0].sessionId).not.toBe(events[1].sessionId);
  for (const path of [historyFolder(box), ...historyFiles(box)]) expect(statSync(path).mode & 0o077).toBe(0);
});

test("each crash has its own process's stderr, with no secret, argument or control sequence", async () => {
  const box = scratch();
  const { agent } = await connected(box, wrappedFake('hub', { HUB_TOKEN: 'swordfish-4711' }));
  await agent.request('hub', 'tools/call', { name: 'leak' });
  await crash(agent, '\x1b]0;title\x07my private argument\n');
  await agent.request('hub', 'tools/call', { name: 'crash' });

  const crashes = (await logged(box, 'hub')).filter(({ kind }) => kind === 'exited');
  expect(crashes.map(({ tool, stderr }) => [tool, stderr.length])).toEqual([
    ['leak', 1],
    ['crash', 1],
    ['crash', 0],
  ]);
  const { stdout } = await log(box, 'hub');
  expect(stdout).toMatch(/exited during leak: .*\n +│ Error: cannot log in with •+/);
  expect(stdout).toMatch(/3 crashes\n.*\n +by tool: +crash ×2, leak ×1\n/);
  for (const hidden of ['swordfish', 'private argument', '\x1b', '\\u001b'])
    expect(storedText(box) + stdout).not.toContain(hidden);
});

test('a wrapped crash is there once, after two monitors, a hook, check and a later monitor all saw it', async () => {
  const box = scratch();
  const { agent } = await connected(box, wrappedFake('hub'));
  const monitors = [await monitorOn(box), await monitorOn(box)];
  await crash(agent, '');
  for (const { events } of monitors) await expect.poll(() => events('restarted')).toHaveLength(1);
  await hook(box, agent);
  const snapshot = await check(box, ['--no-probe']);
  await (await monitorOn(box)).monitor.close();

  const events = (await logged(box)).filter(({ type }) => type === 'event');
  expect(kindsOf(events).sort()).toEqual(['connected', 'exited', 'restarted', 'started']);
  expect(snapshot.events.find(({ kind }) => kind === 'exited')).toMatchObject({
    host: hostname(),
    agentPid: agent.pid,
    sessionId: sessionOf(box, agent),
    tool: 'crash',
  });
});

test('an unwrapped death in a call is there once with its tool, and its finding is raised and cleared once', async () => {
  const box = scratch();
  const { agent, pid } = await connected(box, direct('hub'));
  const monitors = [await monitorOn(box), await monitorOn(box)];
  agent.log('hub', 'Calling MCP tool: fetch');
  agent.log('hub', "Tool 'fetch' completed successfully in 2ms");
  agent.log('hub', 'Calling MCP tool: search');
  agent.log('hub', "Tool 'search' failed after 0s: Connection closed");
  await kill(pid);
  for (const { events } of monitors) await expect.poll(() => events('gone')).toMatchObject([{ tools: ['search'] }]);
  await hook(box, agent);
  await box.mcptether(['status']);
  expect((await log(box)).stdout).toMatch(/1 crash\n.*\n +by tool: +search ×1\n.* without tools, and still down/);

  await agent.kill();
  await expect.poll(() => inHistory(box, 'agent-ended')).toHaveLength(1);
  for (const { monitor } of monitors) await monitor.close();
  const events = await logged(box);
  expect(kindsOf(events.filter(({ type }) => type === 'event'))).toEqual([
    'connected',
    'transport-error',
    'gone',
    'agent-ended',
  ]);
  expect(events.find(({ kind }) => kind === 'gone')).toMatchObject({
    agentPid: agent.pid,
    project: box.project,
    tool: 'search',
  });
  expect(events.filter(({ rule }) => rule === 'disconnected')).toMatchObject([
    { type: 'raised', severity: 'error', agentPid: agent.pid },
    { type: 'cleared' },
  ]);
  expect((await log(box)).stdout).toMatch(/\n {2}\d.* without tools\n/);
});

test('hooks alone record each death once, and clear its finding when the server is back', async () => {
  const box = scratch();
  const { agent, pid } = await connected(box, direct('hub'));
  await kill(pid);
  await Promise.all([hook(box, agent), hook(box, agent)]);
  const size = storedText(box).length;
  await hook(box, agent);
  expect(storedText(box)).toHaveLength(size);
  const second = await agent.connect('hub', direct('hub'));
  await hook(box, agent);
  await kill(second);
  await hook(box, agent);
  const afterwards = await log(box, '--since', new Date().toISOString());
  expect(afterwards.stdout).toMatch(/hub {2}~\/api\n {2}.* without tools, and still down\n/);
  await agent.kill();

  const events = (await logged(box)).filter(({ kind, rule }) => kind === 'gone' || rule === 'disconnected');
  expect(kindsOf(events)).toEqual(['gone', 'raised', 'cleared', 'gone', 'raised']);
  expect((await log(box)).stdout).toMatch(/2 crashes/);
});

test('a server that its client was ending when a one-shot command looked is no death', async () => {
  const box = scratch();
  const { agent, pid } = await connected(box, direct('hub'));
  const monitor = new Monitor(monitorOptions(box, { history: 'all', probing: 'never' }));
  await kill(pid);
  await monitor.poll({ skipGracePeriod: true });
  expect(kindsOf(monitor.snapshot().events)).toContain('gone');
  agent.log('hub', 'Sending SIGINT to MCP server process');
  await monitor.close();
  expect(inHistory(box, 'connected')).toHaveLength(1);
  expect([...inHistory(box, 'gone'), ...inHistory(box, 'raised')]).toEqual([]);
});

test("a monitor reads an agent's last log lines although the agent has already ended", async () => {
  const box = scratch();
  const { agent } = await connected(box, direct('hub'));
  const monitor = new Monitor(monitorOptions(box, { history: 'all', probing: 'never' }));
  await monitor.poll();
  agent.log('hub', 'Calling MCP tool: store');
  agent.log('hub', 'UNKNOWN connection closed after 0s (cleanly)');
  await agent.kill();
  await monitor.poll({ thorough: true });
  await monitor.close();
  expect(inHistory(box, 'closed')).toMatchObject([{ tool: 'store', agentPid: agent.pid, project: box.project }]);
});

test('a finding is cleared only by a run that could have raised it', async () => {
  const box = scratch();
  const findings = async () =>
    (await logged(box)).filter(({ rule }) => rule).map(({ type, server }) => `${type} ${server}`);
  register(box, { user: { hub: { command: '/no/such/program' }, other: direct('other') } });
  await box.mcptether(['status']);
  await box.mcptether(['status']);
  register(box, { user: { hub: direct('hub'), other: direct('other') } });
  await box.mcptether(['status', '--server', 'other']);
  await box.mcptether(['status', '--trust-project']);
  await box.mcptether(['status'], { cwd: box.home });
  expect(await findings()).toEqual(['raised hub']);
  await box.mcptether(['status']);
  expect(await findings()).toEqual(['raised hub', 'cleared hub']);
});

test('a wrapper that was killed with nothing watching is in the log once, and one that ended is not', async () => {
  const box = scratch();
  const { agent, pid } = await connected(box, wrappedFake('hub'));
  const other = await agent.connect('other', wrappedFake('other'));
  await expect.poll(() => inHistory(box, 'started')).toHaveLength(2);
  await kill(pid);
  await quit(agent, other);

  const killed = (await logged(box)).filter(({ kind }) => kind === 'wrapper-killed');
  expect(killed).toMatchObject([{ server: 'hub', agentPid: agent.pid, project: box.project, isFoundLate: true }]);
  const stored = storedText(box);
  expect((await log(box)).stdout).toMatch(/No crash and no time without tools.*its wrapper was killed/s);
  expect(storedText(box)).toBe(stored);
});

test("the journal of a 0.1.0 wrapper counts once, in any project, and outlasts the journal's removal", async () => {
  const box = scratch();
  const startedAt = Date.now() - 60_000;
  const id = `4194300-${startedAt.toString(36)}`;
  const lines = [
    {
      version: 1,
      wrapper: { id, name: 'old', pid: 4194300, parentPid: 4194299, cwd: '/srv/shop', startedAt },
      procStart: '1',
    },
    { seq: 1, at: startedAt, kind: 'started', message: 'started' },
    { seq: 2, at: startedAt + 1000, kind: 'exited', message: 'killed by SIGKILL', cause: 'killed' },
    { seq: 3, at: startedAt + 1250, kind: 'restarted', message: 'back in 250 ms' },
  ];
  const journal = box.write(
    `~/.local/state/mcptether/wrappers/${id}.jsonl`,
    lines.map((line) => `${JSON.stringify(line)}\n`).join(''),
  );
  await box.mcptether(['status']);
  const size = storedText(box).length;
  expect(kindsOf(await logged(box))).toEqual(['started', 'exited', 'restarted', 'wrapper-killed']);
  expect(storedText(box)).toHaveLength(size);
  rmSync(journal);
  expect((await log(box)).stdout).toMatch(
    /old {2}\/srv\/shop\n {2}1 crash\n.*killed by SIGKILL ×1\n.*\n {2}250 ms without tools/,
  );
});

test('when no write to the history succeeds, calls go on, and log says so and shows the journal', async () => {
  const box = scratch();
  const { agent, pid } = await connected(box, wrappedFake('hub'));
  await expect.poll(() => historyFiles(box)).toHaveLength(1);
  // Every name that a writer would try is taken, for today and for tomorrow.
  const [, stream] = historyFiles(box)[0].split('/').at(-1).split('.');
  const [first] = historyFiles(box);
  rmSync(first);
  mkdirSync(first);
  for (const at of [Date.now(), Date.now() + 86_400_000])
    for (let number = 999_999_999; number < 1_000_000_010; number += 1)
      mkdirSync(`${historyFolder(box)}/${new Date(at).toISOString().slice(0, 10)}.${stream}.${number}.jsonl`);
  await crash(agent, '');
  expect((await agent.request('hub', 'tools/call', { name: 'whoami' })).result).toBeDefined();
  await quit(agent, pid);
  const { stdout, stderr } = await log(box);
  expect(stdout).toContain('exited during crash');
  expect(stderr).toMatch(/the history cannot be written: /);
});

test('a wrapper whose disk fills in mid-line keeps relaying, and a monitor stores what it could not', async () => {
  const box = scratch();
  const { command, args } = wrappedFake('hub');
  const { agent } = await connected(box, {
    command: 'sh',
    args: ['-c', 'ulimit -f 1; exec "$@"', 'sh', command, ...args],
  });
  for (let crashes = 0; crashes < 2; crashes += 1) await crash(agent, '');
  expect((await agent.request('hub', 'tools/call', { name: 'whoami' })).result).toBeDefined();
  await expect.poll(async () => kindsOf(await logged(box)).filter((kind) => kind === 'exited')).toHaveLength(2);
});

test('a wrapper alone deletes what is too old', async () => {
  const box = scratch();
  mkdirSync(historyFolder(box), { recursive: true });
  writeFileSync(`${historyFolder(box)}/2020-01-01.abc.0.jsonl`, '');
  const { agent, pid } = await connected(box, wrappedFake('hub'));
  await quit(agent, pid);
  expect(historyFiles(box).join()).toMatch(/jsonl/);
  expect(historyFiles(box).join()).not.toContain('2020-01-01');
});

test("check's probe and a drill of a wrapped entry are no agent's, and leave nothing", async () => {
  const box = scratch();
  register(box, { user: { hub: wrappedFake('hub') } });
  expect((await check(box)).server('hub').probe.state).toBe('ok');
  expect((await box.mcptether(['drill', 'hub'])).stdout).toContain('hub');
  expect(storedText(box)).toBe('');
});

test('wrappers that crash side by side, and are killed as they do, lose no line of one another', async () => {
  const box = scratch();
  const agents = [0, 1, 2].map(() => startAgent(box));
  const pids = await Promise.all(agents.map((agent) => agent.connect('hub', wrappedFake('hub'))));
  await Promise.all(
    agents.map(async (agent, index) => {
      for (let round = 0; round < 5; round += 1) {
        await crash(agent, '');
        await agent.request('hub', 'tools/call', { name: 'whoami' });
      }
      void crash(agent, '');
      await kill(pids[index]);
    }),
  );
  const crashes = inHistory(box, 'exited');
  for (const { pid } of agents) expect([5, 6]).toContain(crashes.filter(({ agentPid }) => agentPid === pid).length);
});
