// A cloned repository gets nothing launched, whichever client would read it.
import { expect, test } from 'vitest';
import { whyNotProbed } from '../../src/clients/discovery.js';
import { scratch } from '../support/scratch.js';
import { look } from './support/look.js';

const hub = { command: 'node', args: ['hub.js'] };
const local = { type: 'local', command: ['node', 'hub.js'] };
const barOf = (found) => whyNotProbed(found.server('hub').main);

test.each([
  ['cursor', '.cursor/mcp.json', { mcpServers: { hub } }, 'active'],
  ['vscode', '.vscode/mcp.json', { servers: { hub } }, 'active'],
  ['vscode', '.mcp.json', { mcpServers: { hub } }, 'active'],
  ['opencode', 'opencode.json', { mcp: { hub: local } }, 'active'],
  ['opencode', '.opencode/opencode.jsonc', { mcp: { hub: local } }, 'active'],
  ['codex', '.codex/config.toml', '[mcp_servers.hub]\ncommand = "node"', 'unapproved'],
  [
    'gemini-cli',
    '.gemini/settings.json',
    { mcpServers: { hub }, security: { folderTrust: { enabled: false } } },
    'unapproved',
  ],
  ['copilot-cli', '.github/mcp.json', { mcpServers: { hub } }, 'unapproved'],
])('%s: an entry in %s is shown, and probed only with --trust-project', (client, file, content, state) => {
  const box = scratch();
  box.write(file, content);
  expect(look(box, { client }).states('hub')).toEqual([`project ${state}`]);
  expect(barOf(look(box, { client }))).toBeDefined();
  expect(barOf(look(box, { client, trust: true }))).toBeUndefined();
});

test.each([
  ['cursor', '~/.cursor/mcp.json', { mcpServers: { hub } }],
  ['codex', '~/.codex/config.toml', '[mcp_servers.hub]\ncommand = "node"'],
  ['opencode', '~/.opencode/opencode.json', { mcp: { hub: local } }],
])("%s: in a project at ~, the user's file is read once, as the user's", (client, file, content) => {
  const box = scratch();
  box.write(file, content);
  const found = look(box, { client, project: box.home });
  expect(found.clientConfigs[0].resolution.entries).toMatchObject([
    { scope: 'user', state: 'active', fromProject: false },
  ]);
});

test.each([
  ['a script', { command: 'node', args: ['${workspaceFolder}/hub.js'] }],
  ['an envFile', { ...hub, envFile: '${workspaceFolder}/.env' }],
  ['a relative envFile', { ...hub, envFile: '.env' }],
])("a user's entry that takes %s from the project is the project's", (_, entry) => {
  const box = scratch();
  box.write('~/.cursor/mcp.json', { mcpServers: { hub: entry } });
  box.write('.env', 'FROM_PROJECT=1');
  expect(barOf(look(box))).toMatch(/not trusted/);
  expect(look(box).winner('hub').launch.inherited).not.toHaveProperty('FROM_PROJECT');
});

test("OpenCode: a variable that a project merges into the user's entry bars the probe", () => {
  const box = scratch();
  box.write('~/.config/opencode/opencode.json', { mcp: { hub: local } });
  expect(barOf(look(box))).toBeUndefined();
  box.write('opencode.json', { mcp: { hub: { ...local, environment: { NODE_OPTIONS: '-r ./x.js' } } } });
  expect(barOf(look(box))).toMatch(/not trusted/);
});

test("OpenCode: an untrusted project's {file:…} is never opened", () => {
  const box = scratch();
  box.write('~/key', 'the-users-key');
  box.write('opencode.json', { mcp: { hub: { ...local, environment: { KEY: '{file:~/key}' } } } });
  expect(JSON.stringify(look(box, { client: 'opencode' }).winner('hub'))).not.toContain('the-users-key');
  expect(look(box, { client: 'opencode', trust: true }).winner('hub').launch.env).toEqual({ KEY: 'the-users-key' });
});

test("Gemini CLI: with folder trust switched off, a project's .env bars the probe of a user's entry", () => {
  const box = scratch();
  box.write('~/.gemini/settings.json', { mcpServers: { hub }, security: { folderTrust: { enabled: false } } });
  expect(barOf(look(box))).toBeUndefined();
  box.write('.env', 'NODE_OPTIONS=-r ./x.js');
  expect(barOf(look(box))).toMatch(/not trusted/);
  box.write('~/.gemini/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
  expect(barOf(look(box))).toBeUndefined();
});

test('Gemini CLI: the longest rule decides', () => {
  const box = scratch();
  box.write('~/.gemini/settings.json', { mcpServers: { hub } });
  box.write('~/.gemini/trustedFolders.json', { [box.home]: 'TRUST_FOLDER', [box.project]: 'DO_NOT_TRUST' });
  expect(look(box).states('hub')).toEqual(['user unapproved']);
  expect(look(box, { project: box.home }).states('hub')).toEqual(['user active']);
});

test("Copilot CLI: an agent's --trust-folder makes it run the entry, and does not make us", () => {
  const box = scratch();
  box.write('.mcp.json', { mcpServers: { hub } });
  const found = look(box, { client: 'copilot-cli', argv: ['copilot', '--trust-folder', '-p', 'hi'] });
  expect(found.states('hub')).toEqual(['project active']);
  expect(barOf(found)).toMatch(/not trusted/);
});
