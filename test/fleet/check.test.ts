import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, scratch } from '../support/scratch.js';
import { broken, healthy, KEPT, minutesBefore } from './hosts.js';

const aged = (minutes) => ({ takenAt: minutesBefore(Date.now(), minutes) });

function twoHosts() {
  const box = scratch();
  box.write('fleet/a.json', healthy('web-1', aged(200)));
  box.write('fleet/b.json', broken('web-2', aged(5000)));
  return box;
}

async function report(box, ...args) {
  const { code, stdout } = await box.mcptether(['check', '--json', '--from', ...args]);
  const { hosts, findings } = JSON.parse(stdout);
  const files = hosts.flatMap(({ host, snapshots }) => snapshots.map(({ file, state }) => `${host} ${file} ${state}`));
  return { code, hosts, findings, files };
}

test.each([
  'check --from fleet',
  'check --from fleet/a.json fleet/b.json',
  'check --from fleet/a.json --from=fleet/b.json',
  'check --from fleet fleet/a.json link.json',
  '--from fleet/a.json fleet/b.json check',
  '--from fleet/a.json check --from fleet/b.json',
  '--from fleet/a.json fleet/b.json',
])('%s reports each host once, with its age and only its own faults', async (line) => {
  const box = twoHosts();
  symlinkSync('fleet/b.json', box.path('link.json'));
  const { code, stdout, stderr } = await box.mcptether(line.split(' '));
  const [header, worst, well, summary] = stdout.split('\n\n');
  expect([code, stderr, header]).toEqual([1, '', 'mcptether  2 hosts  2 files  4 servers']);
  expect(worst).toMatch(/^✖ web-2 {2}saved, 3d ago .*\n {2}hub [^]*disconnected: Lost on web-2[^]*✔ ok: notes$/);
  expect(well).toBe('✔ web-1  saved, 3h ago  ~/code/api  (fleet/a.json)\n  ✔ ok: hub, notes');
  expect(summary).toBe('✖ 1 error  (2 hosts)\n');
});

test('the JSON has every snapshot whole, and each finding with its host', async () => {
  const box = twoHosts();
  const { hosts, findings } = await report(box, 'fleet');
  expect(hosts.map(({ snapshots: [{ snapshot }] }) => snapshot)).toEqual(
    ['b', 'a'].map((name) => JSON.parse(box.read(`fleet/${name}.json`))),
  );
  expect(hosts[1].snapshots[0].ageSeconds).toBeGreaterThanOrEqual(200 * 60);
  expect(findings).toMatchObject([{ host: 'web-2', from: 'fleet/b.json', rule: 'disconnected', server: 'hub' }]);
});

test('JUnit, GitHub and status name the host, and a file that cannot be read', async () => {
  const box = twoHosts();
  box.write('fleet/c.json', healthy('web-2', { projects: ['/srv/shop'] }));
  box.write('fleet/d.json', '{');
  const run = (...args) => box.mcptether([...args, '--from', 'fleet']);
  const junit = (await run('check', '--format', 'junit')).stdout;
  const cases = junit.match(/<testcase [^>]*name="[^"]*"/g);
  expect([cases.length, new Set(cases).size]).toEqual([34, 34]);
  expect([...junit.matchAll(/classname="(.*?)".*\n *<failure type="(.*?)"/g)].map(([, ...found]) => found)).toEqual([
    ['d.json.mcptether', 'snapshot-unreadable'],
    ['web-2 (fleet/b.json).claude-code.hub', 'disconnected'],
  ]);
  expect((await run('check', '--format', 'github')).stdout.split('\n')).toEqual([
    expect.stringMatching(/^::error .*snapshot-unreadable::d.json: /),
    expect.stringMatching(/^::error .*disconnected::web-2 \(3d ago\): Lost on web-2/),
    'mcptether: ✖ 2 errors  (2 hosts, 1 unreadable file)',
    '',
  ]);
  expect(await run('status', '--exit-code')).toEqual({ code: 1, stdout: 'mcp 5/6 ✖ web-2/hub gone +1\n', stderr: '' });
});

