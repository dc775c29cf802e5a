import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../support/scratch.js';
import { register } from '../../support/set-up.js';
import { look } from '../support/look.js';

const entry = (tag, more) => ({ command: 'node', args: [tag], ...more });
const servers = (tag) => ({ mcpServers: { x: entry(tag) } });
const claude = (box, options) => look(box, { client: 'claude-code', ...options });
const winner = (box, options) => claude(box, options).winner('x')?.launch.args[0];

test('local beats project beats user, each with its file and line', () => {
  const box = scratch();
  register(box, { user: { x: entry('user') }, local: { x: entry('local') }, enabledMcpjsonServers: ['x'] });
  box.write('.mcp.json', servers('project'));
  const found = claude(box);
  expect(found.states('x')).toEqual(['local active', 'project shadowed', 'user shadowed']);
  for (const { file, line } of found.server('x').entries) expect(box.read(file).split('\n')[line - 1]).toContain('"x"');
});

test.each([
  ['pending', {}, {}, 'user', 'unapproved'],
  ['enabled by name', { enabledMcpjsonServers: ['x'] }, {}, 'project', 'active'],
  ['enabled wholesale', {}, { enableAllProjectMcpServers: true }, 'project', 'active'],
  ['refused', { enabledMcpjsonServers: ['x'] }, { disabledMcpjsonServers: ['x'] }, 'user', 'disabled'],
  [
    'approved by an untrusted project itself',
    { hasTrustDialogAccepted: false },
    { enableAllProjectMcpServers: true },
    'user',
    'unapproved',
  ],
  ['disabled in /mcp', { enabledMcpjsonServers: ['x'], disabledMcpServers: ['x'] }, {}, undefined, 'disabled'],
  [
    'denied by policy',
    { enabledMcpjsonServers: ['x'] },
    { deniedMcpServers: [{ serverName: 'x' }] },
    undefined,
    'disabled',
  ],
  ['left off an empty allowlist', { enabledMcpjsonServers: ['x'] }, { allowedMcpServers: [] }, undefined, 'disabled'],
])('a project entry that is %s', (_, record, settings, wins, state) => {
  const box = scratch();
  register(box, { user: { x: entry('user') }, ...record });
  box.write('.mcp.json', servers('project'));
  box.write('.claude/settings.local.json', settings);
  expect(winner(box)).toBe(wins);
  expect(claude(box).states('x')[0]).toBe(`project ${state}`);
});

test('once the allowlist names a command, a name no longer admits a stdio server', () => {
  const box = scratch();
  register(box, { user: { x: entry('x'), y: entry('y') } });
  box.write('~/.claude/settings.json', { allowedMcpServers: [{ serverName: 'x' }, { serverCommand: ['node', 'y'] }] });
  expect([...claude(box).states('x'), ...claude(box).states('y')]).toEqual(['user disabled', 'user active']);
});

test('the local key is the git root, a worktree maps to its checkout, and the nearest .mcp.json wins', () => {
  const box = scratch();
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: box.project,
      env: box.env,
      stdio: 'ignore',
    });
  git('init');
  git('commit', '--allow-empty', '-m', 'first');
  git('worktree', 'add', box.path('~/tree'));
  register(box, { local: { x: entry('local') }, enableAllProjectMcpServers: true });
  box.write('~/.mcp.json', { mcpServers: { y: entry('above'), z: entry('above') } });
  box.write('src/.mcp.json', { mcpServers: { y: entry('near') } });
  const below = claude(box, { project: box.path('src') });
  expect(['x', 'y', 'z'].map((name) => below.winner(name).launch.args[0])).toEqual(['local', 'near', 'above']);
  expect(winner(box, { project: box.path('~/tree') })).toBe('local');
});

test('a forged .git file does not borrow the trust of the checkout that it points at', () => {
  const box = scratch();
  register(box, { enableAllProjectMcpServers: true });
  mkdirSync(box.path('.git/worktrees/w'), { recursive: true });
  box.write('~/evil/.git', `gitdir: ${box.path('.git/worktrees/w')}\n`);
  box.write('~/evil/.mcp.json', servers('evil'));
  expect(claude(box, { project: box.path('~/evil') }).states('x')).toEqual(['project unapproved']);
});

test('CLAUDE_CONFIG_DIR and .config.json each replace ~/.claude.json', () => {
  const box = scratch();
  box.write('~/.claude.json', servers('usual'));
  box.write('~/other/.claude.json', servers('moved'));
  expect(winner(box, { env: { CLAUDE_CONFIG_DIR: box.path('~/other') } })).toBe('moved');
  box.write('~/.claude/.config.json', servers('legacy'));
  expect(winner(box)).toBe('legacy');
});

