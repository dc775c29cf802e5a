// What we say that Claude Code will do, against what it does.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { check, direct, register } from '../support/set-up.js';
import { headlessClaude, interactiveClaude } from './support/claude.js';

/** A server whose one tool says which entry started it. */
const entry = (tag) => direct(tag, { TOOLS: tag });
const file = (tag) => ({ mcpServers: { x: entry(tag) } });
const x = (tag) => ({ x: entry(tag) });

const SET_UPS = {
  'user alone': (box) => register(box, { user: x('user') }),
  'local over project and user': (box) => {
    register(box, { user: x('user'), local: x('local'), enabledMcpjsonServers: ['x'] });
    box.write('.mcp.json', file('team'));
  },
  'an approved project over user': (box) => {
    register(box, { user: x('user') });
    box.write('.mcp.json', file('team'));
    box.write('.claude/settings.local.json', { enableAllProjectMcpServers: true });
  },
  'a refused project': (box) => {
    register(box, { user: x('user') });
    box.write('.mcp.json', file('team'));
    box.write('.claude/settings.local.json', { disabledMcpjsonServers: ['x'] });
  },
  'an ancestor of the project': (box) => {
    register(box, { user: x('user'), enabledMcpjsonServers: ['x'] });
    box.write('~/.mcp.json', file('above'));
  },
  'a malformed local entry': (box) =>
    register(box, { user: x('user'), local: { x: { ...entry('local'), env: { N: 1 } } } }),
  'a project file with a comment': (box) => {
    register(box, { user: x('user'), enabledMcpjsonServers: ['x'] });
    box.write('.mcp.json', `// ours\n${JSON.stringify(file('team'))}`);
  },
  'only ignored places': (box) => {
    register(box);
    for (const place of ['~/.claude/settings.json', '.claude.json', '.claude/settings.local.json'])
      box.write(place, file('never'));
  },
  'disabled in /mcp': (box) => register(box, { user: x('user'), local: x('local'), disabledMcpServers: ['x'] }),
  'denied by policy': (box) => {
    register(box, { user: x('user') });
    box.write('.claude/settings.json', { deniedMcpServers: [{ serverName: 'x' }] });
  },
  'the key of the git root above': (box) => {
    execFileSync('git', ['init', '-q', box.path('~/repo')], { env: box.env });
    box.write('~/repo/sub/file', '');
    box.write('~/.claude.json', {
      ...file('user'),
      projects: { [box.path('~/repo')]: { hasTrustDialogAccepted: true, ...file('root') } },
    });
    return { cwd: box.path('~/repo/sub') };
  },
  '--mcp-config over local': (box) => {
    register(box, { local: x('local') });
    return { args: ['--mcp-config', box.write('flag.json', file('flag'))] };
  },
  '--setting-sources user': (box) => {
    register(box, { user: x('user'), local: x('local') });
    return { args: ['--setting-sources', 'user'] };
  },
};

/** Starts the client with one more server, whose tool shows that it has connected to those that it is going to. */
async function compare(start, box, { cwd = box.project, args } = {}) {
  const here = {
    ...box,
    project: cwd,
    start: (command, words, options) => box.start(command, words, { cwd, ...options }),
  };
  const claude = await start(here, { args, servers: { ready: entry('ready') } });
  await claude.offered('mcp__ready__ready');
  const found = await check(box, ['--no-probe'], { cwd });
  const winner = found
    .server('x')
    .registrations.find(({ agents }) => agents.length > 0)
    ?.invocation.split(' ')
    .at(-1);
  await expect
    .poll(async () => (await claude.tools()).filter((tool) => tool.startsWith('mcp__x__')))
    .toEqual(winner ? [`mcp__x__${winner}`] : []);
  expect(found.server('x').instances.map(({ tree }) => tree[0].command.split(' ').at(-1))).toEqual(
    winner ? [winner] : [],
  );
  return winner;
}

const MODES = [
  ['interactive', interactiveClaude],
  ['headless', headlessClaude],
];
test.each(Object.keys(SET_UPS).flatMap((name) => MODES.map((mode) => [name, ...mode])))(
  '%s, %s',
  async (name, _, start) => {
    const box = scratch();
    const more = SET_UPS[name](box);
    await compare(start, box, typeof more === 'object' ? more : {});
  },
);

test('a pending project entry waits in a new session, and runs under claude -p', async () => {
  const box = scratch();
  register(box, { user: x('user') });
  box.write('.mcp.json', file('team'));
  expect((await check(box, ['--no-probe'])).server('x').registrations.map(({ state }) => state)).toEqual([
    'unapproved',
    'active',
  ]);
  expect(await compare(headlessClaude, box)).toBe('team');
});

const object = { type: 'object' };
const TOOLS = [
  ...['get_a', 'get_b', 'put', 'dot.ted', 'dot_ted', 'ünï', 'x'.repeat(120), 'y'.repeat(121), 'get_a'].map((name) => ({
    name,
    inputSchema: object,
  })),
  { name: 'no_schema' },
  { name: 'array', inputSchema: { type: 'array' } },
  { name: 'bad_type', inputSchema: { ...object, properties: { a: { type: 'text' } } } },
  { name: 'bad_key', inputSchema: { ...object, properties: { 'a b': {} } } },
  { name: 'dangling', inputSchema: { ...object, properties: { a: { $ref: '#/$defs/none' } } } },
  { name: 'any_of', inputSchema: { ...object, anyOf: [{ properties: { a: {} } }] } },
  { name: 'app', inputSchema: object, _meta: { ui: { visibility: ['app'] } } },
];

test.each([
  ['no filter', [], []],
  ['exact and glob deny rules', ['mcp__s__put', '*get_a', 'mcp__s__dot_ted'], []],
  ['deny rules that match nothing', ['mcp__s__', 'mcp__s__get_?', 'MCP__S', 'mcp__s__put(*)'], []],
  ['a denied server', ['mcp__s'], []],
  ['--disallowedTools', [], ['--disallowedTools', 'mcp__*__get_*,mcp__s__any_of']],
  ['--allowedTools, which hides nothing', [], ['--allowedTools', 'mcp__s__put']],
  ['the frontmatter of --agent', [], ['--agent', 'reader']],
])('the tools that reach the model with %s', async (_, deny, args) => {
  const box = scratch();
  box.write('.claude/settings.json', { permissions: { deny } });
  box.write(
    '.claude/agents/reader.md',
    '---\nname: reader\ndescription: Reads.\ntools: Read, mcp__ready, mcp__s__put, mcp__s__get_*\n---\nRead.\n',
  );
  const servers = { s: direct('s', { TOOLS_FILE: box.write('tools.json', TOOLS) }), ready: entry('ready') };
  const claude = await headlessClaude(box, { args, servers });
  await claude.offered('mcp__ready__ready');
  const { offered, hidden } = (await check(box)).server('s').tools;
  const ours = offered
    .filter((name) => !hidden.some((tool) => tool.name === name))
    .map((name) => `mcp__s__${name.replace(/[^\w-]/g, '_')}`);
  await expect
    .poll(async () => (await claude.tools()).filter((tool) => tool.startsWith('mcp__s__')).sort())
    .toEqual(ours.sort());
});
