import { linkSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { direct, register } from '../support/set-up.js';
import { look } from './support/look.js';

const SERVERS = { mcpServers: { hub: direct('hub') } };

function link(box, name, target, make = symlinkSync) {
  mkdirSync(dirname(box.path(name)), { recursive: true });
  make(box.path(target), box.path(name));
}

/** Each makes an ignored place the same file as one that is read, and returns the latter. */
const LINKED_PLACES = {
  'a link to the user file': (box) => {
    link(box, '~/.claude/mcp.json', '~/.claude.json');
    register(box, { user: SERVERS.mcpServers });
    return '~/.claude.json';
  },
  'two links and a chain': (box) => {
    register(box, { user: SERVERS.mcpServers });
    link(box, '~/.claude/mcp.json', '~/.claude.json');
    link(box, '~/.claude/.mcp.json', '~/.claude.json');
    link(box, '.claude/mcp.json', '~/.claude/mcp.json');
    return '~/.claude.json';
  },
  "a hard link to Cursor's file": (box) => {
    link(box, '~/.claude/mcp.json', box.write('~/.cursor/mcp.json', SERVERS), linkSync);
    return '~/.cursor/mcp.json';
  },
  "the target of Cursor's link": (box) => {
    link(box, '~/.cursor/mcp.json', box.write('~/.claude/mcp.json', SERVERS));
    return '~/.cursor/mcp.json';
  },
  'a linked folder of a client that is not installed': (box) => {
    box.write('.cursor/mcp.json', SERVERS);
    link(box, '.claude', '.cursor');
    return '.cursor/mcp.json';
  },
  "a link to another project's file": (box) => {
    box.write('~/.claude.json', { projects: { [box.path('~/other')]: {} } });
    link(box, '~/.claude/mcp.json', box.write('~/other/.mcp.json', SERVERS));
    return '~/other/.mcp.json';
  },
  "VS Code's file, linked to one with another key": (box) => {
    link(box, '~/.config/Code/User/mcp.json', box.write('~/.cursor/mcp.json', SERVERS));
    return '~/.cursor/mcp.json';
  },
};

test.each(Object.keys(LINKED_PLACES))('an ignored place that is %s raises nothing, and is not edited', async (name) => {
  const box = scratch();
  register(box);
  const file = LINKED_PLACES[name](box);
  const before = box.read(file);
  for (const client of [undefined, 'claude-code']) {
    const states = look(box, { client }).clientConfigs.flatMap(({ resolution }) =>
      resolution.entries.map(({ state }) => state),
    );
    expect(states).not.toContain('ignored');
  }
  expect(await box.mcptether(['fix', '--yes', '--shared', '--no-probe'])).toMatchObject({ code: 0, stderr: '' });
  expect(box.read(file)).toBe(before);
});

test('two paths to a file that nobody reads are one ignored entry, and a loop of links is none', () => {
  const box = scratch();
  register(box);
  link(box, '.claude/mcp.json', box.write('~/.claude/mcp.json', SERVERS));
  link(box, '~/.claude/.mcp.json', '~/.claude/.mcp.json');
  const found = look(box);
  expect([found.server('hub').main.entries.map(({ scope }) => scope), found.said]).toEqual([['user'], []]);
});

test.each([
  ['claude-code', '~/.claude.json', '.mcp.json', SERVERS],
  ['cursor', '~/.cursor/mcp.json', '.cursor/mcp.json', SERVERS],
  ['gemini-cli', '~/.gemini/settings.json', '.gemini/settings.json', SERVERS],
  ['copilot-cli', '~/.copilot/mcp-config.json', '.mcp.json', SERVERS],
  ['vscode', '~/.config/Code/User/mcp.json', '.vscode/mcp.json', { servers: SERVERS.mcpServers }],
  ['codex', '~/.codex/config.toml', '.codex/config.toml', '[mcp_servers.hub]\ncommand = "a"\n'],
  [
    'opencode',
    '~/.config/opencode/opencode.json',
    'opencode.json',
    { mcp: { hub: { type: 'local', command: ['a'] } } },
  ],
])("for %s, a project's link to the user's file is the user's one entry", (client, user, project, content) => {
  const box = scratch();
  link(box, project, box.write(user, content));
  const { entries } = look(box, { client, trust: true }).server('hub').main;
  expect(entries).toMatchObject([{ scope: 'user', state: 'active', file: box.path(user) }]);
});

test('one file that two clients read is one row', () => {
  const box = scratch();
  link(box, '~/.cursor/mcp.json', box.write('~/.claude.json', SERVERS));
  expect(look(box).servers.map(({ adapter, sharedWith }) => [adapter.id, sharedWith])).toEqual([
    ['claude-code', ['cursor']],
  ]);
});
