// Output of any size or depth leaves the session working. How fast is measured in test/bench/wrap.mjs.
import { describe, expect, test } from 'vitest';
import { parseShallow } from '../../src/protocol/shallow-json.js';
import { scratch } from '../support/scratch.js';
import { connectWrapped, journalText } from './support/client.js';
import { world } from './support/world.js';

const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

test.each([
  ['100,000 lines', '[INFO] one of many lines\n', 100_000],
  ['one huge line', `${'word '.repeat(400_000)}\n`, 1],
  ['deeply nested JSON', `${nested(500_000)}\n`, 1],
])('%s on stdout and on stderr arrive on stderr, and so does the reply behind them', async (_, text, times) => {
  const box = scratch();
  const client = await connectWrapped(box);
  expect(await client.call('print', { stdout: text, times })).toBe('printed');
  await expect.poll(() => client.stderr.length).toBe(text.length * times);
  expect(await client.call('print', { stderr: text, times })).toBe('printed');
  await expect.poll(() => client.stderr === text.repeat(2 * times)).toBe(true);
  expect(journalText(box).length).toBeLessThan(3000);
});

describe('deep nesting', () => {
  const deep = nested(20_000);

  test('is read as null, and brackets in strings do not count', () => {
    const text = `"${'['.repeat(1000)}`;
    const { a, b } = parseShallow(`{"a":${deep},"b":${JSON.stringify(text)}}`);
    expect([JSON.stringify(a), b]).toEqual([`${'['.repeat(499)}null${']'.repeat(499)}`, text]);
    expect(parseShallow(`{"a":${'['.repeat(20_000)}}`)).toBeUndefined();
  });

  test('begins at 501 levels, and many brackets side by side are not deep', () => {
    const wide = JSON.stringify(Array.from({ length: 1000 }, () => ({})));
    const read = [nested(500), nested(501), wide].map((text) => JSON.stringify(parseShallow(text)));
    expect(read).toEqual([nested(500), `${'['.repeat(500)}null${']'.repeat(500)}`, wide]);
  });

  test.each([
    ['the parameters and the result', `"id":1,"method":"tools/call","params":${deep}`, `"id":1,"result":${deep}`],
    ['the id', `"id":${deep},"method":"tools/call"`, `"id":${deep},"result":{}`],
  ])('in %s passes unchanged both ways', (_, ...members) => {
    const [request, reply] = members.map((text) => `{"jsonrpc":"2.0",${text}}\n`);
    const w = world().legacy();
    w.session.clientData(Buffer.from(request));
    expect(w.server.takeLines()).toEqual([request]);
    w.server.listener.data(Buffer.from(reply));
    expect(w.client.takeLines()).toEqual([reply]);
  });

  test.each([20_000, 200_000])("of %i levels in a tool's schema can still be sent to a monitor", (depth) => {
    const w = world().legacy();
    let sent;
    w.session.listTools(1000, (listing) => (sent = JSON.stringify(listing)));
    const { id } = JSON.parse(w.server.takeLines()[0]);
    const result = `{"tools":[{"name":"deep","inputSchema":${nested(depth)}}]}`;
    w.server.listener.data(Buffer.from(`{"jsonrpc":"2.0","id":"${id}","result":${result}}\n`));
    expect(JSON.parse(sent)).toMatchObject({ kind: 'listed', tools: [{ name: 'deep' }] });
  });
});
