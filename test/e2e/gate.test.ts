import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { check, direct, register, wrapped } from '../support/set-up.js';

const names = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => `tool_${from + at}`);
const launcher = (box, last) =>
  box.write(
    'launcher.py',
    `ESSENTIAL_TOOLS = ${JSON.stringify(names(1, last))}\nALL = ${JSON.stringify(names(1, 113))}\n`,
  );
const WHITELIST = ['--whitelist', 'launcher.py#ESSENTIAL_TOOLS'];

test('113 tools against 96 fails with exactly the 17, and passes once they are added or excluded', async () => {
  const box = scratch();
  box.write('.mcp.json', { mcpServers: { hub: direct('hub', { TOOLS: '113' }) } });
  const gate = () => check(box, ['--trust-project', ...WHITELIST]);
  launcher(box, 96);
  const failed = await gate();
  expect([failed.code, failed.finding('tool-not-whitelisted').tools]).toEqual([1, names(97, 113)]);
  launcher(box, 113);
  expect((await gate()).code).toBe(0);
  launcher(box, 96);
  box.write('.mcptether.json', { servers: { hub: { exclude: ['tool_9?', 'mcp__hub__tool_1??'] } } });
  const excused = await gate();
  expect([excused.code, excused.server('hub').tools.hidden.length]).toEqual([0, 17]);
});

test('the text names every stripped tool, however many', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub', { TOOLS: '113' }) } });
  launcher(box, 1);
  const words = (await box.mcptether(['check', ...WHITELIST])).stdout.split(/[\s,]+/);
  expect(names(2, 113).filter((name) => !words.includes(name))).toEqual([]);
});

test.each([{ auditEnv: { ALL_TOOLS: '1' } }, { registered: 'launcher.py#ALL' }])(
  'a server that strips the 17 itself gives the same names, with %j',
  async (hub) => {
    const box = scratch();
    register(box, { user: { hub: direct('hub', { TOOLS: '113', ONLY: box.write('only', names(1, 96).join('\n')) }) } });
    launcher(box, 96);
    box.write('.mcptether.json', { servers: { hub } });
    const found = await check(box, WHITELIST);
    expect([found.code, found.finding('tool-not-whitelisted').tools, found.server('hub').tools.offered.length]).toEqual(
      [1, names(97, 113), 113],
    );
  },
);

test('a stale entry is a warning with the nearest name, unless another server has it', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub'), docs: direct('docs', { TOOLS: 'read' }) } });
  box.write('tools.txt', 'search\nfetch\nmcp__hub__store\nread\nmcp__hub__serach\n');
  const found = await check(box, ['--whitelist', 'tools.txt']);
  expect([found.code, found.troubles]).toEqual([0, ['warning whitelist-stale -']]);
  expect(found.finding('whitelist-stale').message).toContain(': mcp__hub__serach (nearest: mcp__hub__search).');
});

test.each([
  ['is not approved', { hub: direct('hub') }, [], 'not-audited'],
  ['is not probed', { hub: direct('hub') }, ['--trust-project', '--no-probe'], 'not-audited'],
  ['cannot be listed', { hub: direct('hub', { DIE: '1' }) }, ['--trust-project'], 'probe-failed'],
  ['is misspelt', { hub: direct('hub') }, ['--trust-project', '--server', 'hbu'], 'not-registered'],
  ['is nowhere', {}, ['--trust-project'], 'not-audited'],
])('the gate does not pass a server that %s', async (_, mcpServers, args, rule) => {
  const box = scratch();
  box.write('.mcp.json', { mcpServers });
  box.write('tools.txt', '*\n');
  const found = await check(box, ['--whitelist', 'tools.txt', ...args]);
  expect([found.code, found.troubles.map((trouble) => trouble.split(' ')[1])]).toEqual([1, [rule]]);
});

test('a whitelist that cannot be known without running fails with its line', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  box.write('launcher.py', 'import os\nESSENTIAL_TOOLS = {"search"} | load()\n');
  const found = await check(box, WHITELIST);
  expect([found.troubles, found.finding('config-unreadable').line]).toEqual([
    ['error config-unreadable -', 'error not-audited hub'],
    2,
  ]);
});

test('a baseline from another folder shows lost tools and lost servers', async () => {
  const [before, box] = [scratch(), scratch()];
  register(before, { user: { hub: direct('hub'), docs: direct('docs') } });
  box.write('baseline.json', (await check(before)).stdout);
  register(box, { user: { hub: direct('hub', { TOOLS: 'search,extra' }) } });
  const found = await check(box, ['--baseline', 'baseline.json']);
  expect([found.troubles, found.finding('tools-lost').tools]).toEqual([
    ['error not-registered docs', 'warning tools-lost hub'],
    ['fetch', 'store'],
  ]);
});

test('--production enforces one scope, a wrapper and the source rules; settings adjust each', async () => {
  const box = scratch();
  box.write('hub.py', 'import os\ntry:\n    run()\nexcept BrokenPipeError:\n    os._exit(1)\n');
  register(box, { user: { hub: direct('user'), good: wrapped('good') }, local: { hub: direct('local') } });
  box.write('.mcptether.json', { servers: { hub: { source: ['hub.py'] } } });
  expect((await check(box)).troubles).toEqual([]);
  const strict = await check(box, ['--production']);
  expect(strict.troubles).toEqual(
    ['scope-conflict', 'unsupervised', 'hard-exit', 'unhandled-disconnect'].map((rule) => `error ${rule} hub`),
  );
  expect(strict.finding('hard-exit')).toMatchObject({ file: box.path('hub.py'), line: 5 });
  box.write('~/.config/mcptether/config.json', { rules: { 'scope-conflict': 'warning', unsupervised: 'warning' } });
  box.write('.mcptether.json', { servers: { hub: { rules: { unsupervised: 'off' } } } });
  expect((await check(box, ['--production'])).troubles).toEqual(['warning scope-conflict hub']);
});