test.each([
  ['half-written', JSON.stringify(healthy('db')).slice(0, 200), 'cannot be read'],
  ['empty', '', 'it is empty'],
  ['binary', Buffer.from([0x1f, 0x8b, 8, 0, 0xff, 0x1b]), 'cannot be read'],
  ['foreign', { name: 'a-package' }, 'is not a mcptether snapshot'],
  ['damaged', healthy('db', { servers: [{}] }), 'servers.0.id'],
  ['from a later release', { ...healthy('db'), version: 2 }, 'Upgrade mcptether'],
  ['missing', undefined, 'does not exist'],
])('a file that is %s is named and fails the check, and the rest are judged', async (_, content, cause) => {
  const box = scratch();
  box.write('good.json', healthy('web'));
  if (content !== undefined) box.write('bad.json', content);
  const { code, files, findings } = await report(box, 'bad.json', 'good.json');
  expect([code, files]).toEqual([1, ['null bad.json unreadable', 'web good.json saved']]);
  expect(findings).toMatchObject([
    { rule: 'snapshot-unreadable', message: expect.stringMatching(`bad.json.*${cause}`) },
  ]);
  expect(await box.mcptether(['check', '--from', 'bad.json'])).toMatchObject({ code: 2, stdout: '' });
});

test('a mistyped command after the files is a wrong command line, unless a file has that name', async () => {
  const box = scratch();
  box.write('a.json', healthy('a'));
  expect(await box.mcptether(['--from', 'a.json', 'chek'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean check?'),
  });
  box.write('chek', healthy('b'));
  expect(await box.mcptether(['--from', 'a.json', 'chek'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 hosts'),
  });
});

test('a folder gives its *.json without temporary files, and an empty one is no pass', async () => {
  const box = scratch();
  for (const name of ['.a.json.1f.tmp', '._a.json', 'a.json~', 'a.json.tmp', 'README', 'old/b.json'])
    box.write(`fleet/${name}`, '{');
  for (const command of ['check', 'status']) {
    const stderr = 'mcptether: No snapshot (*.json) is in fleet.\n';
    expect(await box.mcptether([command, '--from', 'fleet'])).toEqual({ code: 2, stdout: '', stderr });
  }
  box.write('fleet/a.json', healthy('web'));
  expect(await report(box, 'fleet')).toMatchObject({ code: 0, files: ['web fleet/a.json saved'] });
});

test('an empty folder among others is no pass either: its share may not be mounted', async () => {
  const box = scratch();
  box.write('east/a.json', healthy('web'));
  mkdirSync(box.path('west'));
  expect(await report(box, 'east', 'west')).toMatchObject({
    code: 1,
    files: ['null west unreadable', 'web east/a.json saved'],
  });
});

test('the stored formats open: two with no host stay apart, and the file of a watch is long out of date', async () => {
  const box = scratch();
  const first = box.read(join(ROOT, 'test/e2e/stored/snapshot-1.json'));
  box.write('a/s.json', first);
  box.write('b/s.json', first);
  box.write('b/w.json', box.read(join(import.meta.dirname, 'stored/watch-1.json')));
  const { hosts, files } = await report(box, 'a', 'b');
  expect(files.toSorted()).toEqual(['null a/s.json saved', 'null b/s.json saved', 'web-1 b/w.json out-of-date']);
  expect(hosts.length).toBe(3);
});

test('a kept snapshot that has stopped is no pass, alone or among others, unless --max-age allows for it', async () => {
  const box = scratch();
  box.write('fleet/a.json', healthy('web', { ...KEPT, ...aged(30) }));
  for (const path of ['fleet', 'fleet/a.json']) {
    const { code, stdout } = await box.mcptether(['check', '--from', path]);
    expect([code, stdout.includes('✔'), stdout]).toEqual([1, false, expect.stringContaining('snapshot-out-of-date')]);
    expect((await box.mcptether(['check', '--from', path, '--max-age', '1d'])).code).toBe(0);
  }
  expect((await box.mcptether(['check', '--max-age', '1d'])).stderr).toContain(
    '--max-age cannot be used without --from',
  );
});

test('the names of hosts and files lose their control sequences', async () => {
  const box = scratch();
  box.write('fleet/a\x1b[2J\n::b.json', '{');
  box.write('fleet/c.json', broken('web\x1b[2J\n::x'));
  for (const format of ['text', 'github']) {
    const { stdout } = await box.mcptether(['check', '--from', 'fleet', '--format', format]);
    expect([stdout.includes('\x1b'), /^::[bx]/m.test(stdout), stdout.includes('web ::x')]).toEqual([
      false,
      false,
      true,
    ]);
  }
});
