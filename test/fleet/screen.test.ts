import { mkdirSync, rmSync } from 'node:fs';
import { createElement } from 'react';
import { expect, test, vi } from 'vitest';
import { openSavedSnapshots } from '../../src/commands/shared/saved-snapshot.js';
import { FleetWatcher } from '../../src/monitor/fleet-watcher.js';
import { App } from '../../src/ui/app.js';
import { FleetApp } from '../../src/ui/fleet-app.js';
import { scratch } from '../support/scratch.js';
import { names, NOW } from '../support/snapshots.js';
import { driveApp } from '../ui/open.js';
import { broken, healthy, KEPT, minutesBefore } from './hosts.js';

const SCREEN = { columns: 80, rows: 24, timers: ['setInterval', 'clearInterval'] };

/** The screen on real files, at 80x24. `reload` lets it look at them again. */
async function openFiles(snapshots, path = 'fleet') {
  const box = scratch();
  mkdirSync(box.path('fleet'));
  for (const snapshot of snapshots) box.write(`fleet/${snapshot.host}.json`, snapshot);
  let clock = () => NOW;
  const { kind, feed, idle } = await openSavedSnapshots([path], {}, { ...box.host, now: () => clock() });
  const appOf = (now) => {
    clock = now;
    return kind === 'fleet'
      ? createElement(FleetApp, { fleetFeed: feed, paths: [path], env: {}, now })
      : createElement(App, { feed, saved: path, actions: {}, bell: false, env: {}, now });
  };
  const view = await driveApp(appOf, SCREEN);
  const rows = () =>
    view.lines().flatMap((line) => /^│[▸ ]([✔✖▲?–] .*?) *[│┃]$/.exec(line)?.[1].replace(/ +/g, ' ') ?? []);
  async function reload() {
    await idle();
    await view.wait(2000);
    await idle();
    await view.wait(100);
    await idle();
  }
  return { ...view, box, rows, reload };
}

test('a few hosts show with their ages and all their servers, worst first', async () => {
  const view = await openFiles([healthy('db', { takenAt: minutesBefore(NOW, 180) }), broken('web', KEPT)]);
  expect(view.lines()[0]).toMatch(/2 hosts +4 servers +✖ 1 error/);
  expect(view.rows()).toEqual([
    '✖ web api kept current just now 1 error',
    '✖ hub ✖ gone an agent lost it',
    '✔ notes ● up',
    '✔ db api saved 3h ago 2 servers',
    '✔ hub ● up',
    '✔ notes ● up',
  ]);
  expect(view.text()).toMatch(/Lost on web\.\s+→ Mend disconnected/);
});

test('of 200 hosts only the servers in trouble have rows, until z or a filter asks for more', async () => {
  const view = await openFiles([...names(199, 'web').map((host) => healthy(host)), broken('zone')]);
  const shown = () => view.rows().map((row) => row.split(' ')[1]);
  expect(shown().slice(0, 4)).toEqual(['zone', 'hub', 'web_1', 'web_2']);
  await view.press('G');
  expect([view.selected(), view.text()]).toEqual(['web_199', expect.stringContaining('201/201')]);
  await view.press('z');
  expect([view.selected(), view.text()]).toEqual(['web_199', expect.stringContaining('598/600')]);
  await view.press('z', '/', 'WEB_42');
  expect(shown()).toEqual(['web_42']);
  await view.press(' not', 'Enter');
  expect(shown()).toEqual(['web_42', 'notes']);
  await view.press('/', 'Ctrl-U', 'code');
  expect(view.text()).toContain('Nothing matches /code');
});

test("Enter opens that host's own snapshot, actions are refused, and Esc comes back", async () => {
  const view = await openFiles([broken('db'), broken('web')]);
  await view.press('f');
  expect(view.text()).toContain('f needs the live machine');
  await view.press('j', 'j', 'j', 'j', 'Enter');
  expect(view.lines()[0]).toContain('web, just now');
  expect([view.text().includes('Lost on web'), view.text().includes('Lost on db')]).toEqual([true, false]);
  await view.press('Enter', 'r');
  expect(view.text()).toContain('r needs the live machine');
  await view.press('Esc');
  expect(view.text()).toContain('1 Scopes');
  await view.press('Esc');
  expect(view.text()).toMatch(/Hosts[^]*▸✖ +hub[^]*web\/hub +Lost on web/);
});

