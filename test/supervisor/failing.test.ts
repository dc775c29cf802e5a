// Servers that are running and of no use, and the evidence that a monitor gets of them.
import { expect, test } from 'vitest';
import { isOwn, world } from './support/world.js';

const refuseOwn = (w) => () => {
  for (const { id } of w.server.take().filter(isOwn))
    w.server.send({ id, error: { code: -32603, message: 'HTTP 400' } });
};

test('a bridge whose checks turn to errors is restarted, and the call that found it out goes to the next', () => {
  const w = world().legacy().checked();
  w.pass(2000);
  w.call(1);
  refuseOwn(w)();
  w.pass(1000, refuseOwn(w));
  expect(w.session.status.evidence.failures).toMatchObject({ checks: 3, message: 'HTTP 400' });
  w.server.die({ code: 0 });
  expect(w.servers[0].lines.join()).not.toContain('tools/call');
  expect(w.answerOwn().at(-1)).toMatchObject({ id: 1, method: 'tools/call' });
  expect(w.session.status.evidence.failures).toBeUndefined();
});

test('a server that never passed a check is left alone', () => {
  const w = world().legacy();
  w.pass(300_000, refuseOwn(w));
  expect([w.server.stopped, w.session.status.evidence.failures]).toEqual([undefined, undefined]);
});

test('a lost process costs no call in flight, and no restart if the server still answers', () => {
  const w = world().legacy();
  w.call(1);
  w.trouble = 'lost';
  w.session.inspect();
  w.pass(20_000);
  w.answerOwn();
  w.server.send({ id: 1, result: {} });
  w.pass(20_000, w.answerOwn);
  expect(w.server.stopped).toBeUndefined();
});

test("calls fail by an error or the client's timeout, and not by bad arguments, isError or the user's cancel", () => {
  const w = world().legacy();
  const cancel = (requestId, reason) =>
    w.client.send({ method: 'notifications/cancelled', params: { requestId, reason } });
  for (const id of [1, 2, 3, 4, 5]) w.call(id);
  w.server.send({ id: 1, error: { code: -32602, message: 'no such argument' } });
  cancel(2, 'The user interrupted');
  expect(w.session.status.evidence.failures).toBeUndefined();
  w.server.send({ id: 3, error: { code: -32603, message: 'no' } });
  w.pass(8000);
  cancel(4, 'MCP error -32001: Request timed out');
  expect(w.session.status.evidence).toMatchObject({
    callSince: 0,
    failures: { calls: 2, message: expect.stringMatching(/^timed out/) },
  });
  w.server.send({ id: 5, result: { isError: true } });
  expect(w.session.status.evidence).toMatchObject({ workedAt: 8000, failures: undefined, callSince: undefined });
});

test('a call during a back-off starts the server, and waits for a slow start', () => {
  const w = world().legacy();
  while (w.servers.length < 8) w.pass(100, w.server.dead ? undefined : w.server.die({ code: 1 }));
  w.server.die({ code: 1 });
  w.call(1);
  w.pass(6000);
  expect(w.answerOwn().at(-1)).toMatchObject({ id: 1, method: 'tools/call' });
});
