import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { isRunning, kill, scratch } from '../support/scratch.js';
import { check, freePort, register, watching } from '../support/set-up.js';
import { exclusive, underWrap } from './support/entries.js';

const instancesOf = ({ instances }) => Object.fromEntries(instances.map(({ pid, state }) => [pid, state]));

/** A monitor that opens only now, and so has not seen which entry started which process. */
async function freshLook(box) {
  const live = await watching(box, { probing: 'never' });
  await live.pass(5000);
  return live;
}

test.each([
  ['wrapped', (box) => underWrap('hub', exclusive(box))],
  ['given another argument', (box) => exclusive(box, {}, '--verbose')],
  ['given another variable', (box) => exclusive(box, { LEVEL: 'debug' })],
])('the old process is abandoned once the entry is %s and the agent has reconnected', async (_, edited) => {
  const box = scratch();
  const agent = startAgent(box);
  const old = await agent.connect('hub', exclusive(box));
  register(box, { user: { hub: edited(box) } });
  expect((await freshLook(box)).troubles()).toEqual([]);
  const fresh = await agent.connect('hub', edited(box));
  const live = await freshLook(box);
  expect(instancesOf(live.server('hub'))).toEqual({ [old]: 'orphan', [fresh]: 'up' });
  expect(live.finding('orphan').message).toContain(`reconnected and abandoned 1 instance (${old})`);
  await kill(old);
  await expect.poll(live.troubles).toEqual([]);
});

test('an abandoned process that holds the port is named as the cause, and --end-orphans ends it', async () => {
  const box = scratch();
  const port = await freePort();
  const entry = exclusive(box, { HOLD_PORT: String(port) });
  const agent = startAgent(box);
  const old = await agent.connect('hub', entry);
  register(box, { user: { hub: underWrap('hub', entry) } });
  agent.log('hub', 'Starting connection with timeout of 30000ms');
  agent.log('hub', `Server stderr: Error: listen EADDRINUSE: address already in use 127.0.0.1:${port}`);
  agent.log('hub', 'Connection failed: MCP error -32000: Connection closed');
  const { troubles, finding } = await check(box, ['--no-probe']);
  expect(troubles).toEqual(['error disconnected hub', 'warning orphan hub']);
  expect(finding('disconnected').fix).toMatch(`process ${old}, with mcptether fix hub --end-orphans`);
  await box.mcptether(['fix', 'hub', '--end-orphans', '--yes']);
  expect(isRunning(old)).toBe(false);
});

test('a dead server with the same script and other arguments does not hide an abandoned process', async () => {
  const box = scratch();
  const [hub, docs] = [exclusive(box, {}, 'hub'), exclusive(box, {}, 'docs')];
  const agent = startAgent(box);
  const [old, dead] = await Promise.all([agent.connect('hub', hub), agent.connect('docs', docs)]);
  await kill(dead);
  register(box, { user: { hub: underWrap('hub', hub), docs } });
  await agent.connect('hub', underWrap('hub', hub));
  const live = await freshLook(box);
  expect([instancesOf(live.server('hub'))[old], live.server('docs').instances]).toEqual(['orphan', []]);
});

const INLINE = [{ hub: { command: 'node' } }];

test.each([
  ['under another name', 'its-own', () => []],
  [
    'under the same name',
    'hub',
    (box) => (box.write('.claude/agents/a.md', `---\nmcpServers: ${JSON.stringify(INLINE)}\n---\n`), []),
  ],
  ['that --agents defines', 'hub', () => ['--agents', JSON.stringify({ a: { mcpServers: INLINE } })]],
  ['of a headless agent', 'hub', () => ['-p']],
])("a subagent's own instance %s abandons nothing", async (_, name, setUp) => {
  const box = scratch();
  register(box, { user: { hub: exclusive(box) } });
  const agent = startAgent(box, { args: setUp(box) });
  const pids = [await agent.connect('hub', exclusive(box)), await agent.connect(name, exclusive(box))];
  const live = await freshLook(box);
  expect([live.troubles(), instancesOf(live.server('hub'))]).toEqual([[], { [pids[0]]: 'up', [pids[1]]: 'up' }]);
});

test("of two entries with one command, a reconnect of one never makes the other's process abandoned", async () => {
  const box = scratch();
  const entry = exclusive(box);
  const agent = startAgent(box);
  const [, kept] = await Promise.all([agent.connect('a', entry), agent.connect('b', entry)]);
  for (const user of [
    { a: entry, b: entry },
    { a: underWrap('a', entry), b: entry },
    { a: underWrap('a', entry), b: underWrap('b', entry) },
  ]) {
    register(box, { user });
    await agent.connect('a', user.a);
    const { servers } = (await freshLook(box)).monitor.snapshot();
    expect(Object.assign({}, ...servers.map(instancesOf))[kept]).not.toBe('orphan');
  }
});
