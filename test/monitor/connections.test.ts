import { join } from 'node:path';
import { expect, test } from 'vitest';
import { remoteServer } from '../real/truth/remote-server.js';
import { startAgent } from '../support/agent.js';
import { CLI, kill, ROOT, scratch } from '../support/scratch.js';
import { check, direct, register, SERVER, watching } from '../support/set-up.js';

const FAULTY = join(ROOT, 'test/real/truth/stdio-server.mjs');
const NODE = process.execPath;
const DIALLED = 'Starting connection with timeout of 30000ms';
const CONNECTED = 'Successfully connected (transport: http) in 20ms';
const WORKED = "Tool 'work' completed successfully in 3ms";

const behindWrap = (...words) => ({ command: NODE, args: [CLI, 'wrap', '--name', 'hub', '--', ...words] });
const verdicts = (server) => server?.connections.map(({ state, mends }) => (mends ? 'mends' : state));

/** An agent with one server, `hub`. `entryIn` makes its entry. A stdio one is connected. */
async function session(entryIn, options) {
  const box = scratch();
  const entry = entryIn(box);
  register(box, { user: { hub: entry } });
  const agent = startAgent(box, options);
  const pid = entry.url ? undefined : await agent.connect('hub', entry);
  const log = (...lines) => {
    for (const line of lines) agent.log('hub', ...[line].flat());
  };
  return { box, agent, pid, log };
}

async function remoteSession(options, fields) {
  const remote = await remoteServer(options);
  return { remote, ...(await session(() => ({ type: 'http', url: remote.url, ...fields }))) };
}

const statusOf = async (box) => (await box.mcptether(['status'])).stdout;

test('a rejected Authorization header is an error in check and in status', async () => {
  const { box, remote, log } = await remoteSession({}, { headers: { Authorization: 'Bearer wrong' } });
  remote.intercept = (_, response) => response.writeHead(401).end();
  log(DIALLED, [
    'Server rejected the configured Authorization header (HTTP 401). Check that the token is valid',
    'error',
  ]);
  expect(await statusOf(box)).toMatch(/^mcp 0\/1 ✖ hub/);
  const found = await check(box);
  expect([found.code, verdicts(found.server('hub')), found.server('hub').state]).toEqual([1, ['broken'], 'failed']);
  expect(found.finding('disconnected').fix).toMatch(/token|header/i);
});

test.each([502, 429])('a server that turns to %i is broken, until a call works', async (status) => {
  const { box, remote, log } = await remoteSession();
  log(DIALLED, CONNECTED, WORKED);
  remote.intercept = (_, response) => response.writeHead(status, { 'retry-after': '0' }).end();
  const live = await watching(box);
  await expect.poll(live.troubles).toEqual(['error probe-failed hub']);
  expect(verdicts(live.server('hub'))).toEqual(['broken']);
  expect(await statusOf(box)).toMatch(/^mcp 0\/1 ✖ hub/);
  log(WORKED);
  await expect.poll(live.troubles).toEqual([]);
  expect(verdicts(live.server('hub'))).toEqual(['ok']);
});

test('a server that was down when the agent began stays broken once it is up, until the agent reconnects', async () => {
  const { box, log } = await remoteSession();
  log(DIALLED, ['Connection failed (ECONNREFUSED): ECONNREFUSED: Unable to connect.', 'error']);
  const live = await watching(box);
  await live.lists('hub', 1);
  expect([live.troubles(), verdicts(live.server('hub'))]).toEqual([['error disconnected hub'], ['broken']]);
  expect(live.finding('disconnected').fix).toContain('It answers now');
  log(DIALLED, CONNECTED);
  await expect.poll(live.troubles).toEqual([]);
});

test('a session that the client mended raises nothing', async () => {
  const { box, log } = await remoteSession();
  log(DIALLED, CONNECTED, 'Calling MCP tool: work');
  log('MCP session expired (server no longer recognizes session ID), triggering reconnection');
  log("Tool 'work' failed after 0s: Connection closed");
  expect((await check(box)).troubles).toEqual(['warning transport-error hub']);
  log(DIALLED, CONNECTED, 'Calling MCP tool: work', WORKED);
  const found = await check(box);
  expect([found.troubles, verdicts(found.server('hub'))]).toEqual([[], ['ok']]);
});

test('a dead bridge under wrap is broken, and a restart mends it', async () => {
  const { box, agent } = await session((box) => behindWrap(NODE, FAULTY, box.project, 'dead-bridge'));
  await agent.request('hub', 'tools/list');
  box.write('struck', '');
  const found = await check(box);
  expect([found.troubles, verdicts(found.server('hub'))]).toEqual([['error calls-failing hub'], ['broken']]);
  expect(found.finding('calls-failing').fix).toContain('mcptether restart hub');
  await agent.request('hub', 'tools/call', { name: 'work' });
  expect(await statusOf(box)).toMatch(/^mcp 0\/1 ✖ hub/);
  await box.mcptether(['restart', 'hub']);
  expect((await check(box)).troubles).toEqual([]);
});

