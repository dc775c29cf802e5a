import { describe, expect, test } from 'vitest';
import { MemoryLimit } from '../../src/supervisor/memory-limit.js';
import { world } from './support/world.js';

const methods = (messages) => messages.map(({ method }) => method);

describe('liveness checks', () => {
  test.each([
    ['legacy', 'ping'],
    ['stateless', 'server/discover'],
  ])('a %s server is asked %s, unseen by the client, and restarted when it stops answering', (era, method) => {
    const w = world()[era]();
    const seen = [];
    w.pass(600_000, () => seen.push(...w.answerOwn()));
    expect([...new Set(methods(seen))]).toEqual([method]);
    w.pass(29_000);
    expect([w.server.stopped, w.client.take()]).toEqual([undefined, []]);
    w.pass(11_000);
    expect(w.server.stopped).toBe('immediate');
    w.server.die();
    expect(w.events).toMatchObject([{ kind: 'stopped', cause: 'hung' }]);
  });

  test('a server that never answered one is not judged by them', () => {
    const w = world().legacy();
    w.pass(3_600_000);
    w.call(1);
    expect([w.server.stopped, methods(w.server.take())]).toEqual([undefined, ['ping', 'tools/call']]);
  });

  test('a server that dies of them stops being sent them', () => {
    const w = world().legacy();
    w.pass(600_000, () => (methods(w.server.lines.map(JSON.parse)).includes('ping') ? w.server.die() : w.answerOwn()));
    expect(w.servers.length).toBeLessThanOrEqual(3);
  });

  test('a long suspend with a check unanswered is not a hang', () => {
    const w = world().legacy().checked();
    w.pass(10_000);
    w.now += 8 * 3_600_000;
    w.pass(0);
    w.pass(600_000, w.answerOwn);
    expect(w.server.stopped).toBeUndefined();
  });

  test('nor is the silence of a server that we are not reading', () => {
    const w = world().legacy().checked();
    w.paused = true;
    w.pass(600_000);
    expect(w.server.stopped).toBeUndefined();
  });

  test('a timeout of 0 sends none', () => {
    const w = world({ hangTimeout: 0 }).legacy();
    w.pass(600_000);
    expect(w.server.take()).toEqual([]);
  });
});

describe('a quiet server with a call', () => {
  function busy(limits) {
    const w = world(limits).legacy().checked();
    w.call(1);
    w.pass(100_000);
    expect([w.server.stopped, w.session.state, w.kinds()]).toEqual([undefined, 'unresponsive', ['unresponsive']]);
    return w;
  }

  test('is reported and left to finish', () => {
    const w = busy();
    w.server.send({ id: 1, result: {} });
    expect([w.client.take().length, w.session.state]).toEqual([1, 'up']);
  });

  test('is restarted once that call is cancelled, whatever calls came later', () => {
    const w = busy();
    w.call(2);
    w.cancel(1);
    expect(w.server.stopped).toBe('immediate');
  });

  test('is restarted when the call times out', () => {
    const w = busy({ callTimeout: 120_000 });
    w.pass(20_000);
    expect(w.client.take()).toMatchObject([{ id: 1, error: { message: expect.stringMatching(/120 s.*unknown/) } }]);
    expect(w.server.stopped).toBe('immediate');
  });

  test('a call that times out on a server that still answers is cancelled, and the server kept', () => {
    const w = world({ callTimeout: 5000 }).legacy().checked();
    w.call(1);
    w.pass(5000);
    expect(w.server.take().at(-1)).toMatchObject({ method: 'notifications/cancelled', params: { requestId: 1 } });
    w.server.send({ id: 1, result: {} });
    expect([w.client.take().length, w.server.stopped]).toEqual([1, undefined]);
  });

  test('a call that comes after it went quiet does not protect it, and goes to its successor', () => {
    const w = world().legacy().checked();
    w.pass(2000);
    w.call(1);
    w.pass(30_000);
    expect([w.server.stopped, methods(w.server.take())]).toEqual(['immediate', ['ping']]);
    w.server.die();
    expect(w.answerOwn().at(-1)).toMatchObject({ id: 1 });
  });
});

describe('a restart on request', () => {
  function asked(w) {
    const results = [];
    w.session.restart((result) => results.push(result));
    return results;
  }

  test('lets a call finish, and holds new ones for the new server', () => {
    const w = world().legacy();
    w.call(1);
    const results = asked(w);
    const shared = asked(w);
    w.call(2);
    w.pass(2000);
    expect(w.server.stopped).toBeUndefined();
    w.server.send({ id: 1, result: {} });
    expect(w.server.stopped).toBe('graceful');
    w.server.die({ code: 0 });
    expect(w.answerOwn().at(-1)).toMatchObject({ id: 2 });
    expect(results).toEqual([{ ok: true, message: 'back in 2 s', lostCalls: 0 }]);
    expect(shared).toEqual(results);
    expect(w.session.status.restartsByCause).toEqual({ requested: 1 });
  });

  test('counts the calls that it cuts off', () => {
    const w = world().legacy();
    w.call(1);
    const results = asked(w);
    w.pass(3000);
    w.server.die();
    w.answerOwn();
    expect(results).toMatchObject([{ ok: true, lostCalls: 1 }]);
    expect(w.client.take().at(-1).error.message).toMatch(/restarted on request.*unknown/);
  });

  test('ends a back-off at once, and reports a start that fails', () => {
    const w = world().legacy();
    w.server.die();
    w.server.die();
    const results = asked(w);
    expect(w.servers).toHaveLength(3);
    w.server.die({ error: 'spawn uvx ENOENT' });
    expect(results).toMatchObject([{ ok: false, message: expect.stringContaining('spawn uvx ENOENT') }]);
  });

  test('works before the client has spoken', () => {
    const w = world();
    const results = asked(w);
    w.server.die({ code: 0 });
    w.pass(500);
    expect([results, w.server.lines]).toMatchObject([[{ ok: true }], []]);
  });

  test('a server over the memory limit keeps its long call, serves others meanwhile, and is restarted when it is idle', () => {
    const w = world({ hangTimeout: 0 }).legacy();
    w.call(1);
    w.session.overMemoryLimit(2 ** 30, 2 ** 29);
    w.call(2);
    w.pass(600_000);
    w.server.send({ id: 2, result: {} });
    expect([w.server.stopped, w.client.take().length]).toEqual([undefined, 1]);
    w.server.send({ id: 1, result: {} });
    expect(w.server.stopped).toBe('graceful');
  });
});

test('a server that is over the memory limit from its start is restarted again only after a call', () => {
  const limit = new MemoryLimit(100);
  limit.serverStarted(0);
  expect(limit.isExceeded(150, 0)).toBe(true);
  limit.serverStarted(0);
  expect([limit.isExceeded(150, 0), limit.isExceeded(150, 1)]).toEqual([false, true]);
  limit.serverStarted(1);
  expect([limit.isExceeded(50, 1), limit.isExceeded(150, 1)]).toEqual([false, true]);
});
