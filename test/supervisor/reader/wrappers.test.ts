import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { socketPath, withSocketAddress } from '../../../src/supervisor/wrapper-files.js';
import { Wrappers } from '../../../src/supervisor/reader/wrappers.js';
import { connectWrapped, journalEvents, noted, serverLog, startWrapped, WRAPPERS } from '../support/client.js';
import { scratch } from '../../support/scratch.js';

const STORED_ID = '4021-mxk3f9a0';
const STORED = readFileSync(join(import.meta.dirname, `stored/${STORED_ID}.jsonl`), 'utf8');
const PATIENT = 30_000;

async function monitor(host) {
  const self = { events: [], changes: 0 };
  const wrappers = new Wrappers(host, { changed: () => self.changes++, event: (_, event) => self.events.push(event) });
  onTestFinished(() => wrappers.close());
  await wrappers.poll();
  const first = () => wrappers.list()[0];
  const polled = async () => (await wrappers.poll(), first());
  return Object.assign(self, {
    wrappers,
    first,
    polled,
    kinds: () => self.events.map(({ kind }) => kind),
    async connected() {
      await expect.poll(polled).toMatchObject({ answering: true });
      return self;
    },
  });
}

const watching = async (host) => (await monitor(host)).connected();

describe('a live wrapper', () => {
  test('pushes its state, calls and events, with no poll', async () => {
    const box = scratch();
    const client = await connectWrapped(box);
    const serverPid = await client.serverPid();
    const { first, kinds } = await watching(box.host);
    expect(first()).toMatchObject({
      name: 'hub',
      pid: client.child.pid,
      parentPid: process.pid,
      cwd: box.project,
      alive: true,
      status: { state: 'up', serverPid, calls: { total: 1, latencyMs: expect.any(Number) } },
    });
    void client.call('stall');
    await expect.poll(() => first().status.calls.inFlight).toBe(1);
    box.write('broken', 'Error: listen EADDRINUSE :::8080');
    process.kill(serverPid, 'SIGKILL');
    await expect.poll(() => first().status.stderr).toContain('Error: listen EADDRINUSE :::8080');
    expect(first().status.state).toBe('restarting');
    rmSync(box.path('broken'));
    await expect.poll(() => first().status).toMatchObject({ state: 'up', failedStarts: 0, calls: { failed: 1 } });
    client.child.stdin.end();
    await expect.poll(first).toMatchObject({ alive: false, ended: true, status: null });
    expect([...new Set(kinds())]).toEqual(['started', 'exited', 'start-failed', 'restarted', 'ended']);
  });

  test.each([[[]], [['--stateless']]])('lists every page of its tools, unseen by the client: %j', async (server) => {
    const box = scratch();
    const client = await connectWrapped(box, { server });
    await client.serverPid();
    const [one, other] = [await watching(box.host), await watching(box.host)];
    const list = ({ wrappers, first }) => wrappers.listTools(first().id, PATIENT);
    expect((await list(one)).tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['whoami', 'flood']));
    expect(await list(one)).toEqual({ kind: 'unchanged', at: expect.any(Number) });
    box.write('extra-tool', '');
    expect((await list(other)).tools.at(-1).name).toBe('extra');
    expect((await list(one)).tools.at(-1).name).toBe('extra');
    expect([client.received.length, new Set(serverLog(box).map(({ pid }) => pid)).size]).toEqual([2, 1]);
  });

  test('says why it cannot list them', async () => {
    const box = scratch();
    const client = startWrapped(box, { server: ['--endless'] });
    const { wrappers, first } = await watching(box.host);
    const why = async (timeout = PATIENT) => (await wrappers.listTools(first().id, timeout)).message;
    expect(await why()).toMatch(/handshake/);
    await client.greet();
    await client.serverPid();
    expect(await why()).toMatch(/never end/);
    process.kill(await client.serverPid(), 'SIGSTOP');
    expect(await why(50)).toMatch(/no answer to tools\/list within 50 ms|does not answer/);
    expect(await wrappers.listTools('1-0', PATIENT)).toMatchObject({ kind: 'failed' });
  });

  test('restarts on request, and says how that went', async () => {
    const box = scratch();
    const client = await connectWrapped(box);
    const { wrappers, first } = await watching(box.host);
    const stalled = client.call('stall');
    await noted(box, 'stall');
    expect(await wrappers.restart(first().id)).toMatchObject({ ok: true, lostCalls: 1 });
    expect(first().status).toMatchObject({ state: 'up', serverPid: await client.serverPid(), restarts: 1 });
    expect(await stalled).toMatch(/restarted on request/);
    box.write('broken', "ModuleNotFoundError: No module named 'hub'");
    expect(await wrappers.restart(first().id)).toMatchObject({ ok: false, message: expect.stringContaining("'hub'") });
  });

  test('reports no change while it is quiet', async () => {
    const box = scratch();
    await connectWrapped(box);
    const watcher = await watching(box.host);
    const [list, changes] = [watcher.wrappers.list(), watcher.changes];
    for (let poll = 0; poll < 20; poll++) await watcher.polled();
    await watcher.wrappers.listTools(watcher.first().id, PATIENT);
    expect(watcher.wrappers.list()).toBe(list);
    expect(watcher.changes).toBe(changes);
  });
});

