// Which files VS Code reads. `npm run test:vscode` holds the same rules against the real one.
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { look } from './support/look.js';

const entry = (tag) => ({ command: 'node', args: [tag] });
const USER = '~/.config/Code/User';
const vscode = (box, options) => look(box, { client: 'vscode', ...options });
const tagOf = (found, name = 'hub') => found.winner(name)?.launch.args[0];

test.each([[{ mcp: { servers: { hub: entry('old') } } }], [{ 'mcp.servers': { hub: entry('old') } }]])(
  "servers in a project's settings are ignored, and belong in mcp.json: %j",
  (settings) => {
    const box = scratch();
    box.write('.vscode/settings.json', settings);
    expect(vscode(box).server('hub').entries).toMatchObject([
      { state: 'ignored', belongs: { file: box.path('.vscode/mcp.json'), path: ['servers', 'hub'] } },
    ]);
  },
);

test("fix moves a server out of a project's settings, and leaves the rest", async () => {
  const box = scratch();
  box.write('.vscode/settings.json', { 'editor.tabSize': 2, mcp: { servers: { hub: entry('old') } } });
  const { code } = await box.mcptether(['fix', '--client', 'vscode', '--trust-project', '--shared', '--yes']);
  expect(code).toBe(0);
  expect(JSON.parse(box.read('.vscode/mcp.json'))).toMatchObject({ servers: { hub: entry('old') } });
  expect(vscode(box).states('hub')).toEqual(['project active']);
  expect(box.read('.vscode/settings.json')).toContain('editor.tabSize');
});

test("a server in the user's settings replaces that of mcp.json", () => {
  const box = scratch();
  box.write(`${USER}/mcp.json`, { servers: { hub: entry('new') } });
  box.write(`${USER}/settings.json`, { mcp: { servers: { hub: entry('old') } } });
  expect(tagOf(vscode(box))).toBe('old');
});

test.each([
  ['~/.config/Code - Insiders', '/usr/share/code-insiders/code-insiders --inspect-port=0'],
  ['~/.vscode-server/data', 'node HOME/.vscode-server/cli/servers/Stable-1/server/out/bootstrap-fork --type=x'],
  ['~/.vscode-server/data', 'node HOME/.vscode/cli/servers/Stable-1/server/out/bootstrap-fork --type=x'],
  ['~/.vscode-server-insiders/data', 'node HOME/.vscode-server-insiders/bin/1/out/bootstrap-fork --type=x'],
  ['~/.local/share/code-server', 'node /usr/lib/code-server/lib/vscode/out/bootstrap-fork --type=x'],
  ['~/my data', '/usr/share/code/code --user-data-dir=HOME/my data --inspect-port=0'],
])('%s is read for %s', (folder, line) => {
  const box = scratch();
  box.write(`${USER}/mcp.json`, { servers: { hub: entry('stable') } });
  box.write(`${folder}/User/mcp.json`, { servers: { hub: entry('running') } });
  expect(tagOf(vscode(box, { argv: line.replace('HOME', box.home).split(' ') }))).toBe('running');
});

test.each([
  [{}, 'work'],
  [{ mcp: true }, 'default'],
])("a project's profile with the default flags %j has the %s servers", (useDefaultFlags, expected) => {
  const box = scratch();
  const project = box.path('~/a+b c');
  box.write(`${USER}/mcp.json`, { servers: { hub: entry('default') } });
  box.write(`${USER}/profiles/-1a/mcp.json`, { servers: { hub: entry('work') } });
  box.write(`${USER}/globalStorage/storage.json`, {
    userDataProfiles: [{ location: '-1a', name: 'Work', useDefaultFlags }],
    profileAssociations: { workspaces: { [`file://${box.home}/a%2Bb%20c`]: '-1a' } },
  });
  expect([tagOf(vscode(box, { project })), tagOf(vscode(box))]).toEqual([expected, 'default']);
});

test("other clients' files are read only once discovery is on, as strict JSON with no variables", () => {
  const box = scratch();
  box.write('~/.cursor/mcp.json', { mcpServers: { hub: entry('${env:HOME}'), both: entry('cursor') } });
  box.write('~/.config/Claude/claude_desktop_config.json', { mcpServers: { both: entry('claude') } });
  box.write('.cursor/mcp.json', `// a comment\n${JSON.stringify({ mcpServers: { hub: entry('project') } })}`);
  expect(vscode(box).servers).toEqual([]);
  box.write(`${USER}/settings.json`, { 'chat.mcp.discovery.enabled': { 'cursor-global': true } });
  expect(tagOf(vscode(box), 'both')).toBe('cursor');
  box.write(`${USER}/settings.json`, { 'chat.mcp.discovery.enabled': true });
  const found = vscode(box);
  expect([tagOf(found), tagOf(found, 'both'), found.said]).toEqual(['${env:HOME}', 'claude', []]);
});

test('with collisionBehavior "suffix", only an exact name in its own files is hidden', () => {
  const box = scratch();
  box.write('.vscode/mcp.json', { servers: { hub: entry('project') } });
  box.write('.mcp.json', { mcpServers: { hub: entry('shared') } });
  box.write(`${USER}/mcp.json`, { servers: { hub: entry('user'), Hub: entry('capital') } });
  box.write(`${USER}/settings.json`, { 'chat.mcp.collisionBehavior': 'suffix' });
  const found = vscode(box);
  expect(['hub', 'hub (2)', 'Hub'].map((name) => tagOf(found, name))).toEqual(['project', 'shared', 'capital']);
  expect(found.states('hub')).toEqual(['project active', 'user shadowed']);
});

test('a variable in .mcp.json is expanded, with a note that some versions do not', () => {
  const box = scratch();
  box.write('.mcp.json', { mcpServers: { hub: entry('${NOPE:-d}') } });
  const found = vscode(box);
  expect(tagOf(found)).toBe('d');
  expect(found.said).toMatchObject([{ severity: 'info', message: expect.stringContaining('do not expand') }]);
});
