// The built program in tmux, as a person uses it.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, isRunning, scratch } from '../support/scratch.js';
import { check, direct, register, starts } from '../support/set-up.js';
import { thirteen } from '../support/snapshots.js';
import { PYTHON } from './support/claude.js';
import { openMonitor } from './support/monitor.js';
import { startTerminal } from './support/tmux.js';

test('in the demo, r restarts, f clears every finding, undo brings the files back, and quitting cleans up', async () => {
  const box = scratch();
  const demo = openMonitor(box, ['demo'], { env: { TMPDIR: box.base } });
  await demo.shows('3 errors');
  await demo.shows(/browser +back in/);
  const home = join(
    box.base,
    readdirSync(box.base).find((name) => name.startsWith('mcptether-demo-')),
  );
  const files = () =>
    ['.claude.json', 'code/api/.mcp.json', 'code/api/launcher.py'].map((file) =>
      readFileSync(join(home, file), 'latin1'),
    );
  const original = files();
  const select = async (name) => {
    // One Esc takes away a notice, and the next the filter.
    await expect.poll(() => (demo.press('Escape'), demo.screen()), { interval: 200 }).toMatch(/knowledge[^]*notes/);
    demo.type(`/${name}\r`);
    await demo.shows(new RegExp(`^ ${name} .*registered`, 'm'));
  };
  /** Answers the question that a key brings up, and closes the report that follows. */
  const confirm = async (key, question, changed) => {
    demo.press(key);
    await demo.shows(question);
    await demo.shows(/y \w+ +.*n no/);
    demo.press('y');
    await expect.poll(changed).toBe(true);
    await demo.shows(/^ Esc back *$/m);
    demo.press('Escape');
    await demo.shows('r restart');
  };

  await confirm('f', 'Repair agent-hub', () => files()[0] !== original[0]);
  await demo.shows(/agent-hub +● up .*mcptether/);
  await select('knowledge');
  await confirm('f', 'reindex_all', () => files()[2] !== original[2]);
  await demo.shows('113/113');
  await select('browser');
  await expect.poll(() => demo.screen().split('\n')[0]).not.toMatch(/\d error|\d warning/);
  demo.press('r');
  await demo.shows(/✔ browser of agent /);

  await confirm('u', 'launcher.py', () => files()[2] === original[2]);
  await confirm('u', '.claude.json', () => files()[0] === original[0]);
  expect(files()).toEqual(original);

  demo.press('s');
  await demo.shows('Saved');
  const saved = box.path(readdirSync(box.project)[0]);
  expect(statSync(saved).mode & 0o777).toBe(0o600);
  expect(box.read(saved)).not.toContain('demo-token');
  const { agents, servers } = JSON.parse(box.read(saved));
  demo.press('q');
  await expect.poll(() => existsSync(home)).toBe(false);
  await expect
    .poll(() =>
      [...agents, ...servers.flatMap(({ instances }) => instances.flatMap(({ tree }) => tree))].filter(({ pid }) =>
        isRunning(pid),
      ),
    )
    .toEqual([]);
  await openMonitor(box, ['--from', saved]).shows(/knowledge +\d+\/113/);
});

const SERVER = `import os
from mcp.server.fastmcp import FastMCP
server = FastMCP("hub")
ALL = [f"tool_{n}" for n in range(1, 114)]
if os.environ.get("STRIP"):
    from launcher import ESSENTIAL_TOOLS
    ALL = [name for name in ALL if name in ESSENTIAL_TOOLS]
for name in ALL:
    server.add_tool(lambda: "done", name=name)
server.run()
`;
const names = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => `tool_${from + at}`);

test.each([
  ['its launcher strips', {}, {}],
  ['it strips itself', { STRIP: '1' }, { auditEnv: { STRIP: '' } }],
])('a Python server of 113 tools, of which %s 17', async (_, env, hub) => {
  const box = scratch();
  const allow = (last) =>
    box.write(
      'launcher.py',
      `ESSENTIAL_TOOLS: set[str] = {\n${names(1, last)
        .map((name) => `    "${name}",\n`)
        .join('')}}\n`,
    );
  register(box, { local: { hub: { command: PYTHON, args: ['-B', box.write('hub.py', SERVER)], env } } });
  box.write('.mcptether.json', { servers: { hub } });
  allow(96);
  const whitelist = ['--whitelist', 'launcher.py#ESSENTIAL_TOOLS'];
  const failed = await check(box, whitelist);
  expect([failed.code, failed.finding('tool-not-whitelisted').tools]).toEqual([1, names(97, 113)]);
  const monitor = openMonitor(box, whitelist);
  await monitor.shows('96/113');
  allow(113);
  await monitor.shows('113/113');
  // The server imports the list and computes its tools' names, so a full list alone does not show that it strips none.
  expect((await check(box, whitelist)).troubles).toEqual(['error not-audited hub']);
  box.write('all.txt', names(1, 113).join('\n'));
  box.write('.mcptether.json', { servers: { hub: { ...hub, registered: 'all.txt' } } });
  expect((await check(box, whitelist)).code).toBe(0);
});

test('a new error flags the tmux window; when the terminal goes, the monitor and its probe end', async () => {
  const box = scratch();
  const mute = direct('mute', { MUTE: '1', LINGER: '1', MARK: box.path('starts'), OPAQUE: 'PLANTED-value' });
  register(box, { user: { mute } });
  const monitor = openMonitor(box);
  await expect.poll(() => starts(box)).toHaveLength(1);
  monitor.tmux('new-window', 'cat');
  register(box, { user: { mute, absent: { command: 'no-such-program' } } });
  await expect
    .poll(() => monitor.tmux('display', '-p', '-t', ':0', '#{window_bell_flag} #{pane_title}'))
    .toMatch(/^1 .*absent/);
  monitor.tmux('kill-server');
  await expect.poll(() => [monitor.pid, starts(box)[0].pid].filter(isRunning)).toEqual([]);
});

test('through keys, Ctrl-Z and resizes it shows what a fresh start does, and leaves the shell its screen', async () => {
  const box = scratch();
  const saved = box.write('saved.json', thirteen());
  const shell = startTerminal(box, ['bash', '--norc'], { columns: 100, rows: 30 });
  const resize = (columns, rows) => shell.tmux('resize-window', '-x', String(columns), '-y', String(rows));
  shell.type(`echo BEFORE; '${process.execPath}' '${CLI}' --from '${saved}'\r`);
  await shell.shows('Overview');
  shell.press('C-z');
  await shell.shows('Stopped');
  resize(70, 20);
  shell.type('fg\r');
  await shell.shows('Overview');
  for (const [columns, rows] of [
    [50, 12],
    [130, 45],
    [20, 5],
    [90, 26],
  ]) {
    resize(columns, rows);
    shell.press('j', 'k');
  }

  const fresh = openMonitor(box, ['--from', saved], { columns: 90, rows: 26 });
  await fresh.shows('q quit');
  const visible = (terminal) => terminal.tmux('capture-pane', '-p');
  await expect.poll(() => visible(shell)).toBe(visible(fresh));
  shell.press('q');
  await shell.shows('BEFORE');
  expect(shell.tmux('capture-pane', '-p', '-S', '-')).not.toMatch(/[│╭╰]/);
});