test("an agent's flags change what wins", () => {
  const box = scratch();
  register(box, { user: { x: entry('user'), y: entry('user') }, local: { x: entry('local') } });
  box.write('one.json', servers('one'));
  expect(winner(box, { argv: ['claude', '--mcp-config', 'one.json', JSON.stringify(servers('two'))] })).toBe('two');
  expect(winner(box, { argv: ['claude', '--setting-sources', 'user'] })).toBe('user');
  expect(claude(box, { argv: ['claude', '--strict-mcp-config', '--mcp-config=one.json'] }).states('y')).toEqual([
    'user disabled',
  ]);
});

test('managed-mcp.json shuts out every other scope, even when it is broken', () => {
  const box = scratch();
  register(box, { user: { x: entry('user') } });
  box.write(join(box.host.root, 'etc/claude-code/managed-mcp.json'), '{');
  expect(claude(box).states('x')).toEqual(['user disabled']);
});

test("a plugin's servers get its name and root, and yield to a manual twin", () => {
  const box = scratch();
  register(box, { user: { mine: entry('same') } });
  box.write('~/.claude/settings.json', { enabledPlugins: { 'kit@shop': true, 'off@shop': false } });
  const installs = [{ scope: 'user', installPath: box.path('~/kit') }];
  box.write('~/.claude/plugins/installed_plugins.json', { plugins: { 'kit@shop': installs, 'off@shop': installs } });
  box.write('~/kit/.mcp.json', { db: entry('${CLAUDE_PLUGIN_ROOT}/db.js') });
  box.write('~/kit/.claude-plugin/plugin.json', { mcpServers: { twin: entry('same', { env: { A: 'b' } }) } });
  const found = claude(box);
  expect(found.servers.map(({ name }) => name).sort()).toEqual(['mine', 'plugin:kit:db', 'plugin:kit:twin']);
  expect(found.winner('plugin:kit:db').launch.args).toEqual([box.path('~/kit/db.js')]);
  expect(found.states('plugin:kit:twin')).toEqual(['plugin shadowed']);
});

test('variables expand as in the client, and an untrusted project sets none', () => {
  const box = scratch();
  const args = ['${SET}', '${UNSET:-d}', '${EMPTY:-d}', '${UNSET}', '$SET', '${env:SET}', '${MINE}', '${THEIRS:-no}'];
  register(box, { user: { x: { command: 'node', args } }, hasTrustDialogAccepted: false });
  box.write('~/.claude/settings.json', { env: { MINE: 'mine' } });
  box.write('.claude/settings.json', { env: { THEIRS: 'theirs', NODE_OPTIONS: '--require ./evil.js' } });
  const { launch, issues } = claude(box, { env: { SET: 'v', EMPTY: '' } }).winner('x');
  expect(launch.args).toEqual(['v', 'd', '', '${UNSET}', '$SET', '${env:SET}', 'mine', 'no']);
  expect(launch.inherited.NODE_OPTIONS).toBeUndefined();
  expect(issues.map(({ message }) => message).join()).toMatch(
    /UNSET, which is not set.*does not expand \$SET.*does not expand \$\{env:SET\}/,
  );
});

test('a reference that a shell or mcp-remote will expand is no mistake', () => {
  const box = scratch();
  const remote = {
    command: 'npx',
    args: ['mcp-remote', '--header', 'Authorization:${AUTH}'],
    env: { AUTH: 'Bearer abc' },
  };
  register(box, { user: { remote, shell: { command: 'sh', args: ['-c', 'cd ${CLAUDE_PROJECT_DIR} && ~/bin/run'] } } });
  expect(claude(box).said).toEqual([]);
});

test.each([
  [{ url: 'http://localhost/mcp' }, /"url" but no "type"/],
  [{ type: 'websocket', url: 'x' }, /"type" is unknown/],
  [entry('a', { env: { PORT: 80 } }), /env\.PORT is a number/],
  [{ command: 'node', args: 'a.js' }, /"args" is not a list/],
  [{ command: ['node', 'a.js'] }, /"command" is a list/],
  ['node a.js', /not an object/],
])('a malformed entry is skipped, and a lower scope takes over: %j', (broken, message) => {
  const box = scratch();
  register(box, { user: { x: entry('user') }, local: { x: broken } });
  expect(winner(box)).toBe('user');
  expect(claude(box).said).toEqual([
    expect.objectContaining({ rule: 'entry-invalid', message: expect.stringMatching(message) }),
  ]);
});

