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

/** `hub` lists search, fetch and store, and this is taken for its source. */
function hubWithSource(file, source) {
  const box = hub();
  box.write(file, source);
  box.write('.mcptether.json', { servers: { hub: { source: [file] } } });
  return box;
}

const decorated = (...names) => names.map((name) => `@mcp.tool()\ndef ${name}(): pass\n`).join('');
const LISTED = decorated('search', 'fetch', 'store');
const REMOVES = 'for name in unwanted():\n    mcp.remove_tool(name)\n';

test.each([
  ['removes one', 'hub.py', LISTED + decorated('purge') + REMOVES, ['purge']],
  [
    'registers those on its own list',
    'hub.js',
    "const toolAllowlist = load();\nfor (const name of ['search', 'fetch', 'store', 'purge'])\n  if (toolAllowlist.has(name)) server.registerTool(name, {}, run);\n",
    ['purge'],
  ],
  [
    'has one behind a feature flag',
    'hub.py',
    `${LISTED}if ADMIN:\n    mcp.add_tool(run, name="purge")\n${REMOVES}`,
    [],
  ],
  [
    'has the SDK bundled',
    'hub.js',
    "class McpServer { drop(name) { delete this._registeredTools[name]; } }\nserver.tool('search');\nserver.tool('purge');\n",
    [],
  ],
])('with no whitelist, check names what is stripped by a server that %s', async (_, file, source, stripped) => {
  const found = await check(hubWithSource(file, source));
  expect([found.code, found.finding('tool-not-whitelisted')?.tools ?? []]).toEqual([stripped.length, stripped]);
});

test('with no whitelist, a server that removes tools of unknown names fails only --production', async () => {
  const box = hubWithSource('hub.py', `${LISTED}mcp.add_tool(run, name=computed())\n${REMOVES}`);
  expect((await check(box)).troubles).toEqual([]);
  expect((await check(box, ['--production'])).finding('not-audited').message).toMatch(
    /removes some of its own tools, and hub.py:7 registers a tool whose name is computed/,
  );
});
