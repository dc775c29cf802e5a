// Claude Desktop, Cursor and VS Code, and the files that several clients share.
import { expect, test } from 'vitest';
import { ADAPTERS } from '../../src/clients/adapters.js';
import { whyNotProbed } from '../../src/clients/discovery.js';
import { Files } from '../../src/files/files.js';
import { scratch } from '../support/scratch.js';
import { look } from './support/look.js';

const hub = { command: 'node', args: ['hub.js'] };

test('Claude Desktop starts a server in /, with its own PATH and none of the shell', () => {
  const box = scratch();
  box.write('~/Library/Application Support/Claude/claude_desktop_config.json', { mcpServers: { hub } });
  box.write('~/.nvm/versions/node/v14.0.0/bin/node', '');
  const { launch } = look(box, { platform: 'darwin', env: { TOKEN: 'x', PATH: '/my/venv' } }).winner('hub');
  const PATH = `${box.home}/.nvm/versions/node/v14.0.0/bin:/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin:/usr/sbin:/sbin`;
  expect(launch.cwd).toBe('/');
  expect(launch.inherited).toEqual({ HOME: box.home, PATH });
});

test('a url for Claude Desktop is a warning, since the refusal is only reported', () => {
  const box = scratch();
  box.write('~/xdg/Claude/claude_desktop_config.json', { mcpServers: { hub: { url: 'http://localhost:1' } } });
  expect(look(box, { env: { XDG_CONFIG_HOME: box.path('~/xdg') } }).said).toMatchObject([{ severity: 'warning' }]);
});

test("Cursor prefers the project's entry, and takes a command line apart", () => {
  const box = scratch();
  box.write('~/.cursor/mcp.json', { mcpServers: { hub } });
  box.write('.cursor/mcp.json', {
    mcpServers: { hub: { command: 'npx -y hub "two words" ${workspaceFolderBasename}' } },
  });
  const found = look(box);
  expect(found.states('hub')).toEqual(['project active', 'user shadowed']);
  expect(found.winner('hub').launch).toMatchObject({ command: 'npx', args: ['-y', 'hub', 'two words', 'api'] });
});

test('VS Code ranks its files, and compares names whatever their case', () => {
  const box = scratch();
  box.write('.vscode/mcp.json', { servers: { hub, Docs: hub } });
  box.write('.mcp.json', { hub });
  box.write('~/.config/Code/User/mcp.json', { servers: { hub, docs: hub } });
  box.write('~/.copilot/mcp-config.json', { mcpServers: { hub } });
  const found = look(box);
  expect(found.states('hub')).toEqual(['project active', 'project shadowed', 'user shadowed', 'user shadowed']);
  expect(found.states('docs')).toEqual(['user shadowed']);
});

test('a value that only VS Code holds skips the probe, with that reason and no finding', () => {
  const box = scratch();
  const servers = { hub: { ...hub, env: { KEY: '${input:key}' } } };
  box.write('~/.config/Code/User/mcp.json', { inputs: [{ type: 'promptString', id: 'key' }], servers });
  expect(whyNotProbed(look(box).server('hub').main)).toBe('only VS Code holds ${input:key}');
  expect(look(box).said).toEqual([]);
  box.write('~/.config/Code/User/mcp.json', { servers });
  expect(look(box).said).toMatchObject([{ message: expect.stringContaining('not among the "inputs"') }]);
});

test('VS Code loads an envFile, unsets a null and adds to PATH', () => {
  const box = scratch();
  box.write('~/hub.env', '\ufeffFIRST=1\r\n# note\r\nKEY="from-the-file"\r\n');
  const env = { GONE: null, PATH: '/extra' };
  box.write('~/.config/Code/User/mcp.json', { servers: { hub: { ...hub, envFile: '${userHome}/hub.env', env } } });
  const found = look(box, { env: { GONE: '1', PATH: '/bin' } });
  const { launch } = found.winner('hub');
  expect({ ...launch.inherited, ...launch.env }).toEqual({
    ...box.env,
    FIRST: '1',
    KEY: 'from-the-file',
    PATH: '/bin:/extra',
  });
  expect(found.server('hub').masker.text('from-the-file')).toBe('•••');
});

test('one .mcp.json is one row, and what is right for Claude Code raises nothing for its other readers', () => {
  const box = scratch();
  box.write('~/.claude/settings.json', { env: { HUB_KEY: 'from-settings' } });
  box.write('~/.config/Code/User/settings.json', {});
  box.write('~/.copilot/config.json', {});
  const socket = { type: 'ws', url: 'ws://localhost:1' };
  box.write('.mcp.json', { mcpServers: { hub: { ...hub, env: { KEY: '${HUB_KEY}' } }, socket } });
  const found = look(box, { trust: true });
  expect(found.servers.map(({ name, adapter }) => `${adapter.id} ${name}`)).toEqual([
    'claude-code hub',
    'claude-code socket',
  ]);
  expect(found.server('hub').sharedWith).toEqual(['copilot-cli', 'vscode']);
  expect(
    found.clientConfigs
      .flatMap(({ resolution }) => [resolution, ...resolution.entries])
      .flatMap(({ issues }) => issues),
  ).toEqual([]);
});

test('one name in two clients is two servers, each with one entry', () => {
  const box = scratch();
  box.write('~/.cursor/mcp.json', { mcpServers: { hub } });
  box.write('~/.codex/config.toml', '[mcp_servers.hub]\ncommand = "other"');
  expect(look(box).servers.map(({ entries }) => entries.map(({ state }) => state))).toEqual([['active'], ['active']]);
});

test("a project's files, and folders that other tools create, are no sign of an install", () => {
  const box = scratch();
  const strays = [
    '~/.cursor/rules/a.md',
    '~/.gemini/antigravity/a',
    '~/.copilot/ide/a',
    '~/.config/Claude/a',
    '~/.vscode/a',
  ];
  for (const file of [...strays, '.cursor/mcp.json', '.vscode/mcp.json', '.codex/config.toml', 'opencode.json'])
    box.write(file, '');
  const query = { host: box.host, files: new Files(), project: box.project, trustProject: false };
  expect(ADAPTERS.filter((adapter) => adapter.installed(query)).map(({ id }) => id)).toEqual([]);
});