describe('faults', () => {
  test('a stopped wrapper is shown as not answering, does not restart when it is resumed, and recovers', async () => {
    const box = scratch();
    const client = await connectWrapped(box);
    const pid = await client.serverPid();
    const { wrappers, polled, first } = await watching(box.host);
    client.child.kill('SIGSTOP');
    const restart = wrappers.restart(first().id);
    await expect.poll(polled).toMatchObject({ alive: true, answering: false });
    expect(await restart).toMatchObject({ ok: false, message: 'its wrapper does not answer' });
    const late = await monitor(box.host);
    expect(late.first()).toMatchObject({ alive: true, answering: false, status: null });
    client.child.kill('SIGCONT');
    await expect.poll(() => [first().answering, late.first().answering]).toEqual([true, true]);
    expect(await client.serverPid()).toBe(pid);
  });

  test('a killed wrapper is dead but not ended; its events are kept and its socket is cleared', async () => {
    const box = scratch();
    const client = await connectWrapped(box);
    await client.call('crash');
    const early = await watching(box.host);
    client.child.kill('SIGKILL');
    await client.exited;
    const late = await monitor(box.host);
    for (const { polled, kinds } of [early, late]) {
      await expect.poll(polled).toMatchObject({ alive: false, ended: false });
      expect(kinds()).toEqual(['started', 'exited', 'restarted']);
    }
    expect(readdirSync(box.path(WRAPPERS))).toEqual([`${late.first().id}.jsonl`]);
  });

  test('after the state folder is deleted, the journal and the socket come back', async () => {
    const box = scratch();
    const client = await connectWrapped(box);
    const early = await watching(box.host);
    rmSync(box.path('~/.local'), { recursive: true });
    expect(await early.polled()).toMatchObject({ alive: true, answering: true });
    await client.call('crash');
    const late = await watching(box.host);
    for (const { kinds } of [early, late]) await expect.poll(kinds).toEqual(['started', 'exited', 'restarted']);
    expect(journalEvents(box)).toHaveLength(3);
  });

  test('a home too long for a socket address still works', async () => {
    const box = scratch();
    const home = join(box.home, 'long'.repeat(50));
    mkdirSync(home);
    const client = await connectWrapped(box, { env: { HOME: home } });
    const { wrappers, first } = await watching({ ...box.host, home });
    expect(await wrappers.restart(first().id)).toMatchObject({ ok: true });
    expect(JSON.parse(await client.call('surroundings')).cwd).toBe(box.project);
  });

  test('a monitor that sends nonsense and stops reading is hung up on, and relaying goes on', async () => {
    const box = scratch();
    const client = await connectWrapped(box);
    // On macOS, a path in the temporary folder is too long for a socket's address.
    const path = socketPath(box.path(WRAPPERS), (await watching(box.host)).first().id);
    const socket = withSocketAddress(path, (address) => connect(address));
    const hungUp = once(socket, 'error');
    socket.write(`oops\nnull\n{"ask":1,"type":"later"}\n${'{"ask":2,"type":"ping"}\n'.repeat(200_000)}`);
    await hungUp;
    await client.serverPid();
  });
});

describe('stored journals', () => {
  const store = (box, text, id = STORED_ID) => box.write(`${WRAPPERS}/${id}.jsonl`, text.replaceAll(STORED_ID, id));

  test('version 1 opens', async () => {
    const box = scratch();
    store(box, STORED);
    const { first, events, kinds } = await monitor(box.host);
    expect(first()).toMatchObject({ name: 'hub', pid: 4021, cwd: '/home/user/api', alive: false, ended: true });
    expect(kinds()).toEqual(['started', 'stdout-noise', 'exited', 'restarted', 'ended']);
    expect(events[2]).toEqual({
      seq: 3,
      at: 1797060090000,
      kind: 'exited',
      message: 'crashed with code 1',
      cause: 'crashed',
      remedy: 'Run its command in a terminal to see why it fails.',
    });
  });

  test('damage costs only the damaged line or file, and no control sequence gets through', async () => {
    const box = scratch();
    const damaged = STORED.replace('"stdout-noise","m', '"later","m').replace('"at":1797060090000', '"at":1e99');
    store(box, damaged.replace('back in', '\\u001b[2Jback in').slice(0, -20).replace('"pid":4021', '"pid":0'), '0-a');
    store(box, STORED.replace('"version":1', '"version":2'), '0-b');
    store(box, '\0\0\0', '0-c');
    mkdirSync(box.path(`${WRAPPERS}/0-d.jsonl`));
    const { wrappers, events } = await monitor(box.host);
    expect(wrappers.list()).toMatchObject([{ id: '0-a', alive: false, ended: false }]);
    expect(events.map(({ message }) => message)).toEqual(['started', 'back in 230 ms']);
  });

  test.runIf(process.platform === 'linux')('a later process with the same pid is not the wrapper', async () => {
    const box = scratch();
    store(box, STORED.replace(/.*"ended".*/, '').replace('"pid":4021', `"pid":${process.pid}`), `${process.pid}-a`);
    expect((await monitor(box.host)).first()).toMatchObject({ pid: process.pid, alive: false });
  });

  test('those over a week old, and all but the latest 200, are cleared unread', async () => {
    const box = scratch();
    const paths = Array.from({ length: 202 }, (_, at) => store(box, STORED, `0-${at}`));
    const age = (path, days) => utimesSync(path, new Date(), new Date(Date.now() - days * 86_400_000));
    age(paths[0], 1);
    age(paths[1], 2);
    expect((await monitor(box.host)).wrappers.list()).toHaveLength(200);
    age(paths[2], 8);
    expect((await monitor(box.host)).events).toHaveLength(199 * 5);
    expect(paths.slice(0, 4).map(existsSync)).toEqual([false, false, false, true]);
  });
});
