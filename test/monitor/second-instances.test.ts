import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { CLI, isRunning, scratch } from '../support/scratch.js';
import { check, register, starts, watching } from '../support/set-up.js';
import { exclusive, singleInstance, underWrap } from './support/entries.js';
import { keysOf } from './support/keys.js';

const MINUTE = 60_000;
const STORE = '~/.local/state/mcptether/probes.json';
const SCREEN = { askFirst: true };

/** An agent that is connected to `hub`. */
async function inUse(box, entry, options) {
  register(box, { user: { hub: entry } });
  const agent = startAgent(box, options);
  return { agent, pid: await agent.connect('hub', entry) };
}

function otherProject(box) {
  mkdirSync(box.path('~/web'));
  return box.path('~/web');
}

test.each([
  ['in this project', () => ({}), {}],
  ['in another project', (box) => ({ cwd: otherProject(box) }), {}],
  ['in a project that is not shown', (box) => ({ cwd: otherProject(box) }), { followAgents: false }],
  ['that has recorded no session', (box) => ({ cwd: otherProject(box), recorded: false }), {}],
])('opening the monitor starts nothing, audit probe included, beside an agent %s', async (_, where, options) => {
  const box = scratch();
  box.write('.mcptether.json', { servers: { hub: { auditEnv: { ALL_TOOLS: '1' } } } });
  const { agent, pid } = await inUse(box, singleInstance(box), where(box));
  const live = await watching(box, { ...SCREEN, ...options });
  await live.pass(20 * MINUTE);
  expect([starts(box).length, await agent.call('hub'), live.troubles()]).toEqual([1, pid, []]);
  expect(live.server('hub').probe).toMatchObject({ state: 'skipped', needsConsent: true });
});

test("another client's entry for the same program waits too, whatever its name and variables", async () => {
  const box = scratch();
  const entry = singleInstance(box);
  await inUse(box, entry);
  box.write('~/.cursor/mcp.json', { mcpServers: { other: { ...entry, env: { ...entry.env, X: '1' } } } });
  const live = await watching(box, { ...SCREEN, clients: ['cursor'] });
  await live.pass(MINUTE);
  expect([starts(box).length, live.server('other').probe.needsConsent]).toEqual([1, true]);
});

test('so does one that a program unknown to us runs', async () => {
  const box = scratch();
  const entry = singleInstance(box);
  register(box, { user: { hub: entry } });
  // In the background, so that it is no descendant of the monitor, which runs in this process.
  box.start('sh', ['-c', '(sleep 600 | "$@"; true) &', 'sh', entry.command, ...entry.args], { env: entry.env });
  await expect.poll(() => starts(box)).toHaveLength(1);
  const live = await watching(box, SCREEN);
  await live.pass(MINUTE);
  expect([starts(box).length, live.server('hub').probe.needsConsent]).toEqual([1, true]);
});

test('an agent that is just starting holds the probe back until it has gone', async () => {
  const box = scratch();
  register(box, { user: { hub: singleInstance(box) } });
  const agent = startAgent(box);
  const live = await watching(box, SCREEN);
  await live.pass(0);
  expect([starts(box), live.server('hub').probe.needsConsent]).toEqual([[], true]);
  await agent.kill();
  await live.lists('hub', 3);
  expect(live.server('hub').probe.needsConsent).toBeUndefined();
});

test('a probe under way gives way to an agent that starts', async () => {
  const box = scratch();
  register(box, { user: { hub: exclusive(box, { MUTE: '1' }) } });
  const live = await watching(box, SCREEN);
  await expect.poll(() => starts(box)).toHaveLength(1);
  startAgent(box);
  await expect.poll(() => live.server('hub').probe.needsConsent).toBe(true);
  expect(isRunning(starts(box)[0].pid)).toBe(false);
});

test('consent is for one server or for all, and reaches other monitors', async () => {
  const box = scratch();
  const servers = { hub: exclusive(box, {}, 'hub'), docs: exclusive(box, {}, 'docs') };
  register(box, { user: servers });
  const agent = startAgent(box);
  for (const [name, entry] of Object.entries(servers)) await agent.connect(name, entry);
  const live = await watching(box, SCREEN);
  expect(await keysOf(live, box).allowProbes(live.server('hub').id)).toMatchObject({ tone: 'good' });
  await live.lists('hub', 3);
  expect(live.server('docs').probe.needsConsent).toBe(true);
  const other = await watching(box, SCREEN);
  await live.monitor.close();
  await live.monitor.allowProbes();
  await other.lists('docs', 3);
  expect(JSON.parse(box.read(STORE))).toEqual({
    version: 1,
    allowAll: true,
    allowed: [expect.stringMatching(/^[\da-f]{32}$/)],
    harmed: [],
  });
  expect([...live.everRaised, ...other.everRaised]).toEqual([]);
});

