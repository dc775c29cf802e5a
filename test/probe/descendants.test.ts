import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { readPs, treeOf } from '../../src/probe/descendants.js';
import { scratch } from '../support/scratch.js';

test.skipIf(spawnSync('ps').error)('ps shows the same tree as the reader of this platform', async () => {
  const shell = scratch().start('sh', ['-c', 'sleep 600 & sleep 600 & echo started; wait']);
  await once(shell.stdout, 'data');
  const links = (rows) => new Set(rows.map(({ pid, parent, group }) => `${pid} ${parent} ${group}`));
  const tree = links(treeOf(shell.pid, []));
  expect(tree.size).toBe(3);
  expect(links(readPs().filter(({ group }) => group === shell.pid))).toEqual(tree);
});
