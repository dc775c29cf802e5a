// A remote server that restarts, goes down or forgets the session.
import { describe, expect, test } from 'vitest';
import { scratch } from '../../support/scratch.js';
import { journalEvents } from '../support/client.js';
import { connected, NOT_RUN, startRemote, UNKNOWN } from './client.js';
import { remoteServer } from './servers.js';

/** No check finds a fault before the call does. */
const UNCHECKED = { flags: ['--hang-timeout', '0'] };
const KINDS = [
  ['sessions, 404', { forgotten: 404 }, {}],
  ['sessions, 400, JSON replies', { forgotten: 400, json: true }, {}],
  ['legacy SSE', { transport: 'sse' }, {}],
  ['no sessions, a legacy client', { transport: 'stateless' }, {}],
  ['no sessions, a stateless client', { transport: 'stateless' }, { stateless: true }],
];

describe.each(KINDS)('%s', (_, server, clientOptions) => {
  test('the first call after an outage works, and the tools are listed throughout', async () => {
    const { box, remote, client } = await connected(server, { ...clientOptions, flags: ['--max-backoff', '1h'] });
    expect(await client.work('before')).toBe('done before');
    remote.down();
    remote.forget();
    await expect
      .poll(() => client.request('resources/read', { uri: 'x' }))
      .toMatchObject({
        error: { message: expect.stringContaining('ECONNREFUSED') },
      });
    expect(await client.work('during')).toMatch(NOT_RUN);
    expect(await client.toolNames()).toEqual(['work', 'slow']);
    await remote.up();
    expect(await client.work('after')).toBe('done after');
    expect(remote.ran).toEqual(['before', 'after']);
    expect(journalEvents(box)).toContainEqual(expect.objectContaining({ cause: 'connection-refused' }));
  });

  test('a call that a restart cuts off has an unknown outcome, and is not sent again', async () => {
    const { remote, client } = await connected(server, clientOptions);
    const running = client.slow('cut');
    await expect.poll(() => remote.ran).toEqual(['cut']);
    await remote.restart();
    expect(await running).toMatch(UNKNOWN);
    expect(await client.work('after')).toBe('done after');
    expect(remote.ran).toEqual(['cut', 'after']);
  });

  test('down at the start, it still has the tools of the last session', async () => {
    const { box, remote, client: first } = await connected(server, clientOptions);
    first.child.stdin.end();
    await first.exited;
    remote.down();
    const client = startRemote(box, remote.url, { ...clientOptions, env: { UNRELATED: 'new' } });
    expect(await client.greet()).toHaveProperty('result.capabilities.tools');
    expect(await client.toolNames()).toEqual(['work', 'slow']);
    expect(await client.work('early')).toMatch(NOT_RUN);
    await remote.up();
    expect(await client.work('late')).toBe('done late');
  });
});

test('down at the start with nothing remembered, the handshake succeeds and the tools arrive later', async () => {
  const remote = await remoteServer();
  remote.down();
  const client = startRemote(scratch(), remote.url, { flags: ['--max-backoff', '100ms'] });
  expect(await client.greet()).toHaveProperty('result.capabilities.tools.listChanged', true);
  expect(await client.toolNames()).toEqual([]);
  await remote.up();
  await client.changed();
  expect(await client.toolNames()).toEqual(['work', 'slow']);
  expect(await client.work('a')).toBe('done a');
});

test.each([404, 400])('calls in a session forgotten with %i each run once, in one new session', async (forgotten) => {
  const { box, remote, client } = await connected({ forgotten }, UNCHECKED);
  remote.forget();
  const tickets = ['a', 'b', 'c', 'd'];
  expect(await Promise.all(tickets.map(client.work))).toEqual(tickets.map((ticket) => `done ${ticket}`));
  expect(remote.ran.toSorted()).toEqual(tickets);
  expect([remote.seen('initialize').length, client.changes()]).toEqual([2, 1]);
  expect(remote.seen('initialize')[1].headers).not.toHaveProperty('mcp-session-id');
  expect(journalEvents(box)).toContainEqual(expect.objectContaining({ cause: 'session-expired' }));
});

