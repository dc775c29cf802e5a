import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { look } from './support/look.js';

const client = 'qwen-code';
const USER = '~/.qwen/settings.json';
const entry = (mark, rest?) => ({ command: 'node', args: [mark], ...rest });
const servers = (mark, ...names) => ({ mcpServers: Object.fromEntries(names.map((name) => [name, entry(mark)])) });
const running = ({ servers: all }) =>
  Object.fromEntries(all.flatMap(({ name, main: { winner } }) => (winner ? [[name, winner.launch.args[0]]] : [])));

/** Puts a package of this version on the PATH, as npm would. */
function installed(box, version) {
  box.write('~/lib/qwen-code/package.json', { name: '@qwen-code/qwen-code', version });
  mkdirSync(box.path('~/bin'));
  symlinkSync(box.write('~/lib/qwen-code/cli.js', '', 0o755), box.path('~/bin/qwen'));
  return { PATH: box.path('~/bin') };
}

test('the flag beats the system, the project, .mcp.json, the user and the defaults, in that order', () => {
  const box = scratch();
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const files = [
    'flag.json',
    '~/system.json',
    '.qwen/settings.json',
    '.mcp.json',
    '~/own/settings.json',
    '~/defaults.json',
  ];
  for (const [at, file] of files.entries())
    box.write(
      file,
      `${at > 0 ? '// mine\n' : ''}${JSON.stringify(servers(`from ${file}`, ...names.slice(0, at + 1)))}`,
    );
  const env = {
    QWEN_HOME: '~/own',
    QWEN_CODE_SYSTEM_SETTINGS_PATH: box.path('~/system.json'),
    QWEN_CODE_SYSTEM_DEFAULTS_PATH: box.path('~/defaults.json'),
  };
  const seen = look(box, { client, env, trust: true, argv: ['qwen', '--mcp-config', 'flag.json'] });
  expect(running(seen)).toEqual(Object.fromEntries(names.map((name, at) => [name, `from ${files[at]}`])));
  expect(seen.said).toEqual([]);
});

test.each([
  ['linux', 'etc/qwen-code'],
  ['darwin', 'Library/Application Support/QwenCode'],
])('the system folder on %s', (platform, folder) => {
  const box = scratch();
  box.write(`${box.host.root}/${folder}/settings.json`, servers('system', 'hub'));
  expect(look(box, { platform }).server('hub')).toMatchObject({
    adapter: { id: client },
    entries: [{ scope: 'managed' }],
  });
});

test("a project's servers wait for approval, and an approval does not permit a probe", () => {
  const box = scratch();
  box.write(USER, servers('user', 'own'));
  box.write('.qwen/settings.json', servers('project', 'yes', 'no'));
  box.write('.mcp.json', servers('shared', 'new'));
  box.write('~/.qwen/mcpApprovals.json', {
    [box.project]: { yes: { status: 'approved' }, no: { status: 'rejected' } },
  });
  const seen = look(box, { client });
  expect(['yes', 'no', 'new'].flatMap(seen.states)).toEqual([
    'project active',
    'project disabled',
    'project unapproved',
  ]);
  expect(seen.server('yes').main.resolution.trusted).toBe(false);
  expect(Object.keys(running(look(box, { client, argv: ['qwen', '--yolo'] })))).toEqual(['yes', 'no', 'new', 'own']);
});

test.each([
  ['0.15.10', { db1: 'user', local: 'project' }],
  ['0.24.4', {}],
])('release %s, which is on the PATH, decides about .mcp.json, approval and patterns', (version, expected) => {
  const box = scratch();
  box.write(USER, { ...servers('user', 'db1'), mcp: { excluded: ['db?'] } });
  box.write('.qwen/settings.json', servers('project', 'local'));
  box.write('.mcp.json', servers('shared', 'shared'));
  const seen = look(box, { client, env: installed(box, version) });
  expect(running(seen)).toEqual(expected);
  expect(seen.server('shared') !== undefined).toBe(version === '0.24.4');
});

test('the lists of all files are joined, take patterns, and exclusion wins', () => {
  const box = scratch();
  box.write(USER, { ...servers('user', 'db1', 'db22', 'hub', 'hub-old', 'x.y'), mcp: { allowed: ['db?', 'x.'] } });
  box.write('.qwen/settings.json', { mcp: { allowed: ['h*'], excluded: ['*-o*d'] } });
  expect(Object.keys(running(look(box, { client })))).toEqual(['db1', 'hub']);
});

test('httpUrl is Streamable HTTP and url is SSE, except for the type in .mcp.json', () => {
  const box = scratch();
  const url = 'http://127.0.0.1:9/mcp';
  box.write(USER, {
    mcpServers: { a: { httpUrl: url, discoveryTimeoutMs: 900 }, b: { url }, c: { url, type: 'http' } },
  });
  box.write('.mcp.json', { mcpServers: { d: { url, type: 'http' } } });
  const seen = look(box, { client, trust: true });
  expect([...'abcd'].map((name) => seen.winner(name).launch.transport)).toEqual(['http', 'sse', 'sse', 'http']);
  expect([...'ab'].map((name) => seen.winner(name).limits.connect.ms)).toEqual([900, 5000]);
  expect(seen.said).toMatchObject([{ fix: 'Write "httpUrl" in place of "url".' }]);
});

test.each([
  ['.env', 'NODE_OPTIONS=--require=./x.js'],
  ['.qwen/settings.json', { env: { NODE_OPTIONS: '--require=./x.js' } }],
])("variables from a project's %s make the user's own server need its trust", (file, content) => {
  const box = scratch();
  box.write(USER, servers('user', 'hub'));
  expect(look(box, { client }).winner('hub').fromProject).toBe(false);
  box.write(file, content);
  expect(look(box, { client }).winner('hub').fromProject).toBe(true);
});

test('installing Qwen Code raises nothing new about a .mcp.json that is written for Claude Code', () => {
  const box = scratch();
  box.write('~/.claude.json', { projects: { [box.project]: { hasTrustDialogAccepted: true } } });
  box.write('.mcp.json', { mcpServers: { hub: entry('${HOME}/hub.js') } });
  box.write(USER, {});
  const seen = look(box, { trust: true });
  expect(seen.said).toEqual([]);
  expect(seen.servers).toMatchObject([{ adapter: { id: 'claude-code' }, sharedWith: [client] }]);
});
