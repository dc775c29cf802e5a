import { rmSync, writeFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { isRunning, scratch } from '../support/scratch.js';
import { direct, offerTools, register, SERVER, starts, watching } from '../support/set-up.js';
import { keysOf } from './support/keys.js';

const MINUTE = 60_000;

test("a probe starts for a first list, on c, and every five minutes only while no agent's instance runs", async () => {
  const box = scratch();
  const entry = direct('hub', { MARK: box.path('starts') });
  register(box, { user: { hub: entry } });
  const live = await watching(box);
  await live.lists('hub', 3);
  await live.pass(4 * MINUTE);
  await (await watching(box)).pass(0);
  expect(starts(box)).toHaveLength(1);
  await live.pass(2 * MINUTE);
  expect(starts(box)).toHaveLength(2);
  const own = await startAgent(box).connect('hub', entry);
  await live.pass(20 * MINUTE);
  expect(starts(box)).toHaveLength(3);
  expect(await keysOf(live, box).recheck(live.server('hub').id)).toMatchObject({ text: 'hub lists 3 tools.' });
  expect(
    starts(box)
      .map(({ pid }) => pid)
      .filter(isRunning),
  ).toEqual([own]);
  expect(starts(box)).toHaveLength(4);
});

test('a container and a server marked manual wait for c; one marked never stays untouched', async () => {
  const box = scratch();
  const env = { MARK: box.path('starts') };
  const docker = box.write('~/bin/docker', `#!/bin/sh\nexec ${process.execPath} ${SERVER} boxed\n`, 0o755);
  register(box, {
    user: {
      boxed: { command: docker, args: ['run', '-i', 'hub'], env },
      shy: direct('shy', env),
      off: direct('off', env),
    },
  });
  box.write('.mcptether.json', { servers: { shy: { probe: 'manual' }, off: { probe: 'never' } } });
  const live = await watching(box);
  await live.pass(10 * MINUTE);
  expect(starts(box)).toEqual([]);
  expect(live.server('boxed')).toMatchObject({
    tools: null,
    probe: { state: 'skipped', message: expect.stringMatching(/container.*press c/) },
  });
  await keysOf(live, box).recheckAll();
  expect(
    starts(box)
      .map(({ args }) => args[0])
      .sort(),
  ).toEqual(['boxed', 'shy']);
});

test('a server that once hit a port waits for c from then on, in later monitors too', async () => {
  const box = scratch();
  register(box, {
    user: {
      hub: direct('hub', {
        MARK: box.path('starts'),
        SAY: 'Error: listen EADDRINUSE: address already in use :::3000',
        DIE: '1',
      }),
    },
  });
  const live = await watching(box);
  await expect.poll(() => live.finding('probe-failed')?.cause).toBe('port-or-lock');
  await live.pass(6 * MINUTE);
  const later = await watching(box);
  await later.pass(0);
  expect([starts(box).length, later.server('hub').probe.state]).toEqual([1, 'skipped']);
});

test('a server that never answers holds up no other, and its probe ends with the monitor', async () => {
  const box = scratch();
  register(box, {
    user: { mute: direct('mute', { MUTE: '1', LINGER: '1', MARK: box.path('starts') }), hub: direct('hub') },
  });
  const live = await watching(box);
  await live.lists('hub', 3);
  await expect.poll(() => starts(box)).toHaveLength(1);
  expect(live.server('mute').probe.state).toBe('running');
  await live.monitor.close();
  expect(isRunning(starts(box)[0].pid)).toBe(false);
});

test.each([
  ['that we apply', () => [{}, {}]],
  ['that the server applies', (box) => [{ ONLY: box.path('tools.txt') }, { auditEnv: { ALL_TOOLS: '1' } }]],
])('an edit of a whitelist %s shows without a key press', async (_, kind) => {
  const box = scratch();
  const [env, settings] = kind(box);
  register(box, { user: { hub: direct('hub', env) } });
  box.write('tools.txt', 'search\n');
  box.write('.mcptether.json', { servers: { hub: { whitelist: 'tools.txt', ...settings } } });
  const live = await watching(box);
  await expect.poll(() => live.finding('tool-not-whitelisted')?.tools).toEqual(['fetch', 'store']);
  box.write('tools.txt', 'search\nfetch\nstore\n');
  await expect.poll(() => live.server('hub').tools?.hidden).toEqual([]);
  expect([live.server('hub').tools.offered.length, live.troubles()]).toEqual([3, []]);
});

test('tools that go are tools-lost until they are back', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub', { TOOLS_FILE: offerTools(box, 'a', 'b') }) } });
  const live = await watching(box);
  await live.lists('hub', 2);
  offerTools(box, 'a', 'c');
  await live.pass(6 * MINUTE);
  expect([live.troubles(), live.finding('tools-lost').tools]).toEqual([['warning tools-lost hub'], ['b']]);
  offerTools(box, 'a', 'b', 'c');
  await keysOf(live, box).recheckAll();
  expect(live.troubles()).toEqual([]);
});

test('an entry that disappears is not-registered, and a half-written file is only unreadable', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub'), docs: direct('docs') } });
  const live = await watching(box, { probing: 'never' });
  for (const torn of ['', '{ "mcpServers": {']) {
    box.write('~/.claude.json', torn);
    await live.pass(0);
    expect([live.troubles(), live.monitor.snapshot().servers.length]).toEqual([['error config-unreadable -'], 2]);
  }
  register(box, { user: { docs: direct('docs') } });
  await expect.poll(live.troubles).toEqual(['error not-registered hub']);
  await live.pass(11 * MINUTE);
  expect([live.troubles(), live.server('hub')]).toEqual([[], undefined]);
});

test('after a storm of rewrites it shows the last one, and has left no probe behind', async () => {
  const box = scratch();
  const write = (tools) =>
    register(box, { user: { hub: direct('hub', { TOOLS: String(tools), MARK: box.path('starts') }) } });
  const file = write(1);
  const live = await watching(box);
  for (let turn = 2; turn <= 300; turn += 1) {
    writeFileSync(file, '{ "mcpSer');
    await (turn % 7 === 0 ? live.monitor.poll() : setImmediate());
    write(turn);
    await (turn % 10 === 0 ? live.monitor.poll() : setImmediate());
  }
  await live.lists('hub', 300);
  await expect.poll(() => starts(box).filter(({ pid }) => isRunning(pid))).toEqual([]);
  expect(live.troubles()).toEqual([]);
});

test('a snapshot never overwrites, and a folder that cannot take it gives a notice', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  const live = await watching(box, { probing: 'never', host: { ...box.host, now: () => 1e12 } });
  const keys = keysOf(live, box);
  const saved = [await keys.save(), await keys.save()].map(({ text }) => text.split('/').pop());
  expect(saved).toEqual(['mcptether-20010909T014640Z.json', 'mcptether-20010909T014640Z-2.json']);
  rmSync(box.project, { recursive: true });
  expect(await keys.save()).toMatchObject({ tone: 'error', text: expect.stringContaining('ENOENT') });
  expect(Object.keys(keysOf(live, box, { readOnly: true }))).toEqual(['recheck', 'recheckAll', 'save']);
});
