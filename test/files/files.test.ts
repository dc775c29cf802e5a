import { once } from 'node:events';
import { expect, test } from 'vitest';
import { Files } from '../../src/files/files.js';
import { scratch } from '../support/scratch.js';

test('a file is read again only after it has changed, appeared or gone', () => {
  const box = scratch();
  const files = new Files();
  expect([files.json(box.path('a.json')).exists, files.changed()]).toEqual([false, false]);
  box.write('a.json', { a: 1 });
  expect([files.changed(), files.json(box.path('a.json')).value, files.changed()]).toEqual([true, { a: 1 }, false]);
  box.write('a.json', '{ "b": ');
  expect([files.changed(), files.json(box.path('a.json'))]).toMatchObject([
    true,
    { value: { a: 1 }, fault: { line: 1 } },
  ]);
});

test('a named pipe where a config should be is refused without waiting on it', async () => {
  const box = scratch();
  await once(box.start('mkfifo', ['a.json']), 'exit');
  expect(new Files().json(box.path('a.json')).fault.problem).toBe('it is not a regular file');
});

test('a file that is caught in the middle of a save is read once the save is over', () => {
  const box = scratch();
  const file = box.write('a.json', '{ "a"');
  // The parser stands in for the editor: it finishes the save as soon as it has been handed the first half.
  const parser = (text) => {
    box.write('a.json', '{ "a": 1 }');
    return { value: text, fault: text.endsWith('}') ? undefined : { problem: 'torn' }, quirks: [], duplicates: [] };
  };
  expect(new Files().document(file, parser)).toMatchObject({ value: '{ "a": 1 }', fault: undefined });
});
