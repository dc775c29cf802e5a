// A repair never loses a config, and never shows a secret.
import { once } from 'node:events';
import { chmodSync, chownSync, cpSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { rmdirSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { proposeRepairs } from '../../src/repair/propose.js';
import { proposeUndo } from '../../src/repair/undo.js';
import { CLI } from '../support/scratch.js';
import { entryOf, INSTALLATION, innerOf, NODE, setUp, textOf } from './support/set-up.js';

const RECORDS = '~/.local/state/mcptether/repairs';
const proposalWrap = (box) =>
  proposeRepairs(box.readInput(), box.host, INSTALLATION, { wrap: true, asked: 'terminal' });
const confirm = async (proposal) => (await proposal).choices[0].run();

test('a link stays a link, mode and owner stay, and the backup is private', async () => {
  const box = setUp();
  const original = JSON.stringify({ mcpServers: { hub: box.direct() } });
  const real = box.write('~/dotfiles/claude.json', original);
  chmodSync(real, 0o664);
  if (process.getuid() === 0) chownSync(real, 1234, 5678);
  symlinkSync(real, box.path('~/.claude.json'));
  const { mode, uid, gid } = statSync(real);
  await box.fix('--wrap', '--yes');
  expect(innerOf(box.user())).toEqual(box.server);
  expect(lstatSync(box.path('~/.claude.json')).isSymbolicLink()).toBe(true);
  expect(statSync(real)).toMatchObject({ mode, uid, gid });
  expect(readdirSync(box.path('~/dotfiles'))).toEqual(['claude.json']);
  expect(box.read(`${RECORDS}/1/0.before`)).toBe(original);
  for (const name of readdirSync(box.path(`${RECORDS}/1`))) {
    expect(statSync(box.path(`${RECORDS}/1/${name}`)).mode & 0o777).toBe(0o600);
  }
});

test.each([
  ['UTF-8 with a byte-order mark', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['Latin-1', (text) => Buffer.from(text, 'latin1')],
])('a file in %s stays so', async (_, encode) => {
  const box = setUp();
  box.claude();
  const file = box.write('~/.claude/settings.json', encode('{"by": "René", "mcpServers": {"hub": {"command": "sh"}}}'));
  await confirm(proposeRepairs(box.readInput('ignored-location'), box.host, INSTALLATION, { asked: 'yes' }));
  expect(readFileSync(file)).toEqual(encode('{"by": "René", "mcpServers": {}}'));
});

test('a file of megabytes is repaired in its entries alone, and undone beside a later edit', async () => {
  const box = setUp();
  const history = Array.from({ length: 100_000 }, (_, index) => ({ display: `prompt é ${index}` }));
  const original = box.read(box.claude({ history, user: box.wrapped(), local: box.direct({ env: { A: '1' } }) }));
  await box.fix('--keep', 'user', '--yes');
  const { history: kept, mcpServers } = box.json('~/.claude.json');
  expect([kept.length, mcpServers.hub, box.local()]).toEqual([100_000, box.wrapped({ env: { A: '1' } }), undefined]);

  const later = (text) => text.replace('prompt é 77', 'changed');
  box.write('~/.claude.json', later(box.read('~/.claude.json')));
  await box.undo();
  expect([box.user().env ?? {}, box.local()]).toEqual([{}, box.direct({ env: { A: '1' } })]);
  const historyOf = (text) => text.slice(text.indexOf('"history"'));
  expect(historyOf(box.read('~/.claude.json')) === historyOf(later(original))).toBe(true);
});

test.runIf(process.getuid() === 0)(
  'what root makes in another user’s home is that user’s, except backups of its own files',
  async () => {
    const box = setUp();
    chownSync(box.claude({ user: box.direct() }), 1234, 5678);
    const cache = join(box.base, '_npx/1f/dist');
    cpSync(dirname(CLI), cache, { recursive: true });
    chownSync(box.home, 1234, 5678);
    await once(box.start(NODE, [`${cache}/cli.js`, 'fix', '--wrap', '--yes'], { stdio: 'ignore' }), 'close');
    const made = ['', ...readdirSync(box.path('~/.local'), { recursive: true })].map((name) =>
      box.path(`~/.local/${name}`),
    );
    expect(made).toEqual(expect.arrayContaining([box.user().args[3], box.path(`${RECORDS}/1/0.before`)]));
    expect(made.filter((path) => statSync(path).uid !== 1234 || statSync(path).gid !== 5678)).toEqual([]);

    chownSync(box.path('~/.claude.json'), 0, 0);
    await box.fix('--unwrap', '--yes');
    expect(statSync(box.path(`${RECORDS}/2/0.before`)).uid).toBe(0);
  },
);

test('managed and read-only files are never written', async () => {
  const managed = setUp();
  managed.write(
    join(
      managed.host.root,
      process.platform === 'darwin' ? 'Library/Application Support/ClaudeCode' : 'etc/claude-code',
      'managed-mcp.json',
    ),
    { mcpServers: { hub: managed.direct() } },
  );
  expect(await proposalWrap(managed)).toMatchObject({ kind: 'report' });
  expect(textOf(await proposalWrap(managed))).toContain('managed by an administrator');

  const frozen = setUp();
  chmodSync(frozen.claude({ user: frozen.direct() }), 0o444);
  expect(textOf(await proposalWrap(frozen))).toContain('read-only');
});

test('no secret shows in a repair or its undo, even in a file of one line', async () => {
  const box = setUp();
  const words = [...box.server, '--token', 'hush-flag', 'postgres://me:hush-url@db/x', '-e', 'PIN=hush', 'hush-twice'];
  const local = entryOf(words, {
    env: { A: 'hush', B: 'hush-twice', C: '${KEY:-hush}' },
    oauth: { id: 'hush' },
    own: 'hush',
  });
  const state = {
    oauthAccount: { emailAddress: 'hush@example.com' },
    mcpServers: {
      hub: box.wrapped({ env: { D: 'hush-user' } }),
      other: { type: 'http', url: 'http://127.0.0.1:1/hush' },
    },
    projects: { [box.project]: { history: ['hush'], mcpServers: { hub: local } } },
  };
  box.write('~/.claude.json', JSON.stringify(state));
  const shown = [await box.fix(), await box.fix('--keep', 'local', '--yes'), await box.undo()];
  for (const output of shown) {
    expect(output).toMatch(/"--token",? "•••".*"A": "•••"/);
    expect(output).not.toContain('hush');
  }
});

describe('between the preview and the answer', () => {
  test('an unrelated rewrite is kept, and the repair goes ahead', async () => {
    const box = setUp();
    box.claude({ user: box.direct() });
    const proposal = await proposalWrap(box);
    box.claude({ user: box.direct(), numStartups: 8 });
    expect(await confirm(proposal)).toMatchObject({ kind: 'report', title: 'Repaired' });
    expect([box.json('~/.claude.json').numStartups, innerOf(box.user())]).toEqual([8, box.server]);
  });

  test('a change to the entry is shown again before anything is written', async () => {
    const box = setUp();
    box.claude({ user: box.direct() });
    const proposal = await proposalWrap(box);
    box.claude({ user: entryOf([...box.server, '--new']) });
    const again = await confirm(proposal);
    expect(textOf(again)).toMatch(/changed after it was shown[^]*--new/);
    expect(innerOf(box.user())).toBeUndefined();
    await confirm(again);
    expect(innerOf(box.user())).toEqual([...box.server, '--new']);
  });
});

describe('a save by another program just before the rename', () => {
  const preload = join(import.meta.dirname, 'support/late-edit.mjs');
  const withLateEdits = (count) => ({ env: { NODE_OPTIONS: `--import=${preload}`, LATE_EDITS: String(count) } });
  const FIX = ['fix', '--wrap', '--yes', '--no-probe'];

  test('is kept by a repair and by its undo, which both start over', async () => {
    const box = setUp();
    box.claude({ user: box.direct() });
    await box.succeed(FIX, withLateEdits(1));
    expect([box.json('~/.claude.json').saves, innerOf(box.user())]).toEqual([1, box.server]);
    expect(readdirSync(box.path(RECORDS))).toEqual(['1']);

    await box.succeed(['undo', '--yes'], withLateEdits(2));
    expect([box.json('~/.claude.json').saves, box.user()]).toEqual([2, box.direct()]);
  });

  test('that comes every time stops the repair, with nothing written', async () => {
    const box = setUp();
    box.claude({ user: box.direct() });
    const { code, stdout, stderr } = await box.mcptether(FIX, withLateEdits(Infinity));
    expect([code, stdout + stderr]).toEqual([2, expect.stringContaining('keeps changing the file')]);
    expect([box.user(), readdirSync(box.path(RECORDS))]).toEqual([box.direct(), []]);
  });
});

describe('Claude Code’s lock', () => {
  async function whileLocked(box, write) {
    const proposal = await proposalWrap(box);
    mkdirSync(box.path('~/.claude.json.lock'));
    const reply = confirm(proposal);
    // Our own lock is taken first, once the plan has been made again.
    await expect.poll(() => existsSync(box.path(`${RECORDS}.lock`))).toBe(true);
    write();
    rmdirSync(box.path('~/.claude.json.lock'));
    return reply;
  }

  test('is waited for, and what its holder writes is kept', async () => {
    const box = setUp();
    box.claude({ user: box.direct() });
    await whileLocked(box, () => box.claude({ user: box.direct(), numStartups: 9 }));
    expect([box.json('~/.claude.json').numStartups, innerOf(box.user())]).toEqual([9, box.server]);
  });

  test('whose holder removes the hidden entry stops the removal of the other', async () => {
    const box = setUp();
    box.claude({ user: box.wrapped(), local: box.direct() });
    const readInput = box.readInput('supervisor-bypassed');
    const proposal = await proposeRepairs(readInput, box.host, INSTALLATION, { asked: 'yes' });
    mkdirSync(box.path('~/.claude.json.lock'));
    const reply = confirm(proposal);
    await expect.poll(() => existsSync(box.path(`${RECORDS}.lock`))).toBe(true);
    box.claude({ local: box.direct() });
    rmdirSync(box.path('~/.claude.json.lock'));
    expect([(await reply).kind, box.local()]).toEqual(['question', box.direct()]);
  });

  test('is taken over once it has been abandoned', async () => {
    const box = setUp();
    box.claude({ user: box.direct() });
    mkdirSync(box.path('~/.claude.json.lock'));
    utimesSync(box.path('~/.claude.json.lock'), 0, 0);
    await confirm(proposalWrap(box));
    expect([innerOf(box.user()), existsSync(box.path('~/.claude.json.lock'))]).toEqual([box.server, false]);
  });
});

describe('a move between two files', () => {
  const preload = join(import.meta.dirname, 'support/fault.mjs');

  /** Fails the repair at each of its writes and renames in turn, until one run gets through them all. */
  async function atEachStep(fault, inspect) {
    const box = setUp();
    const files = [box.claude(), box.write('~/.claude/settings.json', { mcpServers: { hub: box.direct() } })];
    const originals = files.map(box.read);
    for (let step = 1; ; step += 1) {
      const env = { NODE_OPTIONS: `--import=${preload}`, FAULT: fault, FAULT_AT: String(step) };
      const outcome = await box.mcptether(['fix', '--yes', '--no-probe'], { env });
      if (outcome.code === 0) return step;
      expect(files.map((file) => box.json(file).mcpServers.hub)).toContainEqual(box.direct());
      inspect(outcome);
      for (const lock of ['~/.claude.json.lock', `${RECORDS}.lock`])
        rmSync(box.path(lock), { recursive: true, force: true });
      await (await proposeUndo(box.host)).choices?.[0].run();
      expect(files.map(box.read)).toEqual(originals);
    }
  }

  test('that is killed at any point leaves whole files, the entry in one of them, and a working undo', async () => {
    expect(await atEachStep('kill', ({ code }) => expect(code).toBeNull())).toBeGreaterThan(9);
  }, 180_000);

  test('that meets a full disk at any point does the same, and says so', async () => {
    const said = ({ code, stdout, stderr }) =>
      expect([code, stdout + stderr]).toEqual([2, expect.stringContaining('the disk is full')]);
    expect(await atEachStep('full', said)).toBeGreaterThan(9);
  }, 180_000);
});

test('a write that the system really cuts short changes nothing and leaves nothing', async () => {
  const box = setUp();
  const original = box.read(box.claude({ history: 'x'.repeat(100_000) }));
  box.write('~/.claude/settings.json', { mcpServers: { hub: box.direct() } });
  const child = box.start('sh', ['-c', 'ulimit -f 20; exec "$@" 2>&1', 'sh', NODE, CLI, 'fix', '--yes', '--no-probe']);
  const [output, [code]] = await Promise.all([readAll(child.stdout), once(child, 'close')]);
  expect([code, output.replace(/\s+/g, ' ')]).toEqual([2, expect.stringContaining('No file was changed')]);
  expect([box.read('~/.claude.json'), readdirSync(box.path(RECORDS))]).toEqual([original, []]);
});
