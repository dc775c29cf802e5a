import { once } from 'node:events';
import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SnapshotWriter } from '../../src/reports/snapshot-writer.js';
import { startAgent } from '../support/agent.js';
import { CLI, scratch } from '../support/scratch.js';
import { direct, register } from '../support/set-up.js';
import { feedOf, NOW } from '../support/snapshots.js';
import { healthy, KEPT } from './hosts.js';

function watch(box, file) {
  const child = box.start(process.execPath, [CLI, 'watch', '--no-probe', '--snapshot', file]);
  const said = { stdout: '', stderr: '' };
  for (const name of Object.keys(said)) child[name].setEncoding('utf8').on('data', (text) => (said[name] += text));
  const saved = () => (existsSync(box.path(file)) ? JSON.parse(box.read(file)) : undefined);
  return { child, said, saved, closed: once(child, 'close') };
}

/** Enough that a slow machine does not make a running watch look stopped. */
const check = (box) => box.mcptether(['check', '--from', 'fleet', '--max-age', '1h']);

test('the file follows a server to its death, and says so when watch has ended', async () => {
  const box = scratch();
  mkdirSync(box.path('fleet'));
  register(box, { user: { hub: direct('hub') } });
  const agent = startAgent(box);
  const pid = await agent.connect('hub', direct('hub'));
  const { child, saved, closed } = watch(box, 'fleet/a.json');
  await expect.poll(() => saved()?.servers[0]?.connections[0]?.state).toBe('ok');
  expect(saved()).toMatchObject({ host: hostname(), ...KEPT });
  expect(await check(box)).toMatchObject({ code: 0, stdout: expect.stringContaining('kept current') });

  process.kill(pid, 'SIGKILL');
  await expect.poll(() => saved().findings.map(({ rule }) => rule)).toContain('disconnected');
  await agent.connect('hub', direct('hub'));
  await expect.poll(() => saved().findings.map(({ rule }) => rule)).not.toContain('disconnected');

  child.kill('SIGTERM');
  expect([await closed, readdirSync(box.path('fleet'))]).toEqual([[0, null], ['a.json']]);
  const { code, stdout } = await check(box);
  expect([code, stdout.includes('✔'), stdout]).toEqual([1, false, expect.stringContaining('mcptether watch ended at')]);
});

test('watch outlives a folder that goes away, says so, and writes again when it is back', async () => {
  const box = scratch();
  mkdirSync(box.path('fleet'));
  const { said, saved } = watch(box, 'fleet/a.json');
  await expect.poll(saved).toBeDefined();
  renameSync(box.path('fleet'), box.path('away'));
  register(box, { user: { hub: direct('hub') } });
  await expect.poll(() => said.stdout).toContain('"kind":"snapshot-failed"');
  await expect.poll(() => said.stderr).toContain('a.json: its folder does not exist.');
  mkdirSync(box.path('fleet'));
  register(box, { user: { notes: direct('notes') } });
  await expect.poll(() => saved()?.servers.map(({ name }) => name)).toContain('notes');
});

test.each([
  ['nowhere/a.json', 'its folder does not exist'],
  ['.', 'it is a folder'],
  ['package.json', 'it exists, and is not a snapshot'],
  ['package.json/a.json', 'its folder does not exist'],
])('--snapshot %s is a clear error, and changes nothing', async (file, cause) => {
  const box = scratch();
  box.write('package.json', '{}');
  const stderr = expect.stringContaining(`cannot write the snapshot ${box.path(file)}: ${cause}`);
  expect(await box.mcptether(['watch', '--snapshot', file])).toMatchObject({ code: 2, stderr });
  expect([readdirSync(box.project), box.read('package.json')]).toEqual([['package.json'], '{}']);
});

test('watch warns of a file that another machine has written, or that a folder would not show', async () => {
  const box = scratch();
  box.write('a.txt', healthy('other-host', { watch: { intervalSeconds: 3600 }, takenAt: new Date().toISOString() }));
  const { said } = watch(box, 'a.txt');
  await expect.poll(() => said.stderr).toMatch(/other-host has just written a.txt too[^]*will not find a.txt/);
});

/** A writer whose timers and clock the test moves. */
async function startWriter(box, file) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const failures = [];
  let now = NOW;
  const onFailure = (message) => failures.push(message);
  const writer = new SnapshotWriter({ file: box.path(file), feed: feedOf(healthy('web')), now: () => now, onFailure });
  await writer.start();
  /** Resolves when the write that was due has ended, which is when the next is planned. */
  async function nextWrite() {
    now += 10_000;
    vi.advanceTimersByTime(10_000);
    while (vi.getTimerCount() === 0) await new Promise((resolve) => setImmediate(resolve));
  }
  return { failures, nextWrite };
}

test('the file is replaced whole every ten seconds with no change, and keeps its link and permissions', async () => {
  const box = scratch();
  chmodSync(box.write('real.json', '{"version":1,"takenAt":"20'), 0o640);
  symlinkSync('real.json', box.path('a.json'));
  const { nextWrite } = await startWriter(box, 'a.json');
  const before = statSync(box.path('real.json'));
  await nextWrite();
  const after = statSync(box.path('real.json'));
  expect(Date.parse(JSON.parse(box.read('real.json')).takenAt)).toBe(NOW + 10_000);
  expect([after.ino === before.ino, after.mode & 0o777]).toEqual([false, 0o640]);
  expect(lstatSync(box.path('a.json')).isSymbolicLink()).toBe(true);
});

test('each spell of failed writes is reported once, and leaves no temporary file', async () => {
  const box = scratch();
  const { failures, nextWrite } = await startWriter(box, 'a.json');
  for (const spell of [1, 2]) {
    renameSync(box.path('a.json'), box.path('~/moved'));
    mkdirSync(box.path('a.json'));
    await nextWrite();
    await nextWrite();
    expect([failures.length, readdirSync(box.project)]).toEqual([spell, ['a.json']]);
    renameSync(box.path('a.json'), box.path(`~/folder-${spell}`));
    await nextWrite();
  }
});
