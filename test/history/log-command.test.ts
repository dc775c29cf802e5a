import { once } from 'node:events';
import { appendFileSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HistoryReader } from '../../src/monitor/history/history-reader.js';
import { CLI, scratch } from '../support/scratch.js';
import { direct, register } from '../support/set-up.js';
import { historyFiles, historyFolder, log, logged, record, store, storedText } from './support.js';

const HOUR = 3600_000;
const crashed = (at, fields) =>
  record(at, 'exited', { severity: 'warning', cause: 'killed', message: 'killed by SIGKILL', ...fields });

/** `hub` crashed in `api` two hours ago, and `db` in `shop` three days ago and just now. */
function night() {
  const box = scratch();
  const now = Date.now();
  const db = { server: 'db', project: '/srv/shop', wrapper: '2-a', client: 'codex', cause: 'out-of-memory' };
  store(box.host, [
    crashed(now - 2 * HOUR, { project: box.project, tool: 'search', stderr: ['last words'], client: 'claude-code' }),
    record(now - 2 * HOUR + 1500, 'restarted', { project: box.project, client: 'claude-code' }),
    crashed(now - 72 * HOUR, db),
    crashed(now - 60_000, db),
  ]);
  return box;
}

test('the summary comes first, then the timeline of every project, and only a name adds stderr', async () => {
  const box = night();
  const { code, stdout, stderr } = await log(box);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toContain(
    'hub  ~/api\n  1 crash\n    by cause: killed by SIGKILL ×1\n    by tool:  search ×1\n  1.5 s without tools\n',
  );
  expect(stdout).toMatch(
    /db {2}\/srv\/shop\n.*\d\d:\d\d:\d\d {2}hub .*~\/api +agent 7 .*exited during search: killed by SIGKILL\n.* db /s,
  );
  expect(stdout).not.toContain('last words');
  expect((await log(box, 'hub')).stdout).toContain('│ last words');
});

test.each([
  [[], ['hub', 'hub', 'db']],
  [['--since', '1h'], ['db']],
  [
    ['--since', '4d', 'db'],
    ['db', 'db'],
  ],
  [
    ['--server', 'hub'],
    ['hub', 'hub'],
  ],
  [
    ['--project', 'api'],
    ['hub', 'hub'],
  ],
  [['--project', '/srv/shop'], ['db']],
  [['--client', 'codex'], ['db']],
  [['--client', 'codex', 'hub'], []],
])('log %j', async (args, servers) => {
  expect((await logged(night(), ...args)).map(({ server }) => server)).toEqual(servers);
});

