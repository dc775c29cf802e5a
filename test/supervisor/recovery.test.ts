import { describe, expect, test } from 'vitest';
import { HELLO, isOwn, META, world } from './support/world.js';

const NO_MODULE = { code: 1, stderr: "ModuleNotFoundError: No module named 'hub'\n" };
const TAG = 'io.modelcontextprotocol/subscriptionId';
const methods = (messages) => messages.map(({ method }) => method);
const answers = (w) => w.client.take().filter(({ method }) => !method);
const saying = (pattern) => ({ code: -32603, message: expect.stringMatching(pattern) });

/** Every start fails, for this long. */
function failStarts(w, ms) {
  const fail = () => {
    while (!w.server.dead) w.server.die(NO_MODULE);
  };
  fail();
  w.pass(ms, fail);
}

describe('a legacy session', () => {
  test('is replayed in order before anything that waited, and the client is told what may have changed', () => {
    const w = world().legacy();
    w.exchange({ id: 1, method: 'logging/setLevel', params: { level: 'info' } });
    w.exchange({ id: 2, method: 'logging/setLevel', params: { level: 'debug' } });
    for (const uri of ['a', 'b']) w.exchange({ id: uri, method: 'resources/subscribe', params: { uri } });
    w.exchange({ id: 3, method: 'resources/unsubscribe', params: { uri: 'a' } });
    w.server.die();
    w.call(4);
    expect(w.session.state).toBe('restarting');
    expect(w.answerOwn()).toMatchObject([
      { method: 'initialize', params: JSON.parse(w.servers[0].lines[0]).params },
      { method: 'notifications/initialized' },
      { method: 'logging/setLevel', params: { level: 'debug' } },
      { method: 'resources/subscribe', params: { uri: 'b' } },
      { id: 4 },
    ]);
    expect(w.client.take()).toMatchObject([
      { method: 'notifications/tools/list_changed' },
      { method: 'notifications/resources/list_changed' },
      { method: 'notifications/resources/updated', params: { uri: 'b' } },
    ]);
    expect(w.session.status).toMatchObject({ state: 'up', restarts: 1, restartsByCause: { killed: 1 } });
  });

  test("a dead server's requests are cancelled, and their late answers never meet its successor's", () => {
    const w = world().legacy();
    w.server.send({ id: 0, method: 'elicitation/create' });
    w.server.die();
    w.answerOwn();
    expect(w.client.take()[1]).toMatchObject({ method: 'notifications/cancelled', params: { requestId: 0 } });
    w.server.send({ id: 0, method: 'elicitation/create' });
    w.server.send({ id: 1, method: 'sampling/createMessage' });
    w.server.send({ method: 'notifications/cancelled', params: { requestId: 1 } });
    const [first, second, cancellation] = w.client.take();
    expect(cancellation.params.requestId).toBe(second.id);
    w.client.send({ id: 0, result: 'for the dead' });
    w.client.send({ id: first.id, result: 'for the living' });
    expect(w.server.take()).toEqual([{ jsonrpc: '2.0', id: 0, result: 'for the living' }]);
  });

  test('calls wait until a server that wants roots has them', () => {
    const w = world().legacy();
    w.server.send({ id: 0, method: 'roots/list' });
    w.client.send({ id: 0, result: { roots: [] } });
    w.server.die();
    w.client.take();
    w.call(1);
    w.server.send({ id: w.server.take()[0].id, result: HELLO });
    w.server.send({ id: 0, method: 'roots/list' });
    w.pass(500, w.answerOwn);
    expect(methods(w.answerOwn())).not.toContain('tools/call');
    w.client.send({ id: w.client.take()[0].id, result: { roots: [] } });
    w.answerOwn();
    w.pass(50);
    expect(methods(w.server.take())).toEqual(['tools/call']);
  });

  test('a successor that refuses the handshake, or never makes it, is a failed start', () => {
    const w = world().legacy();
    w.server.die();
    w.server.send({ id: w.server.take()[0].id, error: { message: 'Unsupported version' } });
    w.server.die({ code: 0 });
    w.pass(60_250);
    expect(w.server.stopped).toBe('immediate');
    w.server.die();
    expect(w.events.slice(1).map(({ message }) => message)).toEqual([
      'could not start: refused the handshake: Unsupported version',
      'could not start: no handshake within 60 s',
    ]);
  });
});

