import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { proposeRepairs } from '../../src/repair/propose.js';
import { entryOf, INSTALLATION, innerOf, setUp } from './support/set-up.js';

test('entries move from the ignored files to the matching scopes, and one undo puts them all back', async () => {
  const box = setUp();
  const files = [
    box.claude(),
    box.write('~/.claude/settings.json', { model: 'opus', mcpServers: { hub: box.direct({ env: { A: '${HOME}' } }) } }),
    box.write('.claude/settings.local.json', { mcpServers: { mine: box.direct() } }),
    box.write('.claude.json', { mcpServers: { ours: box.direct() } }),
  ];
  const originals = files.map(box.read);
  await box.fix('--yes', '--shared');
  expect(box.user()).toEqual(box.direct({ env: { A: '${HOME}' } }));
  expect(box.json('~/.claude.json').projects[box.project].mcpServers).toEqual({ mine: box.direct() });
  expect(box.json('.mcp.json')).toEqual({ mcpServers: { ours: box.direct() } });
  expect(box.json('~/.claude/settings.json')).toEqual({ model: 'opus', mcpServers: {} });
  expect(await box.problems()).toEqual([]);

  await box.undo();
  expect(files.map(box.read)).toEqual(originals);
  expect(existsSync(box.path('.mcp.json'))).toBe(false);
});

test('a moved entry does not come to hide a supervised one', async () => {
  const box = setUp();
  box.claude({ user: box.wrapped() });
  box.write('.claude/settings.local.json', { mcpServers: { hub: entryOf([...box.server, '-v']) } });
  await box.fix('--yes');
  expect(innerOf(box.local())).toEqual([...box.server, '-v']);
  expect(await box.problems()).toEqual([]);
});

test('under --production one run both moves and wraps', async () => {
  const box = setUp();
  box.write('~/.claude/settings.json', { mcpServers: { hub: box.direct() } });
  const proposal = await proposeRepairs(box.readInput('ignored-location'), box.host, INSTALLATION, {
    production: true,
    asked: 'yes',
  });
  await proposal.choices[0].run();
  expect(innerOf(box.user())).toEqual(box.server);
});

test('a copy of the real entry is dropped, and one that differs is left', async () => {
  const box = setUp();
  box.claude({ user: box.wrapped() });
  box.write('~/.claude/settings.json', { mcpServers: { hub: box.direct() } });
  const different = { mcpServers: { hub: box.direct({ env: { A: 'only here' } }) } };
  box.write('~/.claude/mcp.json', different);
  expect(await box.fix('--yes')).toContain('already has a different user entry');
  expect(box.json('~/.claude/settings.json').mcpServers).toEqual({});
  expect([box.json('~/.claude/mcp.json'), box.user()]).toEqual([different, box.wrapped()]);
});

test('an entry that came with an untrusted folder is never moved to where it would run', async () => {
  const box = setUp();
  const original = box.read(box.claude({ trusted: false }));
  box.write('.claude/settings.local.json', { mcpServers: { hub: box.direct() } });
  box.write('.claude.json', { mcpServers: { other: box.direct() } });
  symlinkSync(box.path('~/.claude.json'), box.path('.mcp.json'));
  expect((await box.fix('--yes', '--shared')).match(/not trusted yet/g)).toHaveLength(2);
  expect(box.read('~/.claude.json')).toBe(original);
});

test.each([
  ['does not parse', '{"mcpServers": {', 'does not parse'],
  ['has a comment, which makes the client drop it', '{"mcpServers": {} /* none */}', 'would not work'],
])('nothing is moved into a file that %s', async (_, text, reason) => {
  const box = setUp();
  box.claude();
  box.write('.mcp.json', text);
  box.write('.claude.json', { mcpServers: { hub: box.direct() } });
  expect(await box.fix('--yes', '--shared')).toContain(reason);
  expect([box.read('.mcp.json'), box.json('.claude.json').mcpServers.hub]).toEqual([text, box.direct()]);
});

test('a link to a file that does not exist yet stays a link', async () => {
  const box = setUp();
  mkdirSync(box.path('~/dotfiles'));
  symlinkSync('dotfiles/claude.json', box.path('~/.claude.json'));
  box.write('~/.claude/settings.json', { mcpServers: { hub: box.direct() } });
  await box.fix('--yes');
  expect(box.json('~/dotfiles/claude.json').mcpServers.hub).toEqual(box.direct());
});