test('a mistake in the settings is named with its line, and the rest still apply', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  box.write(
    '.mcptether.json',
    '\ufeff{\n // ours\n "requierd": [],\n "required": ["db"],\n "servers": { "hub": { "probe": "never", "rules": { "orphan": "loud" } } },\n}',
  );
  const found = await check(box);
  expect(
    found.findings
      .filter(({ rule }) => rule === 'config-unreadable')
      .map(({ line }) => line)
      .sort(),
  ).toEqual([3, 5]);
  expect([found.finding('not-registered').server, found.server('hub').probe.state]).toEqual(['db', 'skipped']);
});

test('filters, bad schemas, twins and subagents each say what takes a tool', async () => {
  const box = scratch();
  const tool = (name, inputSchema = { type: 'object' }) => ({ name, inputSchema });
  const tools = [
    tool('get_a'),
    tool('get_b'),
    tool('drop'),
    tool('a.b'),
    tool('a_b'),
    tool('bad', { type: 'array' }),
    tool('x'.repeat(125)),
    tool('get_a'),
  ];
  register(box, { user: { s: direct('s', { TOOLS_FILE: box.write('tools.json', tools) }) } });
  box.write('.claude/settings.json', { permissions: { deny: ['mcp__s__drop'] } });
  box.write(
    '.claude/agents/reader.md',
    '---\nname: reader\ndescription: Use it: often\ntools: Read, mcp__s__get_a, mcp__s__get_*\n---\nRead.\n',
  );
  const found = await check(box);
  const { hidden, subagents } = found.server('s').tools;
  expect(hidden.map(({ name, by }) => `${name.slice(0, 4)}: ${by}`)).toEqual([
    'drop: deny rule mcp__s__drop in .claude/settings.json',
    'a_b: its full name collides with that of a.b',
    expect.stringMatching(/^bad: .*object/),
    'xxxx: its full name is over 128 characters',
  ]);
  expect(subagents).toMatchObject([{ name: 'reader', tools: ['get_a'], deadPatterns: ['mcp__s__get_*'] }]);
  expect([found.troubles, found.finding('tool-invalid').tools.at(-1)]).toEqual([['warning tool-invalid s'], 'get_a']);
});

test('a snapshot of the first format opens whole, however an editor saved it', async () => {
  const box = scratch();
  const stored = box.read(join(import.meta.dirname, 'stored/snapshot-1.json'));
  const whole = JSON.parse(stored);
  for (const server of whole.servers) server.connections = [];
  for (const content of [stored, Buffer.from(`\ufeff${stored.replaceAll('\n', '\r\n')}`, 'utf16le')]) {
    expect(JSON.parse((await check(box, ['--from', box.write('saved.json', content)])).stdout)).toEqual(whole);
  }
  box.write('saved.json', stored.replace('"version": 1', '"version": 2'));
  expect((await box.mcptether(['--from', 'saved.json'])).stderr).toContain('Upgrade mcptether');
  box.write('saved.json', stored.replaceAll('"agent-hub"', '"agent\\u001b[2J-hub"'));
  expect((await box.mcptether(['--from', 'saved.json'])).stdout).toMatch(/^agent-hub /m);
});

test('--production does not pass a project whose entries it could not judge', async () => {
  const box = scratch();
  box.write('.mcp.json', { mcpServers: { hub: direct('hub') } });
  expect((await check(box, ['--production'])).troubles).toEqual(['error not-audited hub']);
});

test("from a subfolder the repository's settings apply, and a server with no tools left does not pass", async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub', { TOOLS_FILE: box.write('tools.json', []) }) } });
  box.write('.git/HEAD', '');
  box.write('src/main.py', '');
  box.write('.mcptether.json', { whitelist: ['search'] });
  expect((await check(box, ['--project', 'src'])).troubles).toContain('error not-audited hub');
});

test('a whitelist of 100,000 nested brackets is an error that names our limit', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  box.write('.mcptether.json', { servers: { hub: { whitelist: 'deep.py#T' } } });
  box.write('deep.py', `T = ${'['.repeat(100_000)}${']'.repeat(100_000)}`);
  expect((await check(box, [])).finding('config-unreadable').message).toContain(
    "nested too deeply (mcptether's limit is 500 levels)",
  );
});

test('globs that take too long to match leave the server not audited', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  box.write('.mcptether.json', { servers: { hub: { registered: 'all.txt' } } });
  box.write('all.txt', names(1, 20_000).join('\n'));
  box.write('globs.txt', Array.from({ length: 50_000 }, (_, at) => [...String(at), 'l'].join('*')).join('\n*'));
  const found = await check(box, ['--whitelist', 'globs.txt']);
  expect([found.code === 0, found.finding('not-audited').message]).toEqual([
    false,
    expect.stringContaining("too long to match with the globs (mcptether's limit is 1 s)"),
  ]);
});