test.each([
  ['404', {}],
  ['400', { forgotten: 400 }],
  ['legacy SSE', { transport: 'sse' }],
])('an idle client is told of a restart (%s)', async (_, server) => {
  const { remote, client } = await connected(server, UNCHECKED);
  await expect.poll(() => remote.streams('GET')).toHaveLength(1);
  await remote.restart();
  await client.changed();
  expect(await client.work('a')).toBe('done a');
  expect(remote.sessions.size).toBe(1);
});

test('a server that forgets every session gets the call three times, and the client an error', async () => {
  const { remote, client } = await connected({}, UNCHECKED);
  remote.onNext('tools/call', ({ response }) => response.writeHead(404).end(), 99);
  expect(await client.work('a')).toMatch(NOT_RUN);
  expect(remote.seen('tools/call')).toHaveLength(3);
});

test('a 400 that is about one request keeps the session', async () => {
  const { remote, client } = await connected();
  remote.onNext('tools/call', ({ response }) => response.writeHead(400).end('blocked by the firewall'));
  expect(await client.work('a')).toMatch(/HTTP 400: blocked by the firewall/);
  expect(await client.work('b')).toBe('done b');
  expect([remote.seen('initialize').length, remote.seen('tools/call').length]).toEqual([1, 2]);
});

test('a session that the server has kept through an outage goes on, with its stream', async () => {
  const { box, remote, client } = await connected();
  await expect.poll(() => remote.streams('GET')).toHaveLength(1);
  remote.down();
  await expect.poll(() => journalEvents(box).map(({ kind }) => kind)).toContain('start-failed');
  await remote.up();
  expect(await client.work('a')).toBe('done a');
  await expect.poll(() => remote.streams('GET')).toHaveLength(1);
  expect([remote.seen('initialize').length, remote.seen('notifications/initialized').length]).toEqual([1, 1]);
});

test('a stream that is reset five times is opened again each time, in the same session', async () => {
  const { remote, client } = await connected();
  for (let resets = 0; resets <= 5; resets += 1) {
    await expect.poll(() => [remote.seen('GET').length > resets, remote.streams('GET').length]).toEqual([true, 1]);
    if (resets < 5) remote.streams('GET')[0].response.socket.resetAndDestroy();
  }
  [...remote.sessions.values()][0].server.sendToolListChanged();
  await client.changed();
  expect([remote.seen('initialize').length, client.changes()]).toEqual([1, 1]);
});

test.each([404, 405])('a server that answers GET with %i keeps its session, and is not asked again', async (status) => {
  const remote = await remoteServer();
  remote.onNext('GET', ({ response }) => response.writeHead(status).end(), 99);
  const client = startRemote(scratch(), remote.url);
  await client.greet();
  await expect.poll(() => remote.seen('ping').length).toBeGreaterThan(status === 404 ? 1 : 0);
  expect(await client.work('a')).toBe('done a');
  expect([remote.seen('initialize').length, remote.seen('GET').length]).toEqual([1, 1]);
});

test('a client that writes everything and leaves gets its answers in order, and the session is ended', async () => {
  const remote = await remoteServer();
  const client = startRemote(scratch(), remote.url);
  const clientInfo = { name: 'tester', version: '1' };
  const hello = client.request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  client.send({ method: 'notifications/initialized' });
  const call = client.work('a');
  client.child.stdin.end();
  expect([(await hello).result.protocolVersion, await call, await client.exited]).toEqual([
    '2025-06-18',
    'done a',
    [0, null],
  ]);
  const posts = remote.passages.filter(({ method }) => method !== 'GET');
  expect(posts.map(({ method }) => method)).toEqual([
    'initialize',
    'notifications/initialized',
    'tools/call',
    'DELETE',
  ]);
  expect(posts[2].headers['mcp-protocol-version']).toBe('2025-06-18');
  expect(remote.sessions.size).toBe(0);
});
