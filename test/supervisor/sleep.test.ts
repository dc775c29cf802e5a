// Answering from memory, and stopping an idle server, with a session that has nothing real around it.
import { describe, expect, test } from 'vitest';
import { HELLO, isOwn, META, memoryStore, world } from './support/world.js';

const TOOLS = { tools: [{ name: 'work' }] };
const DISCOVERY = { capabilities: { tools: { listChanged: true } } };
const initialize = (name = 'tester') => ({
  id: 0,
  method: 'initialize',
  params: { clientInfo: { name }, capabilities: { roots: {} } },
});
const methods = (messages) => messages.map(({ method }) => method);

/** The server answers all that the wrapper asks, with these tools. Returns the methods that it was sent. */
function serve(w, tools = TOOLS) {
  const seen = [];
  for (let sent = w.server.take(); sent.length > 0; sent = w.server.take()) {
    seen.push(...methods(sent));
    const results = { initialize: HELLO, 'server/discover': DISCOVERY, 'tools/list': tools };
    for (const { id, method } of sent.filter(isOwn)) w.server.send({ id, result: results[method] ?? {} });
  }
  return seen;
}

/** A second session, after one that remembered. Its handshake is over. */
function second(limits, tools = TOOLS) {
  const memory = memoryStore();
  world({ memory, ...limits })
    .legacy()
    .exchange({ id: 1, method: 'tools/list' }, tools);
  const w = Object.assign(world({ memory, ...limits }), { memory });
  w.client.send(initialize());
  w.client.send({ method: 'notifications/initialized' });
  w.client.send({ id: 1, method: 'tools/list' });
  expect(w.client.take()).toMatchObject([
    { id: 0, result: HELLO },
    { id: 1, result: tools },
  ]);
  return w;
}

describe('--fast-start', () => {
  test('a call waits for a slow server, and the same tools cause no notification', () => {
    const w = second({ fastStart: true });
    w.call(2);
    w.pass(45_000);
    expect(w.session.state).toBe('starting');
    expect(serve(w)).toEqual(['initialize', 'notifications/initialized', 'tools/call', 'tools/list']);
    expect([w.client.take(), w.session.state, w.session.status.restarts]).toEqual([[], 'up', 0]);
  });

  test('other tools are announced, and remembered even if the client never asks for them', () => {
    const w = second({ fastStart: true });
    serve(w, { tools: [{ name: 'work' }, { name: 'extra' }] });
    expect(methods(w.client.take())).toEqual(['notifications/tools/list_changed']);
    expect(w.session.status.evidence.tools.changed.added).toEqual(['extra']);
    expect(String([...w.memory.kept.values()][0].answers[1].bytes)).toContain('extra');
  });

  test('another client gets a real handshake, and so does one whose last was refused', () => {
    const w = second({ fastStart: true });
    const other = world({ memory: w.memory, fastStart: true });
    other.client.send(initialize('another'));
    expect([other.client.take(), other.server.take()]).toMatchObject([[], [{ id: 0 }]]);
    w.server.send({ id: w.server.take()[0].id, error: { message: 'unsupported version' } });
    expect(w.memory.kept.size).toBe(0);
  });

  test('a server that its client gave up on is answered for the next time', () => {
    const memory = memoryStore();
    const first = world({ memory, lazy: true });
    first.client.send(initialize());
    first.pass(8000);
    first.session.clientLeft();
    const w = world({ memory, lazy: true });
    w.client.send(initialize());
    w.client.send({ method: 'notifications/initialized' });
    expect(w.client.take()).toMatchObject([{ result: { capabilities: { tools: { listChanged: true } } } }]);
    serve(w);
    expect(methods(w.client.take())).toEqual(['notifications/tools/list_changed']);
  });
});

describe('--lazy', () => {
  test('only a call starts the server', () => {
    const w = second({ lazy: true });
    w.client.send({ id: 2, method: 'ping' });
    w.client.send({ method: 'notifications/roots/list_changed' });
    w.session.fileChanged('server.js');
    w.pass(3_600_000);
    expect([w.servers, w.spares, w.session.status]).toMatchObject([[], [], { state: 'up', asleep: true }]);
    w.call(3);
    expect(serve(w)).toContain('tools/call');
  });

  test('a server that had no tools is started, as no call would come', () => {
    expect(second({ lazy: true }, { tools: [] }).servers).toHaveLength(1);
  });

  test('a listen for list changes is acknowledged asleep, and hears only of a real change', () => {
    const memory = memoryStore();
    const [discover, list] = ['server/discover', 'tools/list'].map((method) => ({
      id: method,
      method,
      params: { _meta: META },
    }));
    const first = world({ memory, lazy: true });
    // Claude Code tries `initialize` when a slow server has not answered its discovery.
    first.client.send(discover);
    first.client.send(initialize());
    first.server.send({ id: discover.id, result: DISCOVERY });
    first.server.send({ id: 0, error: { code: -32022, message: 'Unsupported protocol version' } });
    first.exchange(list, TOOLS);
    const w = world({ memory, lazy: true });
    const notifications = { toolsListChanged: true };
    const acknowledged = {
      method: 'notifications/subscriptions/acknowledged',
      params: { notifications, _meta: { 'io.modelcontextprotocol/subscriptionId': 7 } },
    };
    w.client.send(discover);
    w.client.send({
      id: 7,
      method: 'subscriptions/listen',
      params: { notifications: { ...notifications, promptsListChanged: true }, _meta: META },
    });
    w.client.send(list);
    w.pass(60_000);
    expect([w.servers, w.client.take()]).toMatchObject([[], [{ result: DISCOVERY }, acknowledged, { result: TOOLS }]]);
    w.call(8, { _meta: META });
    expect(serve(w, { tools: [] })).toContain('subscriptions/listen');
    w.server.send(acknowledged);
    expect(w.client.take()).toMatchObject([
      { method: 'notifications/tools/list_changed', params: { _meta: acknowledged.params._meta } },
    ]);
  });
});

describe('--idle-timeout', () => {
  test('checks do not keep a server awake, and a call that comes as it stops goes to the next', () => {
    const w = world({ idleTimeout: 60_000 }).legacy();
    w.exchange({ id: 9, method: 'tools/list' }, TOOLS);
    w.pass(59_000, w.answerOwn);
    expect(w.server.stopped).toBeUndefined();
    w.pass(1000);
    expect([w.server.stopped, w.session.status.asleep]).toEqual(['graceful', true]);
    w.call(1);
    w.server.die({ code: 0 });
    expect(serve(w)).toEqual(['initialize', 'notifications/initialized', 'tools/call', 'tools/list']);
    expect([w.kinds(), w.client.take(), w.session.status.restarts]).toEqual([['asleep', 'woke'], [], 0]);
  });

  test.each([
    ['a call', (w) => w.call(1)],
    ['a subscription', (w) => w.exchange({ id: 1, method: 'resources/subscribe', params: { uri: 'a:b' } })],
    ['a listen', (w) => w.client.send({ id: 1, method: 'subscriptions/listen' })],
    ['a task', (w) => w.exchange({ id: 1, method: 'tools/call', params: { task: {} } })],
  ])('a server with %s is spared', (_, open) => {
    const w = world({ idleTimeout: 5000 }).legacy();
    open(w);
    w.pass(60_000, w.answerOwn);
    expect(w.server.stopped).toBeUndefined();
  });
});
