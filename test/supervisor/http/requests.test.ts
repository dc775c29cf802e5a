// Faults that strike one request, and the ordinary traffic of both eras.
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { scratch } from '../../support/scratch.js';
import { META } from '../support/world.js';
import { connected, NOT_RUN, startRemote, UNKNOWN } from './client.js';
import { remoteServer } from './servers.js';

const afterItRan = (then) => async (passage) => {
  await text(await passage.send());
  then(passage.response);
};

async function resetInReply(remote) {
  await expect.poll(() => [remote.ran.length, remote.streams('tools/call').length]).toEqual([1, 1]);
  remote.streams('tools/call')[0].response.socket.resetAndDestroy();
}

test.each([
  ['a reset before the headers', (response) => response.socket.resetAndDestroy()],
  ['a 502', (response) => response.writeHead(502).end('<html>Bad Gateway</html>')],
  ['a 503 with no Retry-After', (response) => response.writeHead(503).end()],
  ['a 500', (response) => response.writeHead(500).end()],
  ['a 303', (response) => response.writeHead(303, { location: '/mcp' }).end()],
  ['a page of HTML', (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Log in</p>')],
  [
    'a stream with no reply',
    (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(':\n\n'),
  ],
  [
    'half a JSON reply',
    (response) => response.writeHead(200, { 'content-length': 99 }).write('{"jsonrpc":', () => response.destroy()),
  ],
])('%s after the tool ran is an unknown outcome, and costs no other call', async (_, fault) => {
  const { remote, client } = await connected();
  const bystander = client.slow('bystander');
  await expect.poll(() => remote.ran).toEqual(['bystander']);
  remote.onNext('tools/call', afterItRan(fault));
  expect(await client.work('struck')).toMatch(UNKNOWN);
  remote.finish();
  expect([await bystander, await client.work('next')]).toEqual(['done bystander', 'done next']);
  expect(remote.ran).toEqual(['bystander', 'struck', 'next']);
  expect(remote.seen('initialize')).toHaveLength(1);
});

test("a reset inside the reply's stream is answered while the tool is still running", async () => {
  const { remote, client } = await connected();
  const call = client.slow('a');
  await resetInReply(remote);
  expect(await call).toMatch(UNKNOWN);
  expect(remote.seen('tools/call')).toHaveLength(1);
});

test.each(['before', 'after'])('with an event store, the reply is resumed if the tool ends %s that', async (when) => {
  const { remote, client } = await connected({ resumable: true });
  const call = client.slow('a');
  await expect.poll(() => remote.seen('tools/call')[0]?.hasData).toBe(true);
  await resetInReply(remote);
  if (when === 'after')
    await expect.poll(() => remote.streams('GET').some(({ headers }) => headers['last-event-id'])).toBe(true);
  remote.finish();
  expect(await call).toBe('done a');
  expect([remote.seen('tools/call').length, client.received.filter(({ id }) => id === 3).length]).toEqual([1, 1]);
});

test('a reply that cannot be resumed after all is of unknown outcome', async () => {
  const { remote, client } = await connected({ resumable: true });
  const call = client.slow('a');
  await expect.poll(() => remote.seen('tools/call')[0]?.hasData).toBe(true);
  await remote.restart();
  expect(await call).toMatch(UNKNOWN);
  expect([await client.work('b'), remote.ran]).toEqual(['done b', ['a', 'b']]);
});

test('a silent link times out, and the session goes on when it mends', async () => {
  const { remote, client } = await connected({}, { flags: ['--hang-timeout', '1.5'] });
  remote.fault = ({ method }) => method === 'tools/call' && (remote.fault = () => true);
  expect(await client.work('swallowed')).toMatch(/no answer for 1.5 s.*The outcome is unknown/);
  remote.fault = undefined;
  await client.changed();
  expect([await client.work('a'), remote.ran]).toEqual(['done a', ['a']]);
  expect(remote.sessions.size).toBe(1);
});

test('a slow tool on a server that answers checks is not a silent link', async () => {
  const { remote, client } = await connected({}, { flags: ['--hang-timeout', '1.5'] });
  const call = client.slow('a');
  await expect.poll(() => remote.seen('ping').length).toBeGreaterThan(4);
  remote.finish();
  expect(await call).toBe('done a');
});

test('a list that fails is answered from memory, and a read that is cut is sent again', async () => {
  const { remote, client } = await connected();
  remote.onNext('tools/list', ({ response }) => response.writeHead(502).end());
  expect(await client.toolNames()).toEqual(['work', 'slow']);
  remote.onNext('tools/list', ({ response }) => response.destroy());
  expect(await client.toolNames()).toEqual(['work', 'slow']);
  expect(remote.seen('tools/list')).toHaveLength(4);
});

describe('Retry-After', () => {
  test.each([
    [429, () => '1'],
    [503, () => new Date(Date.now() + 2000).toUTCString()],
  ])('after a %i, nothing is sent until it has run out, and then the call runs', async (status, value) => {
    const { remote, client } = await connected();
    await expect.poll(() => remote.streams('GET')).toHaveLength(1);
    remote.onNext('tools/call', ({ response }) => response.writeHead(status, { 'retry-after': value() }).end());
    expect([await client.work('a'), remote.ran]).toEqual(['done a', ['a']]);
    const [refused, accepted] = remote.seen('tools/call');
    expect(accepted.at - refused.at).toBeGreaterThan(990);
    expect(client.changes()).toBe(0);
  });

  test('one that is too long to wait for fails calls at once, and they do not reach the server', async () => {
    const { remote, client } = await connected();
    remote.onNext('tools/call', ({ response }) => response.writeHead(429, { 'retry-after': '600' }).end());
    expect(await client.work('a')).toMatch(/HTTP 429.*The request was not run.* another \d+ s/);
    expect(await client.work('b')).toMatch(NOT_RUN);
    expect(await client.toolNames()).toEqual(['work', 'slow']);
    expect(remote.seen('tools/call')).toHaveLength(1);
  });
});

test.each(['sessions', 'sse'])("over %s, the server's own request is answered by the client", async (transport) => {
  const extend = (server) =>
    server.registerTool('roots', {}, async ({ sendRequest }) => {
      const { roots } = await sendRequest({ method: 'roots/list' }, z.any());
      return { content: [{ type: 'text', text: roots[0].uri }] };
    });
  const { client } = await connected({ transport, extend });
  const call = client.call('roots', {});
  await expect.poll(() => client.received.at(-1).method).toBe('roots/list');
  client.send({ id: client.received.at(-1).id, result: { roots: [{ uri: 'file:///work' }] } });
  expect(await call).toBe('file:///work');
});

test.each([
  ['legacy', {}, {}],
  ['stateless', { transport: 'stateless' }, { stateless: true }],
])('a %s cancellation reaches the tool', async (era, server, clientOptions) => {
  const { remote, client } = await connected(server, clientOptions);
  void client.slow('a');
  await expect.poll(() => remote.ran).toEqual(['a']);
  client.send({ method: 'notifications/cancelled', params: { requestId: 3 } });
  await expect.poll(() => remote.cancelled).toEqual(['a']);
  expect(await client.work('b')).toBe('done b');
  expect(remote.seen('notifications/cancelled')).toHaveLength(era === 'legacy' ? 1 : 0);
});

test('large and pretty-printed replies arrive whole, as one line', async () => {
  const { remote, client } = await connected({ json: true });
  remote.onNext('tools/call', async ({ send, response }) => {
    const reply = JSON.parse(await text(await send()));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply, null, 2));
  });
  const ticket = 'é\n😀'.repeat(200_000);
  expect((await client.work(ticket)) === `done ${ticket}`).toBe(true);
});

describe('a stateless client', () => {
  test.each(['sessions', 'sse'])('is told to fall back by a legacy server (%s)', async (transport) => {
    const remote = await remoteServer({ transport });
    const client = startRemote(scratch(), remote.url);
    expect(await client.request('server/discover', { _meta: META })).toHaveProperty('error.code', -32601);
    await client.greet();
    expect(await client.work('a')).toBe('done a');
  });

  test('has the arguments that the schema names repeated as headers, even before it has listed the tools', async () => {
    const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
    const extend = (server) =>
      server.registerTool('route', { inputSchema }, ({ region }) => ({ content: [{ type: 'text', text: region }] }));
    const remote = await remoteServer({ transport: 'stateless', extend });
    const client = startRemote(scratch(), remote.url, { stateless: true });
    expect([await client.call('route', { region: 'Zürich' }), await client.call('route', { region: 'eu' })]).toEqual([
      'Zürich',
      'eu',
    ]);
    expect(remote.seen('tools/call').map(({ headers }) => headers['mcp-param-region'])).toEqual([
      undefined,
      '=?base64?WsO8cmljaA==?=',
      'eu',
    ]);
  });

  test('keeps its subscription through five cuts and a restart', async () => {
    const { remote, client } = await connected({ transport: 'stateless' }, { stateless: true });
    client.send({
      id: 'L',
      method: 'subscriptions/listen',
      params: { _meta: META, notifications: { toolsListChanged: true } },
    });
    await expect.poll(() => client.received.at(-1).method).toBe('notifications/subscriptions/acknowledged');
    for (let cuts = 1; cuts <= 5; cuts += 1) {
      remote.seen('subscriptions/listen').at(-1).response.destroy();
      await client.changed(cuts);
    }
    await remote.restart();
    await client.changed(6);
    remote.handler.notify.toolsChanged();
    await client.changed(7);
    expect(client.received.filter(({ id }) => id === 'L')).toEqual([]);
  });
});
