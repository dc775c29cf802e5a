import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT, scratch } from '../support/scratch.js';

const ACTIONLINT = join(ROOT, 'test/real/tools/python/bin/actionlint');
const workflow = readFileSync(join(ROOT, '.github/workflows/test.yml'), 'utf8');

test("actionlint accepts the project's own workflow, and would not accept a runner that does not exist", () => {
  const lint = (input) => spawnSync(ACTIONLINT, ['-'], { input, encoding: 'utf8', cwd: scratch().project });
  expect(lint(workflow)).toMatchObject({ status: 0, stdout: '' });
  expect(lint(workflow.replace('macos-latest', 'mac-latest')).status).toBe(1);
});

test('it runs npm test on Linux and macOS', () => {
  const { strategy, steps } = parse(workflow).jobs.test;
  expect([strategy.matrix.os, steps.at(-1).run]).toEqual([['ubuntu-latest', 'macos-latest'], 'npm test']);
});