test('files appear, change and vanish, and the cursor stays with its host', async () => {
  const view = await openFiles([]);
  const hosts = () =>
    view
      .rows()
      .filter((row) => row.includes('saved'))
      .map((row) => row.split(' ', 2).join(' '));
  expect(view.text()).toMatch(/nothing to check[^]*No snapshot \(\*\.json\) is in fleet yet/);
  for (const host of ['a', 'b', 'c']) view.box.write(`fleet/${host}.json`, healthy(host));
  await view.reload();
  await view.press('j', 'j', 'j');
  view.box.write('fleet/c.json', broken('c'));
  rmSync(view.box.path('fleet/a.json'));
  await view.reload();
  expect([hosts(), view.selected()]).toEqual([['✖ c', '✔ b'], 'b']);

  await view.press('Enter');
  view.box.write('fleet/b.json', broken('b'));
  await view.reload();
  expect(view.text()).toMatch(/1 Scopes[^]*✖ 1 error|✖ 1 error[^]*1 Scopes/);
  rmSync(view.box.path('fleet/b.json'));
  await view.reload();
  expect([hosts(), view.text()]).toEqual([['✖ c'], expect.stringContaining('fleet/b.json is no longer there')]);
});

test.each(['fleet', 'fleet/web.json'])(
  '--from %s loses every tick while the file is stopped or damaged',
  async (path) => {
    const view = await openFiles([healthy('web', KEPT)], path);
    expect(view.lines()[0]).toContain('✔ no errors');
    await view.wait(3 * 60_000);
    await view.reload();
    expect([view.text().includes('✔'), view.lines()[0]]).toEqual([false, expect.stringContaining('out of date')]);

    view.box.write('fleet/web.json', healthy('web', { ...KEPT, takenAt: minutesBefore(NOW, -3) }));
    await view.reload();
    expect(view.lines()[0]).toContain('✔ no errors');

    view.box.write('fleet/web.json', '{"version": 1,');
    await view.reload();
    expect([view.text().includes('✔'), view.text()]).toEqual([false, expect.stringContaining('notes')]);
  },
);

test('while a folder hangs the keys work and no tick stays, and the screen catches up when it answers', async () => {
  const readings = ['db', 'web'].map((host) => ({ file: `${host}.json`, snapshot: healthy(host) }));
  const files = { read: vi.fn(async () => readings) };
  const fleetFeed = new FleetWatcher(files, () => NOW);
  await fleetFeed.poll();
  const view = await driveApp((now) => createElement(FleetApp, { fleetFeed, paths: ['.'], env: {}, now }), SCREEN);
  let answer;
  files.read.mockImplementationOnce(() => new Promise((resolve) => (answer = resolve)));
  await view.wait(13_000);
  expect([view.text().includes('✔'), files.read.mock.calls.length]).toEqual([false, 2]);
  expect(view.text()).toMatch(/has hung[^]*Check the network folder/);
  await view.press('/', 'web');
  expect(view.selected()).toBe('web');

  answer(readings);
  await fleetFeed.idle();
  await view.wait(100);
  expect(view.lines()[0]).toContain('✔ no errors');
});

test.each([
  [200, 50],
  [60, 14],
  [30, 8],
  [8, 3],
  [1, 1],
])('the list and its help fit %ix%i', async (columns, rows) => {
  const view = await openFiles([broken('a-host-with-a-very-long-name.eu-west.example.internal'), healthy('db')]);
  await view.resize(columns, rows);
  for (const key of ['j', 'r', '?']) {
    await view.press(key);
    expect(view.lines().length).toBe(rows);
    expect(view.lines().filter((line) => line.length > columns)).toEqual([]);
  }
});

test('servers of one name are told apart by their clients, and one that never started was not lost', async () => {
  const web = broken('web');
  const [hub, notes] = ['hub', 'notes'].map((name) => web.servers.find((one) => one.name === name));
  const view = await openFiles([
    { ...web, servers: [{ ...hub, state: 'failed' }, notes, { ...notes, id: 'second', client: 'codex' }] },
  ]);
  await view.resize(120, 24);
  expect(view.rows().slice(1).sort()).toEqual([
    '✔ notes (claude-code) ● up',
    '✔ notes (codex) ● up',
    '✖ hub ✖ failed did not start',
  ]);
});
