// --lazy, --idle-timeout, --watch and launchers that outlive their server, with real processes and files.
import { readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { CLI, kill, scratch } from '../support/scratch.js';
import { check, register, SERVER, starts } from '../support/set-up.js';
import { connectWrapped, FAKE, gone, journalEvents, noted, serverLog } from './support/client.js';

const REMEMBERED = '~/.local/state/mcptether/remembered';
const startCount = (box) => serverLog(box).filter(({ what }) => what === 'start').length;
const rememberedFiles = (box) => readdirSync(box.path(REMEMBERED)).map((name) => box.path(`${REMEMBERED}/${name}`));

/** A whole session that only lists. Resolves with whether the server was started for it. */
async function startsServer(box, options) {
  const before = startCount(box);
  const client = await connectWrapped(box, { flags: ['--lazy'], ...options });
  expect((await client.request('tools/list')).result.tools).toHaveLength(3);
  client.child.stdin.end();
  expect(await client.exited).toEqual([0, null]);
  return startCount(box) > before;
}

test.each([[[]], [['--stateless']]])('a lazy server starts at a call, sleeps and wakes: %j', async (server) => {
  const box = scratch();
  const flags = ['--lazy', '--idle-timeout', '300ms'];
  expect(await startsServer(box, { server })).toBe(true);
  const client = await connectWrapped(box, { flags, server });
  await client.request('tools/list');
  expect(startCount(box)).toBe(1);
  const first = await client.serverPid();
  await gone(first);
  expect(await client.serverPid()).not.toBe(first);
});

test('the memory is private, and a changed variable or a damaged file is a miss', async () => {
  const box = scratch();
  const withToken = (value) => ({ env: { HUB_TOKEN: value } });
  await startsServer(box, withToken('hunter2-secret'));
  const [file] = rememberedFiles(box);
  expect([statSync(file).mode & 0o777, readFileSync(file, 'utf8').includes('hunter2')]).toEqual([0o600, false]);
  expect(await startsServer(box, withToken('other-secret-2'))).toBe(true);
  // Its answers were the same, so that variable no longer counts.
  expect(await startsServer(box, withToken('third-secret-3'))).toBe(false);
  box.write(file, readFileSync(file, 'utf8').slice(0, -20));
  expect(await startsServer(box, withToken('third-secret-3'))).toBe(true);
});

test('check shows a sleeping server as healthy, and starts nothing', async () => {
  const box = scratch();
  const args = [CLI, 'wrap', '--name', 'hub', '--idle-timeout', '200ms', '--lazy', '--', process.execPath, SERVER];
  const env = {
    MARK: box.path('starts'),
    TOOLS_FILE: box.write('tools.json', [
      { name: 'find', description: 'With k3y-secret', inputSchema: { type: 'object' } },
    ]),
    HUB_TOKEN: 'k3y-secret',
  };
  const hub = { command: process.execPath, args, env };
  register(box, { user: { hub } });
  await startAgent(box).connect('hub', hub);
  await gone(starts(box)[0].pid);
  const result = await check(box);
  expect(result.troubles).toEqual([]);
  expect(result.server('hub')).toMatchObject({
    state: 'up',
    instances: [{ asleep: true }],
    connections: [{ state: 'ok' }],
    tools: { offered: ['find'] },
  });
  expect((await box.mcptether(['status'])).stdout).toBe('mcp 1/1 ✔ 1 asleep\n');
  expect(starts(box)).toHaveLength(1);
  expect(
    rememberedFiles(box)
      .map((file) => readFileSync(file, 'utf8'))
      .join(),
  ).not.toContain('k3y-secret');
});

const source = (code) => `${code}\nawait import(${JSON.stringify(FAKE[1])});\n`;
const watched = (box, path, code = '') =>
  connectWrapped(box, {
    flags: ['--watch', path],
    command: [process.execPath, box.write('src/hub.mjs', source(code))],
  });
const saveByRename = (box, code) => renameSync(box.write('src/.hub.tmp', source(code)), box.path('src/hub.mjs'));
const eventOf = (box, kind) => journalEvents(box).findLast((event) => event.kind === kind)?.message;

test.each(['src', 'src/hub.mjs'])(
  'watching %s, a bad save keeps the old process and a good one waits for a call',
  async (path) => {
    const box = scratch();
    const client = await watched(box, path);
    const first = await client.serverPid();
    saveByRename(box, '\nconst port = ;');
    await expect.poll(() => eventOf(box, 'reload-failed')).toContain('hub.mjs:2');
    saveByRename(box, '\n\nmissing();');
    await expect.poll(() => eventOf(box, 'reload-failed')).toMatch(/missing is not defined.*hub.mjs:3/);

    const running = client.call('until', { file: 'done' });
    await noted(box, 'until');
    saveByRename(box, '');
    await expect.poll(() => startCount(box)).toBe(2);
    box.write('done', '');
    expect(await running).toBe(String(first));
    await gone(first);
    expect(await client.serverPid()).not.toBe(first);
    expect(startCount(box)).toBe(2);
  },
);

test('a server that cannot run beside itself is stopped first', async () => {
  const box = scratch();
  const listens =
    "import net from 'node:net'; await new Promise((done) => net.createServer().listen('lock', done).unref());";
  const client = await watched(box, 'src', listens);
  const first = await client.serverPid();
  box.write('src/new/part.mjs', '');
  await gone(first);
  expect(await client.serverPid()).not.toBe(first);
  expect(eventOf(box, 'reload-failed')).toBeUndefined();
});

test.runIf(process.platform === 'linux').each([
  ['a launcher that lives on', '"$0" "$1"; sleep 600; exit', kill],
  ['a shell loop', 'while :; do "$0" "$1"; done', kill],
  ['a stop signal', '"$0" "$1"; exit', (pid) => process.kill(pid, 'SIGSTOP')],
])('a server that is lost to %s is replaced long before the hang timeout', async (_, script, strike) => {
  const box = scratch();
  const client = await connectWrapped(box, { flags: ['--hang-timeout', '1h'], command: ['sh', '-c', script, ...FAKE] });
  await client.request('tools/list');
  await client.request('tools/list', { cursor: '' });
  const first = await client.serverPid();
  await strike(first);
  await expect.poll(() => eventOf(box, 'restarted')).toBeDefined();
  expect(await client.serverPid()).not.toBe(first);
});