test.each([
  ['{ "version": 1, "allow', 'it is damaged'],
  ['{ "version": 2 }', 'a newer mcptether wrote it'],
])('a store that holds %s is kept, and allows nothing', async (content, why) => {
  const box = scratch();
  box.write(STORE, content);
  await inUse(box, singleInstance(box));
  const live = await watching(box, SCREEN);
  expect(await keysOf(live, box).allowProbes()).toMatchObject({ tone: 'error', text: expect.stringContaining(why) });
  expect((await check(box)).server('hub').probe.message).toContain(why);
  expect([box.read(STORE), starts(box).length]).toEqual([content, 1]);
});

test("check fails when its probe ends the agent's instance, and nothing probes that entry unasked again", async () => {
  const box = scratch();
  const entry = singleInstance(box);
  const { agent, pid } = await inUse(box, entry);
  const first = await check(box);
  expect(first.code).toBe(1);
  expect(first.finding('ended-by-probe')).toMatchObject({
    message: expect.stringMatching(`^mcptether caused this.*process ${pid} of agent (?!pid)`),
    fix: expect.stringMatching(/\/mcp reconnect hub.*check --server hub/),
  });

  const again = await agent.connect('hub', entry);
  const second = await check(box);
  expect([second.code, second.server('hub').probe.message]).toEqual([0, expect.stringContaining('--server hub')]);
  const live = await watching(box, SCREEN);
  await live.monitor.allowProbes();
  await keysOf(live, box).recheckAll();
  expect(await keysOf(live, box).drill(live.server('hub').id)).toMatchObject({ kind: 'question' });
  expect(await agent.call('hub')).toBe(again);
  await agent.kill();
  await live.pass(20 * MINUTE);
  await check(box);
  expect(starts(box)).toHaveLength(3);
  expect((await check(box, ['--server', 'hub'])).server('hub').probe.state).toBe('ok');
});

test.each([
  ['check, for an agent in another project', ['check'], 1, (box) => ({ cwd: otherProject(box) })],
  ['drill', ['drill', 'hub'], 1],
  ['drill --json', ['drill', 'hub', '--json'], 1],
  ['fix', ['fix', '--whitelist-add', '--yes'], 2],
])('%s says that it ended the instance, and fails', async (_, args, code, where) => {
  const box = scratch();
  await inUse(box, singleInstance(box), where?.(box));
  expect(await box.mcptether(args)).toMatchObject({ code, stdout: expect.stringContaining('mcptether caused this') });
  expect(JSON.parse(box.read(STORE)).harmed).toHaveLength(1);
});

test('watch raises the finding, clears it after a reconnect, and exits 1', async () => {
  const box = scratch();
  const entry = singleInstance(box);
  const { agent } = await inUse(box, entry);
  const watch = box.start(process.execPath, [CLI, 'watch']);
  let lines = '';
  watch.stdout.on('data', (text) => (lines += text));
  await expect.poll(() => lines).toMatch(/"raised".*"ended-by-probe"/);
  await agent.connect('hub', entry);
  await expect.poll(() => lines).toMatch(/"cleared".*"ended-by-probe"/);
  watch.kill('SIGTERM');
  expect((await once(watch, 'close'))[0]).toBe(1);
});

test('an audit probe that ends a wrapped instance is reported too, although the wrapper brings it back', async () => {
  const box = scratch();
  box.write('.mcptether.json', { servers: { hub: { auditEnv: { ALL_TOOLS: '1' } } } });
  await inUse(box, underWrap('hub', singleInstance(box)));
  expect((await check(box)).troubles).toContain('error ended-by-probe hub');
});

test('a monitor that closes in the middle of a probe still records the instance that it ended', async () => {
  const box = scratch();
  const entry = singleInstance(box);
  const { pid } = await inUse(box, entry);
  register(box, { user: { hub: { ...entry, env: { ...entry.env, MUTE: '1' } } } });
  const live = await watching(box);
  await expect.poll(() => isRunning(pid)).toBe(false);
  await live.monitor.close();
  expect(JSON.parse(box.read(STORE)).harmed).toHaveLength(1);
});

test.each([
  ['exits', (agent) => agent.kill()],
  [
    'ends the server on purpose',
    (agent, pid) => {
      agent.log('hub', 'Sending SIGINT to MCP server process');
      process.kill(pid, 'SIGINT');
    },
  ],
])('a probe is not blamed when the agent %s meanwhile', async (_, end) => {
  const box = scratch();
  const { agent, pid } = await inUse(box, exclusive(box));
  register(box, { user: { hub: exclusive(box, { MUTE: '1' }) } });
  const live = await watching(box);
  await expect.poll(() => starts(box)).toHaveLength(2);
  await end(agent, pid);
  await live.monitor.close();
  expect([isRunning(pid), live.events('ended-by-probe')]).toEqual([false, []]);
  expect(() => box.read(STORE)).toThrow(/ENOENT/);
});
