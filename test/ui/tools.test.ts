import { expect, test } from 'vitest';
import { NOW, server, snapshot, tools } from '../support/snapshots.js';
import { drive } from './open.js';

const minutesAgo = (minutes) => new Date(NOW - minutes * 60_000).toISOString();
const NO_CALLS = { calls: 0, failures: 0, medianMs: null, slowestMs: null, largestResultBytes: null, lastUsedAt: null };

const tool = (name, estimatedTokens, fields) => ({
  name,
  loading: 'always',
  definitionBytes: estimatedTokens * 4,
  estimatedTokens,
  estimatedContextTokens: estimatedTokens,
  ...NO_CALLS,
  ...fields,
});

function withUsage(name, rows, sources = ['wrapper']) {
  const hidden = rows.flatMap((row) =>
    row.loading === 'hidden' ? { name: row.name, by: 'a rule', kind: 'filter' } : [],
  );
  return server(name, {
    tools: tools({ offered: rows.map((row) => row.name), hidden }),
    usage: { sources, listed: true, countedSince: minutesAgo(30), tools: rows },
  });
}

const used = (calls, failures, medianMs, slowestMs, largestResultBytes, minutes) => ({
  calls,
  failures,
  medianMs,
  slowestMs,
  largestResultBytes,
  lastUsedAt: minutesAgo(minutes),
});

const costly = () =>
  snapshot({
    servers: [
      withUsage('hub', [
        tool('alpha', 100, used(9, 0, 20, 4000, 300, 5)),
        tool('beta', 300, used(2, 1, 700, 900, 52_000, 2)),
        tool('gamma', 2000),
        tool('secret', 9000, { loading: 'hidden', estimatedContextTokens: 0 }),
      ]),
      withUsage('lazy', [tool('one', 5000, { loading: 'on-demand', estimatedContextTokens: 6 })]),
      withUsage('unseen', [tool('one', 40, { calls: null, failures: null })], []),
    ],
  });

test("the Tools pane gives each server's cost and unused tools, and unknown is not zero", async () => {
  const { press, resize, text } = await drive(costly());
  expect(text()).toMatch(/hub +3\/4 +~2\.4k +1 /);
  await press('3', 'z');
  expect(text()).toMatch(/hub +3\/4 +~2\.4k +1 \(~2\.0k\) +1 hidden/);
  expect(text()).toMatch(/lazy +1\/1 +~6 of ~5\.0k +1 /);
  expect(text()).toMatch(/unseen +1\/1 +~40 +\? /);
  await resize(38, 36);
  expect(text()).toMatch(/lazy +1\/1 +~6\+ +1 unused/);
});

test('the details open on the table of tools, which sorts by every column and in both directions', async () => {
  const { press, text } = await drive(costly());
  const order = () =>
    `${/(?:last )?\w+[▲▼]/.exec(text())[0]} ${text()
      .match(/alpha|beta|gamma/g)
      .join(' ')}`;
  await press('3', 'Enter');
  expect(text()).toMatch(
    /~2\.4k tokens in every request\. 11 calls since 13:32, from its wrapper\. 1 of 3 tools unused/,
  );
  expect(text()).toMatch(/beta +1\.2 kB +~300 +2 +1 +700ms +900ms +52 kB +2m ago/);
  const orders = [];
  for (let column = 0; column < 9; column += 1) {
    orders.push(order());
    await press('>');
  }
  expect(orders).toEqual([
    'tokens▼ gamma beta alpha',
    'calls▼ alpha beta gamma',
    'failed▼ beta alpha gamma',
    'median▼ beta alpha gamma',
    'slowest▼ alpha beta gamma',
    'largest▼ beta alpha gamma',
    'last used▼ beta alpha gamma',
    'tool▲ alpha beta gamma',
    'size▼ gamma beta alpha',
  ]);
  await press('<', '<', '<', 'i');
  expect(order()).toBe('last used▲ alpha beta gamma');
});

test('a narrow table keeps the column that it is sorted by', async () => {
  const { press, text } = await drive(costly(), { columns: 36 });
  await press('3', 'Enter');
  expect(text()).not.toContain('size');
  await press('<');
  expect(text()).toMatch(/size▼[^]*gamma +8\.0 kB/);
});