describe('a stateless session', () => {
  const listen = { id: 'L', method: 'subscriptions/listen', params: { _meta: META } };
  const acknowledgement = {
    method: 'notifications/subscriptions/acknowledged',
    params: { _meta: { [TAG]: 'L' }, notifications: { toolsListChanged: true, resourceSubscriptions: ['a'] } },
  };
  function listening() {
    const w = world().stateless();
    w.client.send(listen);
    w.server.send(acknowledgement);
    expect(w.client.take()).toMatchObject([acknowledgement]);
    return w;
  }

  test('its listens are sent again after any outage, and the second acknowledgement becomes change notifications', () => {
    const w = listening();
    failStarts(w, 600_000);
    w.pass(30_000);
    expect(w.answerOwn()).toMatchObject([{ method: 'server/discover', params: { _meta: META } }, listen]);
    w.server.send(acknowledgement);
    expect(w.client.take()).toMatchObject([
      { method: 'notifications/tools/list_changed', params: { _meta: { [TAG]: 'L' } } },
      { method: 'notifications/resources/updated', params: { uri: 'a', _meta: { [TAG]: 'L' } } },
    ]);
  });

  test('a server that we stop does not take the listen with it', () => {
    const w = listening();
    w.session.restart(() => {});
    w.server.send({ id: 'L', result: {} });
    w.server.die({ code: 0 });
    expect(methods(w.answerOwn())).toContain('subscriptions/listen');
    expect(w.client.take()).toEqual([]);
  });

  test('a listen that is cancelled as it is sent again is not acknowledged again', () => {
    const w = listening();
    w.server.die();
    w.answerOwn();
    w.cancel('L');
    w.server.send(acknowledgement);
    expect(w.client.take()).toEqual([]);
  });

  test('a listen that either side has ended stays ended', () => {
    for (const side of ['client', 'server']) {
      const w = listening();
      w[side].send({ method: 'notifications/cancelled', params: { requestId: 'L' } });
      w.server.die();
      expect(methods(w.answerOwn())).toEqual(['server/discover']);
    }
  });
});

describe('requests in flight at a crash', () => {
  test('a read is retried, with progress that only rises; a call is not, and its error says what happened', () => {
    const w = world().legacy();
    const progress = (progress) =>
      w.server.send({ method: 'notifications/progress', params: { progressToken: 9, progress } });
    w.client.send({ id: 1, method: 'resources/read', params: { _meta: { progressToken: 9 } } });
    w.client.send('{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call"}\n');
    progress(2);
    w.server.send('{"jsonrpc":"2.0","id":1,"result":{"cut off');
    w.server.die({ signal: 'SIGABRT', stderr: 'FATAL ERROR: JavaScript heap out of memory\n' });
    expect(answers(w)).toEqual([]);
    expect(w.answerOwn().filter((message) => message.id && !isOwn(message))).toMatchObject([{ id: 1 }]);
    expect(w.client.takeLines().at(-1)).toMatch(/"id":9007199254740993,.*out of memory \(SIGABRT\).*unknown.*is back/);
    [1, 2, 3].forEach(progress);
    expect(w.client.take()).toMatchObject([{ params: { progress: 3 } }]);
    expect(w.session.status).toMatchObject({ dropped: 0, calls: { total: 1, failed: 1, inFlight: 0 } });
  });

  test('a lost call is not told that the server is back when it is not', () => {
    const w = world().legacy();
    w.call(1);
    w.server.die();
    w.server.die(NO_MODULE);
    expect(answers(w)).toMatchObject([{ error: saying(/SIGKILL.*unknown.*then could not start.*No module named/) }]);
  });

  test('a call that meets a broken pipe has not run, and goes to the next server', () => {
    const w = world().legacy();
    w.server.isDeaf = true;
    w.call(1);
    w.call(2);
    w.server.die();
    expect(w.answerOwn().slice(-2)).toMatchObject([{ id: 1 }, { id: 2 }]);
    expect(answers(w)).toEqual([]);
  });

  test('a last reply without its line feed still counts', () => {
    const w = world().legacy();
    w.call(1);
    w.server.send('{"jsonrpc":"2.0","id":1,"result":"done"}');
    w.server.die();
    expect(answers(w)).toMatchObject([{ result: 'done' }]);
  });

  test('a read that kills every server is given up', () => {
    const w = world().legacy();
    w.client.send({ id: 1, method: 'resources/read' });
    for (let crash = 0; crash < 3; crash++) {
      w.server.die();
      w.pass(600);
      w.answerOwn();
    }
    expect(answers(w)).toMatchObject([{ id: 1, error: saying(/ended 3 times/) }]);
  });

  test('a cancelled request is neither retried nor answered, wherever it was', () => {
    const w = world().legacy();
    w.call(1);
    w.client.send({ id: 2, method: 'tools/list' });
    w.server.die();
    w.call(3);
    [1, 2, 3].forEach(w.cancel);
    expect(methods(w.answerOwn())).toEqual(['initialize', 'notifications/initialized']);
    expect(answers(w)).toEqual([]);
  });
});