test("a tool's own errors and bad arguments are answers, but JSON-RPC errors in a row are not", async () => {
  const { box, log } = await session(() => direct('hub'));
  const failed = (text) => `Tool 'work' failed after 0s: ${text}`;
  const call = (...lines) => log('Calling MCP tool: work', ...lines);
  for (const text of ['Not connected', 'PRIVATE', 'Request timed out']) call([text, 'error'], failed(text));
  for (const text of ['MCP error -32602: Invalid arguments', 'AbortError: aborted', 'PRIVATE row']) call(failed(text));
  const live = await watching(box, { probing: 'never' });
  expect([live.troubles(), verdicts(live.server('hub'))]).toEqual([[], ['ok']]);
  call(failed('PRIVATE row'));
  await expect.poll(live.troubles).toEqual(['error calls-failing hub']);
  expect(JSON.stringify(live.monitor.snapshot())).not.toContain('PRIVATE');
  call(WORKED);
  await expect.poll(live.troubles).toEqual([]);
});

test.each([
  ['a failed list', ['Failed to fetch tools: no registry', 'error'], 'error no-tools hub'],
  [
    'a handshake with no capabilities',
    'Connection established with capabilities: {"hasTools":false,"hasPrompts":false,"hasResources":false}',
    'error no-tools hub',
  ],
  ['a skipped tool', ['Skipping tool "odd": its input schema would be rejected', 'error'], 'warning tool-invalid hub'],
])("%s in the agent's log is reported", async (_, line, trouble) => {
  const { box, log } = await session(() => direct('hub'));
  log(line);
  expect((await watching(box, { probing: 'never' })).troubles()).toEqual([trouble]);
});

test.each([
  ['a shell loop', `while true; do ${NODE} ${SERVER} hub; sleep 2; done`, 'shell loop'],
  ['a launcher that lives on', `${NODE} ${SERVER} hub; sleep 600; exit`, 'launcher'],
])('a death under %s is found with no earlier look', async (_, script, words) => {
  const { box, agent } = await session(() => ({ command: 'sh', args: ['-c', script] }));
  await kill(await agent.call('hub'));
  const broken = () => check(box, ['--no-probe']).then((found) => found.finding('disconnected'));
  await expect.poll(broken).toMatchObject({ severity: 'error', message: expect.stringContaining(words) });
});

test.runIf(process.platform === 'linux')('a server that has closed its stdout is broken', async () => {
  const { box, agent } = await session((box) => ({ command: NODE, args: [FAULTY, box.project, 'close-stdout'] }));
  const live = await watching(box, { probing: 'never' });
  expect(verdicts(live.server('hub'))).toEqual(['ok']);
  box.write('struck', '');
  void agent.request('hub', 'tools/call', { name: 'work' });
  await expect.poll(() => statusOf(box)).toMatch(/^mcp 0\/1 ✖ hub/);
});

test('a wrapped server that is slow to start raises nothing', async () => {
  const box = scratch();
  const entry = behindWrap(NODE, FAULTY, box.project, 'start-slowly', '2500');
  register(box, { user: { hub: entry } });
  const live = await watching(box, { timeoutMs: 1000 });
  await startAgent(box).connect('hub', entry);
  await expect.poll(() => verdicts(live.server('hub'))).toEqual(['ok']);
  await live.lists('hub', 1);
  expect(live.troubles()).toEqual([]);
});

test('a slow start is a warning for a headless agent, until a call works', async () => {
  const slow = (box) => behindWrap(NODE, FAULTY, box.project, 'start-slowly', '2100');
  const { box, agent } = await session(slow, { args: ['-p'] });
  await agent.request('hub', 'tools/list');
  const live = await watching(box);
  await expect.poll(live.troubles).toEqual(['warning misses-first-turn hub']);
  await agent.request('hub', 'tools/call', { name: 'work' });
  await expect.poll(live.troubles).toEqual([]);
});

test('a crash loop from a syntax error ends with the good start after the correction', async () => {
  const good = `import '${SERVER}';`;
  const { box, agent } = await session((box) => behindWrap(NODE, box.write('hub.mjs', good)));
  const live = await watching(box);
  const pid = await agent.call('hub');
  box.write('hub.mjs', 'const port = ;');
  await kill(pid);
  await expect.poll(live.troubles).toEqual(['error crash-loop hub']);
  box.write('hub.mjs', good);
  await box.mcptether(['restart', 'hub']);
  await expect.poll(live.troubles).toEqual([]);
  expect([verdicts(live.server('hub')), (await check(box)).troubles]).toEqual([['ok'], []]);
});
