import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { CLI, scratch } from '../support/scratch.js';
import { check, direct, register } from '../support/set-up.js';

function hub() {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  return box;
}

test("several lists are a union, and a client's built-in rules are passed over", async () => {
  const box = hub();
  box.write('a.txt', 'search\n');
  box.write('b.json', { permissions: { allow: ['Bash(git add:*)', 'Read', 'mcp__hub__fetch'] } });
  const found = await check(box, ['--whitelist', 'a.txt', '--whitelist', 'b.json#permissions.allow']);
  expect([found.troubles, found.finding('tool-not-whitelisted').tools]).toEqual([
    ['error tool-not-whitelisted hub'],
    ['store'],
  ]);
});

test.each([
  ['echo search | "$@" --whitelist - --whitelist <(echo fetch)', 1, '1 of 3 tools'],
  [`echo '{"cto": ["search"], "ops": ["fetch", "store"]}' | "$@" --whitelist '-#*'`, 0, '✔ whitelist'],
  ['"$@" --whitelist <(false)', 2, 'is empty'],
])('%s', async (line, code, said) => {
  const child = hub().start('bash', ['-c', `${line} 2>&1`, 'bash', process.execPath, CLI, 'check']);
  const [output, [exit]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  expect([exit, output]).toEqual([code, expect.stringContaining(said)]);
});

test('an auditEnv that changes nothing is no proof, and the advice clears the finding', async () => {
  const box = hub();
  const settings = { whitelist: ['search', 'fetch', 'store'], auditEnv: { IGNORED: '1' } };
  box.write('.mcptether.json', { servers: { hub: settings } });
  const found = await check(box);
  expect([found.troubles, found.finding('not-audited').fix]).toEqual([
    ['error not-audited hub'],
    expect.stringContaining('"filters": false'),
  ]);
  box.write('.mcptether.json', { servers: { hub: { ...settings, filters: false } } });
  expect((await check(box)).troubles).toEqual([]);
});
