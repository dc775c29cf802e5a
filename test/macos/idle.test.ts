// On macOS every question about a process starts another, so they are counted.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Collectors } from '../../src/monitor/collectors.js';
import { hasParentOne, startAdopted } from '../support/adopted.js';
import { startAgent } from '../support/agent.js';
import { standInState } from '../support/macos/stand-ins.js';
import { scratch } from '../support/scratch.js';
import { direct, freePort, register, SERVER, watching, wrapped } from '../support/set-up.js';

const LISTING = /^ps -U /;
const at = (port) => ({ type: 'http', url: `http://127.0.0.1:${port}/mcp` });

function setUp() {
  const box = scratch();
  const standIns = standInState(box);
  standIns.hideOthers();
  return { box, standIns };
}

async function listen() {
  const server = createServer((socket) => socket.on('error', () => {})).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server.address().port;
}

/** A port that refuses connections, and that no other test can take: it is the near end of a connection. */
async function closedPort() {
  const socket = connect(await listen(), '127.0.0.1');
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket.localPort;
}

/** Checks that the rounds during `work` start one `ps` each, and nothing else. */
async function expectOneRunPerRound(standIns, live, work) {
  const rounds = vi.spyOn(Collectors.prototype, 'collect');
  onTestFinished(() => rounds.mockRestore());
  await live.monitor.poll();
  const before = standIns.runs().length;
  await work();
  await live.monitor.close();
  const runs = standIns.runs().slice(before);
  expect(runs.filter((run) => !LISTING.test(run))).toEqual([]);
  expect(runs.length).toBeGreaterThan(3);
  expect(runs.length).toBeLessThan(rounds.mock.calls.length);
}

test('an idle round starts one process, beside 20 orphans and a local HTTP server that is down', async ({ skip }) => {
  const { box, standIns } = setUp();
  const left = { command: 'sleep', args: ['612'] };
  const user = { hub: direct('hub'), docs: wrapped('docs') };
  register(box, { user: { ...user, left, api: at(await closedPort()) } });
  const orphans = await startAdopted(box, Array(20).fill(['sleep', '612']));
  skip(!hasParentOne(orphans[0]), 'a subreaper adopts orphans here');
  const agent = startAgent(box, { recorded: false });
  for (const [name, entry] of Object.entries(user)) await agent.connect(name, entry);
  const live = await watching(box, { probing: 'never' });
  expect(live.server('left').instances.map(({ state }) => state)).toEqual(Array(20).fill('orphan'));
  // All 20 are asked about at once.
  expect(standIns.runs().filter((run) => run.includes(String(orphans[0])) && run.includes('-d cwd'))).toHaveLength(1);
  expect(standIns.runs().filter((run) => !LISTING.test(run)).length).toBeLessThan(10);

  await expectOneRunPerRound(standIns, live, async () => {
    await expect.poll(() => live.server('hub').instances[0].cpu).not.toBe(null);
    await live.pass(60_000);
    // On a real machine, unrelated processes come and go all the time.
    box.start('sleep', ['613']);
    await live.pass(60_000);
  });
});

test("so it does while another user's process holds the port", async () => {
  const { box, standIns } = setUp();
  register(box, { user: { api: at(await listen()) } });
  box.start('sleep', ['613']);
  const live = await watching(box, { probing: 'never' });
  await live.pass(0);
  await expectOneRunPerRound(standIns, live, async () => {
    await live.pass(60_000);
    await live.pass(60_000);
  });
});

test('a server that comes up later is found, also one that is slow to listen', async () => {
  const { box } = setUp();
  const PORT = String(await freePort());
  register(box, { user: { api: at(PORT) } });
  const server = box.start('sh', ['-c', 'read x; exec "$@"', 'sh', process.execPath, SERVER], { env: { PORT } });
  const live = await watching(box, { probing: 'never' });
  await live.pass(20_000);
  expect(live.server('api').instances).toEqual([]);
  server.stdin.write('\n');
  await expect.poll(() => live.server('api').instances).toMatchObject([{ pid: server.pid }]);
});