test.each([
  [['hbu'], 'no server called "hbu" is in the history or registered here. Did you mean hub?'],
  [['--server', 'nothing'], 'There are: db, hub.'],
  [['hub', '--server', 'db'], '"hub" is not one of the servers that --server names.'],
  [['--project', '/srv/gone'], '--project /srv/gone is neither a folder nor in the history.'],
  [['--since', '12'], 'Give a span such as 30m'],
  [['--since', '9999-01-01'], '--since is in the future'],
  [['--from', 'saved.json'], '--from cannot be used with log'],
])('log %j is refused', async (args, message) => {
  expect(await log(night(), ...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('an empty history and a quiet stretch each say what to do', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  expect(await log(box, 'hub')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^The history is empty.*fix --wrap/s),
  });
  expect(await log(box, '--json')).toEqual({ code: 0, stdout: '', stderr: '' });
  expect((await log(night(), 'hub', '--since', '1h')).stdout).toMatch(
    /^Nothing was recorded for hub in the last 1h.*--since 30d/,
  );
});

test('damaged lines and later records are counted, and edited text loses its control sequences', async () => {
  const box = scratch();
  const loud = 'a\x1b[2J\x9b1m\rb\nc';
  store(box.host, [
    crashed(Date.now() - 1000, {
      server: loud,
      message: loud,
      tool: loud,
      project: loud,
      host: loud,
      stderr: [loud],
      fix: loud,
    }),
  ]);
  appendFileSync(
    historyFiles(box)[0],
    Buffer.from('{"version":2}\n\0\xff\xfe\n{"at":1e99,"version":1}\n{"at":', 'latin1'),
  );
  store(box.host, [record(Date.now(), 'hibernated', { source: 'satellite', novelty: true })]);
  const { code, stdout, stderr } = await log(box);
  expect(code).toBe(0);
  expect(stdout).toMatch(/ab c.*hibernated/s);
  expect(stdout + (await log(box, 'ab c')).stdout).not.toMatch(/[^\P{Cc}\n]/u);
  expect(stderr).toMatch(/skipped 1 record that a later release wrote.*\n.*skipped 2 damaged lines/);
});

test('the first version of the format opens whole', () => {
  const box = scratch();
  cpSync(join(import.meta.dirname, 'stored/version-1'), historyFolder(box), { recursive: true });
  const written = storedText(box)
    .split('\n')
    .flatMap((line) => (line ? JSON.parse(line) : []));
  const read = new HistoryReader({ ...box.host, now: () => written[0].at }, 0).read();
  expect(written.length).toBeGreaterThan(3);
  expect(read.map((fields) => ({ version: 1, ...fields }))).toEqual(written.sort((a, b) => a.at - b.at));
});

test('--follow prints each new event once, across new files and a deleted folder, and ends on Ctrl-C', async () => {
  const box = night();
  const child = box.start(process.execPath, [CLI, 'log', '--follow', '--json', '--since', '1h'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
  const ids = () =>
    output
      .split('\n')
      .slice(1, -1)
      .map((line) => JSON.parse(line).id);
  await expect.poll(() => output).toContain('"db"');

  const flood = Array.from({ length: 150 }, () => record(Date.now(), 'dropped', { message: 'x'.repeat(1000) }));
  store(box.host, [...flood, flood[0]]);
  await expect.poll(ids).toHaveLength(150);
  rmSync(historyFolder(box), { recursive: true });
  const last = record(Date.now(), 'ended');
  store(box.host, [last]);
  await expect.poll(() => ids().sort()).toEqual([...flood, last].map(({ id }) => id).sort());
  child.kill('SIGINT');
  expect(await once(child, 'close')).toEqual([0, null]);
});

test('--follow ends quietly when its reader has gone', async () => {
  const box = night();
  const child = box.start(process.execPath, [CLI, 'log', '--follow'], { stdio: ['ignore', 'pipe', 'inherit'] });
  await once(child.stdout, 'data');
  child.stdout.destroy();
  expect(await once(child, 'close')).toEqual([0, null]);
});

test('check points to log above its verdict, with the same exit code and JSON', async () => {
  const box = night();
  const { code, stdout } = await box.mcptether(['check']);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /In the last 24h: hub in ~\/api crashed once; db in \/srv\/shop crashed once\. See mcptether log\.\n. no errors or warnings.*\n$/,
  );
  expect((await box.mcptether(['check', '--project', '.'])).stdout).not.toContain('/srv/shop');
  expect((await box.mcptether(['check', '--json'])).stdout).not.toContain('mcptether log');
});

test('the demo and --from neither read nor write the history', async () => {
  const box = night();
  const before = storedText(box);
  const demo = await box.mcptether(['demo']);
  const saved = box.write('saved.json', (await box.mcptether(['check', '--json'])).stdout);
  const from = await box.mcptether(['check', '--from', saved]);
  for (const { stdout } of [demo, from]) expect(stdout).toMatch(/^(?!.*\/srv\/shop).*error/s);
  expect(storedText(box)).toBe(before);
});

test('log NAME folds retries that say the same, and keeps every crash', async () => {
  const box = scratch();
  const at = Math.max(Date.now() - 60_000, Date.parse(new Date().toISOString().slice(0, 10)));
  const failed = (line) => ({ message: 'could not start: crashed with code 1', cause: 'crashed', stderr: [line] });
  store(box.host, [
    ...['no database 1', 'no database 2', 'no key'].map((line) => record(at, 'start-failed', failed(line))),
    ...[1, 2].map(() => record(at, 'exited', { stderr: ['boom'] })),
  ]);
  const { stdout } = await log(box, 'hub');
  expect(stdout.match(/(?<=│ ).*/g)).toEqual(['no database 1', 'no key', 'boom', 'boom']);
  expect(stdout).toContain('3 failed starts: crashed with code 1 ×3');
});
