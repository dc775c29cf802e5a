import { describe, expect, test } from 'vitest';
import { lineOf, world } from './support/world.js';

const BIG = '9007199254740993';

describe('with no fault', () => {
  test('nothing is sent before the first request, or before the handshake is over', () => {
    const { pass, server, client } = world();
    pass(600_000);
    expect(server.lines).toEqual([]);
    client.send({ id: 0, method: 'initialize' });
    server.send({ id: 0, result: {} });
    pass(600_000);
    expect(server.take().map(({ method }) => method)).toEqual(['initialize']);
  });

  test.each(['legacy', 'stateless'])('lines pass byte for byte in the %s era', (era) => {
    const { client, server } = world()[era]();
    const up = [
      `{ "id" : ${BIG}, "method":"tools/call", "x":1.50, "jsonrpc":"2.0" }\r\n`,
      '{"jsonrpc":"2.0","id":9007199254740992,"method":"odd/\\u0041"}\n',
      '{"jsonrpc":"2.0","id":"1","method":"ping"}\n',
      '{"jsonrpc":"2.0","id":1.0,"method":"ping"}\n',
      '{"jsonrpc":"2.0","method":"notifications/odd","params":{"é":"☃"}}\n',
    ];
    const down = [
      '{"jsonrpc":"2.0","id":1,"result":{},"error":null}\n',
      '{"result":{"n":1e400},"jsonrpc":"2.0","id":9007199254740992,"extra":[]}\n',
      `{"jsonrpc":"2.0","id":${BIG},"method":"roots/list"}\n`,
      `{"jsonrpc":"2.0","id":${BIG},"result":null}\r\n`,
      '{"jsonrpc":"2.0","id":"\\u0031","error":{"code":1}}\n',
    ];
    up.forEach(client.send);
    down.forEach(server.send);
    expect(server.takeLines()).toEqual(up);
    expect(client.takeLines()).toEqual(down);
  });

  test('a reply whose id a JavaScript server has rounded still passes', () => {
    const { client, server } = world().legacy();
    client.send(`{"jsonrpc":"2.0","id":${BIG},"method":"tools/call"}\n`);
    server.send({ id: Number(BIG), result: {} });
    expect(client.take()).toHaveLength(1);
  });

  test('a reply that puts a numeric id in quotes passes as it is, and counts as the answer', () => {
    const w = world().legacy();
    w.call(1);
    w.server.send({ id: '1', result: {} });
    w.server.die();
    w.answerOwn();
    expect(w.client.take().filter(({ id }) => id)).toEqual([{ jsonrpc: '2.0', id: '1', result: {} }]);
  });

  test('a client that reuses an open id gets both answers', () => {
    const { call, client, server } = world().legacy();
    call(1);
    call(1);
    for (const result of ['a', 'b', 'c']) server.send({ id: 1, result });
    expect(client.take().map(({ result }) => result)).toEqual(['a', 'b']);
  });

  test('an invalid line reaches the server, and its error reaches the client', () => {
    const { client, server } = world().legacy();
    client.send('{oops\n');
    server.send({ id: null, error: { code: -32700 } });
    expect(server.takeLines()).toEqual(['{oops\n']);
    expect(client.take()).toMatchObject([{ error: { code: -32700 } }]);
  });

  test('a batch passes whole, and each member is tracked', () => {
    const w = world().legacy();
    const batch =
      '[ {"jsonrpc":"2.0","id":1,"method":"tools/call"} , {"jsonrpc":"2.0","id":2,"method":"tools/call"} ]\n';
    w.client.send(batch);
    expect(w.server.takeLines()).toEqual([batch]);
    w.server.send('[{"jsonrpc":"2.0","id":1,"result":"é"},{"jsonrpc":"2.0","id":7,"result":0}]\n');
    expect(w.client.takeLines()).toEqual(['[{"jsonrpc":"2.0","id":1,"result":"é"}]\n']);
    w.server.die();
    w.answerOwn();
    expect(w.client.take().filter(({ id }) => id)).toMatchObject([{ id: 2, error: { code: -32603 } }]);
  });
});

