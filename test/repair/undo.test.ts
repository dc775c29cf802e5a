import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { entryOf, innerOf, setUp } from './support/set-up.js';

const RECORDS = '~/.local/state/mcptether/repairs';

test('repeated undo goes back through the repairs byte for byte, and shows first', async () => {
  const box = setUp();
  const file = box.claude({ user: box.wrapped(), local: box.direct() });
  const first = box.read(file);
  await box.fix('--yes');
  const second = box.read(file);
  await box.fix('--unwrap', '--yes');
  expect(await box.succeed(['undo'])).toContain('Take back: Unwrap the user entry of hub');
  expect(box.user()).toEqual(box.direct());
  await box.undo();
  expect(box.read(file)).toBe(second);
  await box.undo();
  expect(box.read(file)).toBe(first);
  expect(await box.undo()).toContain('no repair to undo');
});

test('later edits stay, even those to other fields of the same entry', async () => {
  const box = setUp();
  box.claude({ user: box.direct() });
  await box.fix('--wrap', '--yes');
  box.claude({ user: { ...box.user(), env: { LATER: '1' } }, numStartups: 3 });
  await box.undo();
  expect([box.user(), box.json('~/.claude.json').numStartups]).toEqual([box.direct({ env: { LATER: '1' } }), 3]);
});

test('a removed entry comes back into a file that has changed since', async () => {
  const box = setUp();
  box.claude({ user: box.wrapped(), local: box.direct() });
  await box.fix('--yes');
  box.claude({ user: box.wrapped(), numStartups: 3 });
  await box.undo();
  expect([box.local(), box.json('~/.claude.json').numStartups]).toEqual([box.direct(), 3]);
});

test('a later edit to what the repair changed is refused, in every file of that repair', async () => {
  const box = setUp();
  box.write('~/.claude/settings.json', { mcpServers: { hub: box.direct() } });
  await box.fix('--yes');
  const files = [box.claude({ user: entryOf([...box.server, '--later']) }), '~/.claude/settings.json'];
  const before = files.map(box.read);
  const { code, stdout, stderr } = await box.mcptether(['undo', '--yes']);
  expect([code, (stdout + stderr).replace(/\s+/g, ' ')]).toEqual([2, expect.stringContaining('later edit to hub')]);
  expect(files.map(box.read)).toEqual(before);
});

function withStoredRecord(box, change = (record) => record) {
  const stored = join(import.meta.dirname, 'stored/version-1');
  cpSync(stored, box.path(`${RECORDS}/1`), { recursive: true });
  const record = JSON.parse(readFileSync(join(stored, 'record.json'), 'utf8').replaceAll('/home/user', box.home));
  box.write(`${RECORDS}/1/record.json`, change(record));
  return record.files.map(({ file }, index) => ({
    file: box.write(file, readFileSync(join(stored, `${index}.after`))),
    before: readFileSync(join(stored, `${index}.before`), 'utf8'),
  }));
}

test('a stored record of version 1 still undoes its JSON, TOML and text changes', async () => {
  const box = setUp();
  const files = withStoredRecord(box);
  expect(files).toHaveLength(3);
  await box.undo();
  for (const { file, before } of files) expect(box.read(file)).toBe(before);
});

test('it does so around later edits too', async () => {
  const box = setUp();
  const files = withStoredRecord(box);
  for (const { file } of files) box.write(file, `\n${box.read(file)}`);
  await box.undo();
  for (const { file, before } of files) expect(box.read(file)).toBe(`\n${before}`);
});

test.each([
  ['from a newer release', (record) => ({ ...record, version: 2 }), 'a newer mcptether'],
  ['that is damaged', () => '{"version": 1', 'damaged'],
])('a record %s is refused', async (_, change, reason) => {
  const box = setUp();
  withStoredRecord(box, change);
  const { code, stdout, stderr } = await box.mcptether(['undo', '--yes']);
  expect([code, (stdout + stderr).replace(/\s+/g, ' ')]).toEqual([2, expect.stringContaining(reason)]);
  expect(innerOf(box.user())).toBeDefined();
});
