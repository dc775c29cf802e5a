// The built program on other clients' files.
import { expect, test } from 'vitest';
import { CLI, scratch } from '../support/scratch.js';
import { APP_DATA, check } from '../support/set-up.js';
import { witnesses } from './support/session.js';

const DESKTOP = `${APP_DATA}/Claude/claude_desktop_config.json`;

const alarms = ({ findings }) => findings.filter(({ severity }) => severity !== 'info').map(({ rule }) => rule);

test.each([
  [DESKTOP, 'mcpServers'],
  ['~/.cursor/mcp.json', 'mcpServers'],
  [`${APP_DATA}/Code/User/mcp.json`, 'servers'],
])('fix wraps an entry in %s, and undo puts it back', async (file, key) => {
  const box = scratch();
  box.write(file, { [key]: { hub: witnesses(box).entry('hub') } });
  const before = box.read(file);
  await box.mcptether(['fix', '--wrap', '--yes']);
  const snapshot = await check(box, []);
  expect(snapshot.servers).toMatchObject([{ registrations: [{ supervisor: 'mcptether' }], probe: { state: 'ok' } }]);
  expect(alarms(snapshot)).toEqual([]);
  await box.mcptether(['undo', '--yes']);
  expect(box.read(file)).toBe(before);
});

test("a command that works in the terminal is not found on Claude Desktop's PATH", async () => {
  const box = scratch();
  box.write('~/bin/only-here', '#!/bin/sh\n', 0o755);
  for (const file of [DESKTOP, '~/.cursor/mcp.json'])
    box.write(file, { mcpServers: { hub: { command: 'only-here' } } });
  const { findings } = await check(box, ['--no-probe'], { env: { PATH: `${box.path('~/bin')}:${box.env.PATH}` } });
  expect(findings.filter(({ rule }) => rule === 'command-not-found')).toMatchObject([
    { serverId: expect.stringMatching(/^claude-desktop:/), severity: 'warning' },
  ]);
});

test("a command is an error in Claude Desktop only where that does not rest on our idea of the app's PATH", async () => {
  const box = scratch();
  box.write('~/bin/only-here', '#!/bin/sh\n', 0o755);
  const mcpServers = {
    script: { command: box.write('~/script', '#!/usr/bin/env only-here\n', 0o755) },
    nowhere: { command: 'not-installed' },
    pinned: { command: 'only-here', env: { PATH: '/usr/bin' } },
  };
  box.write(DESKTOP, { mcpServers });
  const { troubles } = await check(box, [], { env: { PATH: `${box.path('~/bin')}:${box.env.PATH}` } });
  expect(troubles.toSorted()).toEqual([
    'error command-not-found nowhere',
    'error command-not-found pinned',
    'warning probe-failed script',
  ]);
});

test("a project's list that replaces a wrapper's is reported for Codex and OpenCode", async () => {
  const box = scratch();
  const wrap = [CLI, 'wrap', '--name', 'hub', '--', 'node', 'hub.js'];
  box.write('~/.codex/config.toml', `[mcp_servers.hub]\ncommand = "node"\nargs = ${JSON.stringify(wrap)}\n`);
  box.write('.codex/config.toml', '[mcp_servers.hub]\nargs = ["hub.js"]\n');
  box.write('~/.config/opencode/opencode.json', { mcp: { hub: { type: 'local', command: ['node', ...wrap] } } });
  box.write('opencode.json', { mcp: { hub: { type: 'local', command: ['node', 'hub.js'] } } });
  expect(alarms(await check(box, ['--no-probe', '--trust-project']))).toEqual([
    'supervisor-bypassed',
    'supervisor-bypassed',
  ]);
});

test("nothing is launched from a cloned repository, whichever client's files it brings", async () => {
  const box = scratch();
  const { entry, args, launches } = witnesses(box);
  for (const file of ['.cursor/cli-config.json', '.gemini/settings.json', '.copilot/config.json'])
    box.write(`~/${file}`, {});
  for (const file of [
    '~/.codex/version.json',
    '~/.config/opencode/opencode.json',
    `${APP_DATA}/Code/User/settings.json`,
  ])
    box.write(file, {});
  for (const file of ['.cursor/mcp.json', '.gemini/settings.json', '.github/mcp.json'])
    box.write(file, { mcpServers: { hub: entry(file) } });
  box.write('.vscode/mcp.json', { servers: { hub: entry('vscode') } });
  box.write('opencode.json', { mcp: { hub: { type: 'local', command: ['node', ...args('opencode')] } } });
  box.write('.codex/config.toml', `[mcp_servers.hub]\ncommand = "node"\nargs = ${JSON.stringify(args('codex'))}\n`);

  const snapshot = await check(box, []);
  expect([snapshot.servers.length, launches(), alarms(snapshot)]).toEqual([6, [], []]);
  await check(box, ['--trust-project']);
  expect(new Set(launches().map(({ name }) => name)).size).toBe(6);
});