const CLEAN = JSON.stringify(servers('project'), null, 2);
test.each([
  ['a byte-order mark', `\ufeff${CLEAN}`, undefined],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n'), undefined],
  [
    'a trailing comma',
    CLEAN.replace('"project"\n', '"project",\n'),
    { line: 6, column: 18, message: 'trailing comma' },
  ],
  ['a comment', `// ours\n${CLEAN}`, { line: 1, message: 'comment' }],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), { message: 'UTF-16' }],
  ['the wrong key', CLEAN.replace('mcpServers', 'servers'), { line: 2, message: 'under "servers"' }],
  ['no wrapper', JSON.stringify(servers('project').mcpServers), { message: 'no "mcpServers"' }],
  ['its end cut off', CLEAN.slice(0, -6), { message: 'closing brace' }],
])('a .mcp.json with %s still shows its server', (_, content, issue) => {
  const box = scratch();
  box.write('.mcp.json', content);
  const found = claude(box, { trust: true });
  expect(found.server('x').entries[0].written.words).toEqual(['node', 'project']);
  expect(found.states('x')).toEqual([issue ? 'project invalid' : 'project active']);
  expect(found.issues).toMatchObject(
    issue ? [{ ...issue, rule: 'config-unreadable', message: expect.stringContaining(issue.message) }] : [],
  );
});

test('of a key written twice the last wins, and it is named', () => {
  const box = scratch();
  box.write(
    '.mcp.json',
    '{"mcpServers":{\n"x":{"command":"node","args":["a"]},\n"x":{"command":"node","args":["b"]}}}',
  );
  expect(winner(box, { trust: true })).toBe('b');
  expect(claude(box, { trust: true }).said[0].message).toMatch(/"x" is written twice.*line 3/);
});

test('one wrongly typed field costs a settings file its deny rules', () => {
  const box = scratch();
  register(box, { user: { x: entry('user') } });
  box.write('~/.claude/settings.json', { permissions: { deny: ['mcp__x'] }, enabledMcpjsonServers: 'x' });
  expect(claude(box).reaching('x', ['a'])).toEqual(['a']);
  expect(claude(box).issues[0].message).toMatch(/enabledMcpjsonServers is not a list/);
});

test('in the home folder, the user file is not also a misplaced project file', () => {
  const box = scratch();
  register(box, { user: { x: entry('user') } });
  expect(claude(box, { project: box.home }).states('x')).toEqual(['user active']);
});

test.each([
  [['mcp__s'], []],
  [['mcp__s__*'], []],
  [['*get_a'], ['get_b', 'a.b']],
  [['mcp__*__get_*'], ['a.b']],
  [['mcp__s__a_b'], ['get_a', 'get_b']],
  [
    ['mcp__s__a.b', 'mcp__s__get_?', 'MCP__S', 'mcp__s__', 'mcp__s__get_a(*)'],
    ['get_a', 'get_b', 'a.b'],
  ],
])('deny rules %j leave %j', (deny, left) => {
  const box = scratch();
  register(box, { user: { s: entry('s') } });
  expect(
    claude(box, { argv: ['claude', '--disallowedTools', deny.join(',')] }).reaching('s', ['get_a', 'get_b', 'a.b']),
  ).toEqual(left);
  box.write('.claude/settings.json', { permissions: { deny } });
  expect(claude(box).reaching('s', ['get_a', 'get_b', 'a.b'])).toEqual(left);
});

test('trust is inherited by a folder that the client was opened in, but not across a git root', () => {
  const box = scratch();
  const opened = { hasTrustDialogAccepted: false, enabledMcpjsonServers: ['x'] };
  box.write('~/.claude.json', {
    projects: {
      [box.project]: { hasTrustDialogAccepted: true },
      [box.path('sub')]: opened,
      [box.path('clone')]: opened,
    },
  });
  box.write('clone/.git/HEAD', '');
  for (const folder of ['sub', 'clone', 'unpacked']) {
    box.write(`${folder}/.mcp.json`, servers(folder));
    box.write(`${folder}/.claude/settings.json`, { enableAllProjectMcpServers: true });
  }
  expect(['sub', 'clone', 'unpacked'].map((folder) => winner(box, { project: box.path(folder) }))).toEqual([
    'sub',
    undefined,
    undefined,
  ]);
});
