import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RecordReader } from '../../src/files/records/reader.js';
import { segmentPrefix } from '../../src/files/records/segments.js';
import { RecordWriter } from '../../src/files/records/writer.js';
import { DAY_MS } from '../../src/model/time.js';
import { scratch } from '../support/scratch.js';

const NOON = Date.parse('2026-03-10T12:00:00Z');
const STORE = { name: 'notes', version: 1, maxBytes: 1024 * 1024, maxAgeMs: 30 * DAY_MS };

function setUp(store = STORE) {
  const place = scratch();
  const clock = { now: NOON };
  const host = { ...place.host, now: () => clock.now };
  const folder = place.path('~/.local/state/mcptether/notes');
  const writer = new RecordWriter(host, store);
  const parse = ({ text }) => (typeof text === 'string' ? text : undefined);
  const reader = (query = {}) => new RecordReader(host, store, { since: 0, parse, ...query });
  const add = (stream, text, at = clock.now, padding = 0) => {
    const isStored = writer.append(stream, at, { text, padding: 'x'.repeat(padding) });
    writer.pruneIfDue();
    return isStored;
  };
  const files = () => readdirSync(folder).map((name) => join(folder, name));
  const bytes = () => files().reduce((sum, file) => sum + statSync(file).size, 0);
  return { ...place, host, clock, folder, writer, reader, add, files, bytes };
}

test('a writer that keeps its file open still begins a segment for each stream, day and full file', () => {
  const box = scratch();
  const store = { name: 'kept', version: 1, maxBytes: 2 ** 24, maxAgeMs: 10 * 86_400_000 };
  const writer = new RecordWriter(box.host, store, { keepsOpen: true });
  const now = Date.now();
  for (let count = 0; count < 100; count += 1) writer.append('a', now, { text: 'x'.repeat(1000) });
  writer.append('b', now, {});
  writer.append('b', now - 86_400_000, {});
  writer.close();
  expect(readdirSync(box.path('~/.local/state/mcptether/kept'))).toHaveLength(4);
  expect(new RecordReader(box.host, store, { since: 0, parse: (record) => record }).read()).toHaveLength(102);
});

test('records of all streams come back oldest first, from private files', () => {
  const { add, reader, folder, files } = setUp();
  add('a', 'third');
  add('b', 'first', NOON - 2 * DAY_MS);
  add('a', 'second', NOON - 1000);
  expect(reader().read()).toEqual(['first', 'second', 'third']);
  expect(reader({ since: NOON - 500 }).read()).toEqual(['third']);
  expect(reader({ until: NOON }).read()).toEqual(['first', 'second']);
  expect(reader({ streams: ['b'] }).read()).toEqual(['first']);
  expect([folder, ...files()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600, 0o600]);
});

test("a line torn at any byte costs nothing of the next writer's record", () => {
  const { add, reader, files } = setUp();
  const line = Buffer.from(JSON.stringify({ at: NOON, version: 1, text: 'törn' }));
  add('a', 'whole');
  for (let length = 1; length < line.length; length += 1) {
    appendFileSync(files()[0], line.subarray(0, length));
    add('a', 'whole');
  }
  const all = reader();
  expect(all.read()).toEqual(Array(line.length).fill('whole'));
  expect(all.skipped.damaged).toBe(line.length - 1);
});

test('records of a later version are counted, and files that are not ours are left alone', () => {
  const { add, reader, files, folder, clock } = setUp();
  add('a', 'ours');
  appendFileSync(files()[0], `{"version":2,"text":"later"}\n[1]\n{"at":${NOON},"version":1,"text":3}\n`);
  writeFileSync(join(folder, 'index.db'), '');
  const all = reader();
  expect(all.read()).toEqual(['ours']);
  expect(all.skipped).toMatchObject({ newer: 1, damaged: 2 });
  clock.now += 40 * DAY_MS;
  expect(reader().read()).toEqual([]);
  add('a', 'new');
  expect(readdirSync(folder)).toEqual([`${segmentPrefix('a', clock.now)}0.jsonl`, 'index.db']);
});

test.each([
  ['a folder', (path) => mkdirSync(path)],
  ['a pipe', (path) => execFileSync('mkfifo', [path])],
  ['a link', (path) => symlinkSync('/dev/null', path)],
])("%s with a segment's name stops neither writer nor reader", (_, make) => {
  const { add, reader, folder } = setUp();
  mkdirSync(folder, { recursive: true });
  make(join(folder, `${segmentPrefix('a', NOON)}0.jsonl`));
  expect(add('a', 'kept')).toBe(true);
  expect(reader().read()).toEqual(['kept']);
});

test('a flood pushes out its own oldest records, and no others', () => {
  const { add, reader, bytes } = setUp();
  add('quiet', 'last week', NOON - 7 * DAY_MS);
  for (let index = 0; index < 1500; index += 1) add('flood', `flood ${index}`, NOON + index, 2000);
  const texts = reader().read();
  expect([texts[0], texts.at(-1)]).toEqual(['last week', 'flood 1499']);
  expect(texts).not.toContain('flood 0');
  expect(bytes()).toBeLessThan(STORE.maxBytes + 32 * 1024);
  expect(bytes()).toBeGreaterThan(STORE.maxBytes * 0.9);
});

test('many small streams are capped too, oldest first', () => {
  const { add, reader, files } = setUp({ ...STORE, maxBytes: 10 * 4096 });
  for (let day = 20; day > 0; day -= 1) add(`stream ${day}`, `${day}`, NOON - day * DAY_MS);
  expect(files()).toHaveLength(10);
  expect(reader().read()).toEqual(['10', '9', '8', '7', '6', '5', '4', '3', '2', '1']);
});

test('a reader follows through new segments, a new day and a deleted folder', () => {
  const { add, reader, clock, folder } = setUp();
  const following = reader();
  const seen = [];
  for (let index = 0; index < 60; index += 1) {
    if (index === 20) clock.now += DAY_MS;
    if (index === 50) rmSync(folder, { recursive: true });
    add('a', `${index}`, clock.now, 9000);
    seen.push(...following.read());
  }
  expect(seen).toEqual(Array.from({ length: 60 }, (_, index) => `${index}`));
});

test('a home that cannot be written falls back to a private temporary folder, and then to a reason', () => {
  const { add, reader, write, writer, host } = setUp();
  write('~/.local', 'a file');
  expect(add('a', 'kept')).toBe(true);
  expect(reader().read()).toEqual(['kept']);
  rmSync(host.root, { recursive: true });
  writeFileSync(host.root, '');
  expect(add('a', 'lost')).toBe(false);
  expect(writer.failure).toMatch(/^none of these can be written: /);
});
