import { once } from 'node:events';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { proposeRepairs } from '../../src/repair/propose.js';
import { INSTALLATION, innerOf, NODE, setUp, textOf } from './support/set-up.js';

test('--all-projects covers the projects that clients have recorded, and without it fix counts them', async () => {
  const box = setUp();
  const [shop, web] = ['shop', 'web'].map((name) => dirname(box.write(`~/${name}/README`, '')));
  const project = { hasTrustDialogAccepted: true, mcpServers: { hub: box.direct() } };
  box.claude({ projects: { [shop]: project, [box.path('~/gone')]: project } });
  box.write('~/.codex/config.toml', `[projects."${web}"]\ntrust_level = "trusted"\n`);
  const shared = box.write('~/web/.codex/config.toml', `[mcp_servers.db]\ncommand = "${NODE}"\nargs = ["db.js"]\n`);
  const contents = () => ['~/.claude.json', shared].map((file) => box.read(file));
  const original = contents();

  expect(await box.fix('--wrap', '--yes')).toContain('2 servers in 2 other projects');
  await box.fix('--wrap', '--shared', '--all-projects', '--yes');
  const { projects } = box.json('~/.claude.json');
  expect(Object.values(projects).map(({ mcpServers }) => innerOf(mcpServers.hub))).toEqual([box.server, undefined]);
  expect(box.read(shared)).toContain('"wrap"');
  await box.fix('--unwrap', '--shared', '--all-projects', '--yes');
  expect(contents()).toEqual(original);
});

test('--local wraps a shared server for one user, with no conflict until the shared entry changes', async () => {
  const box = setUp();
  box.write('.mcp.json', { mcpServers: { hub: box.direct() } });
  box.claude({ trusted: false });
  expect(await box.fix('--local', '--yes')).toContain('not approved');
  box.claude({ approved: ['hub'] });
  await box.fix('--local', '--yes');
  expect(innerOf(box.local())).toEqual(box.server);
  expect(await box.problems('--production')).toEqual([]);
  expect(await box.fix('--local', '--yes')).toContain('Nothing to repair');

  box.write('.mcp.json', { mcpServers: { hub: box.direct({ env: { NEW: 'one' } }) } });
  expect(await box.problems('--production')).toEqual(['scope-conflict']);
  box.write('.mcp.json', { mcpServers: { hub: box.direct() } });
  await box.fix('--unwrap', '--yes');
  expect(box.local()).toBeUndefined();
});

test('--fast-start and --lazy are written once, and a running agent is listed for a reconnect', async () => {
  const box = setUp();
  box.claude({ user: box.direct() });
  const agent = box.start(NODE, [box.write('~/bin/claude', 'console.log(); setInterval(() => {}, 1000);')]);
  await once(agent.stdout, 'data');
  expect(await box.fix('--wrap', '--fast-start', '--yes')).toMatch(
    new RegExp(`Still to reconnect Claude Code ${agent.pid} in \\S+: hub For Claude Code, run /mcp reconnect hub`),
  );
  await box.fix('--wrap', '--lazy', '--yes');
  await box.fix('--wrap', '--lazy', '--yes');
  expect(box.user().args.join(' ')).toContain('wrap --name hub --fast-start --lazy -- ');
  expect(await box.undo()).toContain('If Claude Code is running, run /mcp reconnect hub');
});

test('a server that is too slow for its client gets --fast-start', async () => {
  const box = setUp();
  box.claude({ user: box.wrapped() });
  const offer = await proposeRepairs(box.readInput('misses-first-turn'), box.host, INSTALLATION, { asked: 'yes' });
  expect(textOf(offer)).toContain('Add --fast-start to the wrapper of hub');
  expect(textOf(offer)).toContain('Keep it open until the tools have come');
});
