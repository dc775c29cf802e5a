import { linkSync, renameSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fileIdentity, isSameFile, resolveLinks } from '../../src/files/identity.js';
import { scratch } from '../support/scratch.js';

test('links, chains of links, linked folders and hard links lead to one file, and a copy is another', () => {
  const box = scratch();
  const file = box.write('real/a.json', {});
  box.write('copy.json', {});
  symlinkSync('real/a.json', box.path('link.json'));
  symlinkSync(box.path('link.json'), box.path('chain.json'));
  symlinkSync('real', box.path('folder'));
  linkSync(file, box.path('hard.json'));
  const names = ['link.json', 'chain.json', 'folder/a.json', 'hard.json', 'copy.json', 'missing.json'];
  expect(names.filter((name) => !isSameFile(file, box.path(name)))).toEqual(['copy.json', 'missing.json']);
});

test('a link to a file that does not exist yet is that file', () => {
  const box = scratch();
  box.write('deep/real/other.json', {});
  symlinkSync('deep/real', box.path('folder'));
  symlinkSync('folder/../new/a.json', box.path('link.json'));
  expect(resolveLinks(box.path('link.json'))).toBe(box.path('deep/new/a.json'));
  expect(isSameFile(box.path('link.json'), box.path('deep/new/a.json'))).toBe(true);
});

test('a loop of links is only itself', () => {
  const box = scratch();
  symlinkSync('b', box.path('a'));
  symlinkSync('a', box.path('b'));
  expect(resolveLinks(box.path('a/x.json'))).toBe(box.path('a/x.json'));
  expect(isSameFile(box.path('a'), box.path('b'))).toBe(false);
});

test('a file keeps its identity when it is saved by rename', () => {
  const box = scratch();
  const before = fileIdentity(box.write('a.json', {}));
  renameSync(box.write('a.json.new', {}), box.path('a.json'));
  expect(fileIdentity(box.path('a.json'))).toBe(before);
});