describe('a server that is down', () => {
  test('is restarted at once, then ever more slowly up to the limit, and never given up', () => {
    const w = world().legacy();
    failStarts(w, 3_600_000);
    const pauses = w.servers.slice(1).map(({ startedAt }, at) => startedAt - w.servers[at].startedAt);
    expect(pauses.slice(0, 10)).toEqual([0, 250, 500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]);
    expect(pauses.length).toBeGreaterThan(120);
  });

  test('the pause has jitter and a settable limit, and a successful call resets it', () => {
    const w = world({ random: () => 0.8, maxBackoff: 400 }).legacy();
    failStarts(w, 600);
    expect(w.servers.map(({ startedAt }) => startedAt)).toEqual([0, 0, 200, 520]);
    w.pass(400, w.answerOwn);
    w.exchange({ id: 1, method: 'tools/call' });
    w.server.die();
    expect(w.server).toMatchObject({ startedAt: w.now });
    expect(w.server.dead).toBeUndefined();
  });

  test('its tools stay listed, page by page, and a call tries a start at once and fails with its cause', () => {
    const w = world().legacy();
    w.exchange({ id: 1, method: 'tools/list' }, { tools: ['a'], nextCursor: '' });
    w.exchange({ id: 2, method: 'tools/list', params: { cursor: '' } }, { tools: ['b'] });
    failStarts(w, 5000);
    w.client.send({ id: 3, method: 'tools/list' });
    w.client.send({ id: 4, method: 'tools/list', params: { cursor: '' } });
    w.client.send({ id: 5, method: 'ping' });
    w.call(6);
    w.server.die({ code: 1, stderr: "ModuleNotFoundError: No module named 'hub'" });
    expect(answers(w)).toMatchObject([
      { id: 3, result: { tools: ['a'] } },
      { id: 4, result: { tools: ['b'] } },
      { id: 5, result: {} },
      { id: 6, error: saying(/could not start.*No module named 'hub'.*not run.*will restart it in/) },
    ]);
  });

  test('a request waits for a slow restart only so long', () => {
    const w = world().legacy();
    w.server.die();
    w.call(1);
    w.pass(29_999);
    expect(answers(w)).toEqual([]);
    w.pass(1);
    expect(answers(w)).toMatchObject([{ id: 1, error: saying(/is down \(killed by SIGKILL\).*not run/) }]);
  });

  test('too many waiting requests stop the client from being read, until they expire', () => {
    const w = world().legacy();
    w.server.die();
    for (let id = 1; !w.session.isFull; id++) w.call(id);
    w.pass(30_000);
    expect([answers(w).length, w.session.isFull]).toEqual([4096, false]);
  });

  test('one that never starts answers the handshake with the real cause', () => {
    const w = world();
    w.client.send({ id: 0, method: 'initialize' });
    failStarts(w, 1000);
    expect(answers(w)).toMatchObject([{ id: 0, error: saying(/could not start.*No module named 'hub'/) }]);
    expect(w.kinds()).not.toContain('exited');
  });

  test.each([
    ['without a word', []],
    ['after an error', [{ id: 'probe', error: { code: -32601 } }]],
  ])('one that exits on server/discover %s has not crashed', (_, lastWords) => {
    const w = world();
    w.client.send({ id: 'probe', method: 'server/discover', params: { _meta: META } });
    lastWords.forEach(w.server.send);
    w.server.die({ code: 1, stderr: 'Error: ExpectedInitializeRequest' });
    expect(answers(w)).toMatchObject([{ id: 'probe', error: { code: -32601 } }]);
    expect(w.server.lines).toEqual([]);
    w.legacy();
    expect(w.session.status).toMatchObject({ state: 'up', restarts: 0 });
    expect(w.events).toEqual([]);
  });
});

describe('when the client leaves', () => {
  test('the last replies still pass, the rest get errors, and nothing is restarted', () => {
    const w = world().legacy();
    w.call(1);
    w.call(2);
    w.session.clientLeft();
    expect(w.server.stopped).toBe('shutdown');
    w.server.send({ id: 1, result: {} });
    w.server.die({ code: 0 });
    w.pass(600_000);
    expect(answers(w)).toMatchObject([{ result: {} }, { id: 2, error: saying(/unknown/) }]);
    expect([w.finished, w.servers.length, w.events]).toEqual([true, 1, []]);
  });

  test('our own SIGTERM is not blamed on something outside', () => {
    const w = world().legacy();
    w.call(1);
    w.session.clientLeft();
    w.server.die({ signal: 'SIGTERM' });
    expect(answers(w)).toMatchObject([{ error: saying(/\(stopped when the client closed the connection\)/) }]);
  });
});
