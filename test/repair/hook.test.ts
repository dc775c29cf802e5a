import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { direct, register } from '../support/set-up.js';

const SETTINGS = '~/.claude/settings.json';
const group = (command) => ({ hooks: [{ type: 'command', command }] });
const fix = (box, ...args) => box.mcptether(['fix', '--hook', ...args]);
const commands = (box, event, file = SETTINGS) =>
  JSON.parse(box.read(file)).hooks[event].flatMap(({ hooks }) => hooks.map(({ command }) => command));

test("fix --hook shows a diff, keeps the user's hooks and servers, changes nothing twice, and is undone", async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') }, local: { hub: direct('other') } });
  box.write(SETTINGS, { model: 'x', hooks: { PostToolBatch: [group('notify hook hunter2')], Stop: [group('bell')] } });
  const before = [box.read(SETTINGS), box.read('~/.claude.json')];
  const { stdout } = await fix(box);
  expect(stdout).toMatch(/hooks › PostToolBatch[^]*\+ +"command": ".*cli\.js hook"/);
  expect([stdout.includes('hunter2'), box.read(SETTINGS)]).toEqual([false, before[0]]);

  expect((await fix(box, '--yes')).code).toBe(0);
  const ours = expect.stringMatching(/cli\.js hook$/);
  expect(['PostToolBatch', 'UserPromptSubmit', 'Stop'].map((event) => commands(box, event))).toEqual([
    ['notify hook hunter2', ours],
    [ours],
    ['bell'],
  ]);
  const installed = box.read(SETTINGS);
  expect([(await fix(box, '--yes')).stdout, box.read(SETTINGS)]).toEqual(['Nothing to repair.\n', installed]);

  expect((await box.mcptether(['undo', '--server', 'hub', '--yes'])).code).toBe(2);
  await box.mcptether(['undo', '--yes']);
  expect([box.read(SETTINGS), box.read('~/.claude.json')]).toEqual(before);
});

test('a hook of ours keeps its flags, gains --stop, and is pointed here if its program has gone', async () => {
  const box = scratch();
  const gone = '/gone/bin/node /gone/mcptether/dist/cli.js hook --stop';
  const hooks = { PostToolBatch: [group('mcptether hook --server hub')], UserPromptSubmit: [group(gone)] };
  box.write(SETTINGS, { hooks });
  await fix(box, '--stop', '--yes');
  expect([commands(box, 'PostToolBatch'), commands(box, 'UserPromptSubmit')]).toEqual([
    ['mcptether hook --stop --server hub'],
    [expect.stringMatching(/^(?!.*\/gone\/).*cli\.js hook --stop$/)],
  ]);
  expect((await fix(box, '--yes')).stdout).toBe('Nothing to repair.\n');
});

test("with --project it goes in that project's local settings, and --wrap is done with it", async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  await fix(box, '--project', '.', '--wrap', '--yes');
  expect(commands(box, 'PostToolBatch', '.claude/settings.local.json')).toHaveLength(1);
  expect([existsSync(box.path(SETTINGS)), box.read('~/.claude.json').includes('"wrap"')]).toEqual([false, true]);
});

test('fix --unhook shows a diff, gives back the settings from before --hook, and is undone', async () => {
  const box = scratch();
  const unhook = (...args) => box.mcptether(['fix', '--unhook', ...args]);
  register(box, { user: { hub: direct('hub') }, local: { hub: direct('other') } });
  const before = [box.read(box.write(SETTINGS, '{\n  "model": "x"\n}\n')), box.read('~/.claude.json')];
  await fix(box, '--stop', '--yes');
  const installed = box.read(SETTINGS);
  expect((await unhook()).stdout).toMatch(/hooks › PostToolBatch[^]*- +"command": ".*cli\.js hook --stop"/);
  expect(box.read(SETTINGS)).toBe(installed);

  expect((await unhook('--yes')).code).toBe(0);
  expect([box.read(SETTINGS), box.read('~/.claude.json')]).toEqual(before);
  expect((await unhook('--yes')).stdout).toBe('Nothing to repair.\n');
  await box.mcptether(['undo', '--yes']);
  expect(box.read(SETTINGS)).toBe(installed);
});

test("fix --unhook keeps the user's hooks, and a command that does more than run ours", async () => {
  const box = scratch();
  const mixed = { hooks: [...group('bell').hooks, ...group('/gone/mcptether/dist/cli.js hook').hooks] };
  const kept = [group('other hook'), group('cd / && mcptether hook')];
  box.write(SETTINGS, { hooks: { Stop: [mixed], PostToolBatch: [...kept, group('mcptether hook --server hub')] } });
  const { stdout } = await box.mcptether(['fix', '--unhook', '--yes']);
  expect(stdout).toContain('runs more than mcptether hook');
  expect(JSON.parse(box.read(SETTINGS)).hooks).toEqual({ Stop: [group('bell')], PostToolBatch: kept });
});

test('fix --unhook keeps to --project, needs --shared for a shared file, and goes on past a broken one', async () => {
  const box = scratch();
  const files = [SETTINGS, '.claude/settings.local.json', '.claude/settings.json'];
  for (const file of files) box.write(file, { hooks: { PostToolBatch: [group('mcptether hook')] } });
  const unhook = (...args) => box.mcptether(['fix', '--unhook', '--yes', ...args]);
  const hooked = () => files.map((file) => box.read(file).includes('mcptether'));
  expect((await unhook('--project', '.')).stdout).toContain('Add --shared');
  expect(hooked()).toEqual([true, false, true]);
  box.write(files[1], '{ "hooks": ');
  expect(await unhook('--shared')).toMatchObject({ code: 2, stdout: expect.stringContaining('cannot be read') });
  expect(hooked()).toEqual([false, false, false]);
});

test.each([
  ['{ "hooks": ', 'does not parse'],
  ['{ "hooks": [] }', 'not an object'],
  ['{ "hooks": { "UserPromptSubmit": {} } }', 'not a list'],
])('settings of %s are left alone, with exit 2', async (content, words) => {
  const box = scratch();
  box.write(SETTINGS, content);
  expect(await fix(box, '--yes')).toMatchObject({ code: 2, stdout: expect.stringContaining(words) });
  expect(box.read(SETTINGS)).toBe(content);
});

test.each([
  '--stop',
  '--hook --server hub',
  '--hook hub',
  '--hook --client codex',
  '--unhook hub',
  '--unhook --hook',
  '--unhook --stop',
])('fix %s is refused', async (line) => {
  const box = scratch();
  const { code } = await box.mcptether(['fix', '--yes', ...line.split(' ')]);
  expect([code, existsSync(box.path(SETTINGS))]).toEqual([2, false]);
});