describe('output that is not forwarded', () => {
  const reply = lineOf({ id: 1, result: { text: 'a } " { b' } });

  test.each([
    ['a whole line', `Listening\n${reply}`, 'Listening'],
    ['text in front', `Loading... ${reply}`, 'Loading...'],
    ['text with an open quote and brace', `got "{ ${reply}`, 'got "{'],
    ['a JSON log line in front', `{"level":30,"id":1,"error":"x"}${reply}`, '{…'],
    ['text behind', `${reply.trimEnd()}done\n`, 'done'],
    ['a quotation of the request', `got ${lineOf({ id: 1, method: 'tools/call' })}${reply}`, 'got {…'],
    ['colour and a secret', `\x1b[31mkey hunter2-secret\x1b[0m\n${reply}`, 'key •••'],
  ])('%s goes to the log, and the reply arrives', (_, output, logged) => {
    const w = world().legacy();
    w.call(1);
    w.server.send(output);
    w.pass(100);
    expect(w.client.takeLines()).toEqual([reply]);
    expect(w.events).toMatchObject([{ kind: 'stdout-noise', message: `printed on stdout: ${logged}` }]);
    expect(w.diverted).toHaveLength(1);
  });

  test('blank lines and a byte-order mark are no noise', () => {
    const w = world().legacy();
    w.call(1);
    w.server.send(`\r\n\n\ufeff${reply}`);
    expect([w.client.takeLines(), w.events]).toEqual([[reply], []]);
  });

  test("a tool's arguments and result are blanked out of what the server prints", () => {
    const w = world().legacy();
    w.call(1, { arguments: { to: 'ada@example.org', card: 41111111 } });
    w.server.send('mailing ada@example.org about 41111111: balance is low\n');
    w.server.send({ id: 1, result: { content: [{ text: 'balance is low' }] } });
    w.pass(100);
    expect(w.events[0].message).toBe('printed on stdout: mailing ••• about •••: •••');
  });

  test.each([
    ['is not JSON', '{"jsonrpc":"2.0","id":1,"result":{"private":NaN}}\n'],
    ['has a log line in its middle', '{"result":{"text":"private log line\nprivate"},"jsonrpc":"2.0","id":1}\n'],
  ])('a reply that %s becomes an error, and is not quoted', (_, output) => {
    const w = world().legacy();
    w.call(1);
    w.server.send(output);
    w.pass(100);
    expect(w.client.take()).toMatchObject([{ id: 1, error: { message: expect.stringContaining('not valid JSON') } }]);
    expect(JSON.stringify([w.events, w.diverted])).not.toContain('private');
  });

  test('a duplicate reply, a reply to a notification and late progress are dropped and counted', () => {
    const w = world().legacy();
    const progress = { method: 'notifications/progress', params: { progressToken: 't', progress: 1 } };
    w.call(1, { _meta: { progressToken: 't' } });
    [progress, { id: 1, result: {} }, { id: 1, result: {} }, progress, { id: null, error: {} }].forEach(w.server.send);
    expect(w.client.take()).toMatchObject([progress, { id: 1 }]);
    expect(w.session.status.dropped).toBe(3);
    expect(w.kinds()).toEqual(['dropped', 'dropped', 'dropped']);
  });

  test("a task's progress outlives its request", () => {
    const w = world().legacy();
    w.exchange({ id: 1, method: 'tools/call', params: { task: {}, _meta: { progressToken: 5 } } });
    w.server.send({ method: 'notifications/progress', params: { progressToken: 5, progress: 1 } });
    expect(w.client.take()).toHaveLength(1);
  });

  test('the reply to a cancelled request is dropped without an alarm', () => {
    const w = world().legacy();
    w.call(1);
    w.cancel(1);
    expect(w.server.take().at(-1).method).toBe('notifications/cancelled');
    w.server.send({ id: 1, error: { code: 0 } });
    expect([w.client.take(), w.events]).toEqual([[], []]);
  });

  test('a flood becomes a few events and a count', () => {
    const w = world().legacy();
    w.server.send('noise\n'.repeat(1000));
    w.pass(10_000);
    expect(w.events.map(({ message }) => message).slice(4)).toEqual([
      'printed on stdout: noise',
      'printed 995 more lines on stdout',
    ]);
    expect(w.session.status.noise).toBe(1000);
  });
});

describe('the size limit', () => {
  const bulk = 'x'.repeat(20_000);
  const overLimit = (id) => ({ id, error: { message: expect.stringMatching(/19.6 KiB is over the limit of 8 KiB/) } });

  test.each([
    ['before', `{"jsonrpc":"2.0","id":"é","result":{"id":5,"text":"${bulk}"}}\n`],
    ['after', `{"result":{"text":"${bulk}","id":5},"jsonrpc":"2.0","id":"é"}\n`],
  ])('a large reply with its id %s the result becomes an error, and the session goes on', (_, line) => {
    const w = world({ maxMessage: 8192 }).legacy();
    w.call('é');
    w.call(5);
    w.server.send(line);
    w.server.send({ id: 5, result: 'fine' });
    expect(w.client.take()).toMatchObject([overLimit('é'), { id: 5, result: 'fine' }]);
    expect(w.kinds()).toEqual(['oversize']);
  });

  test('whoever asked hears of it, in either direction', () => {
    const w = world({ maxMessage: 8192 }).legacy();
    w.call(1, { arguments: { bulk } });
    expect(w.client.take()).toMatchObject([overLimit(1)]);
    w.server.send({ id: 2, method: 'sampling/createMessage', params: { bulk } });
    w.server.send({ id: 3, method: 'roots/list' });
    w.client.send({ id: 3, result: { bulk } });
    expect(w.server.take()).toMatchObject([overLimit(2), overLimit(3)]);
  });

  test.each([
    ['claude-code', {}, 'error'],
    ['claude-code', { maxMessage: 2 ** 25 }, 'result'],
    ['another', {}, 'result'],
  ])('a reply of 17 MiB to %s with %o ends in an %s', (name, limits, key) => {
    const w = world(limits).legacy(name);
    w.call(1);
    w.server.send({ id: 1, result: 'x'.repeat(17 * 2 ** 20) });
    expect(Object.keys(w.client.take()[0])).toContain(key);
  });
});
