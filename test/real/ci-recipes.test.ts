// The CI jobs of docs/guides/ci.md: linted, and their commands run as they are written there.
import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { CLI, ROOT, scratch } from '../support/scratch.js';
import { direct } from '../support/set-up.js';

const ACTIONLINT = join(ROOT, 'test/real/tools/python/bin/actionlint');
const blocks = readFileSync(join(ROOT, 'docs/guides/ci.md'), 'utf8').match(/(?<=```yaml\n)[^]*?(?=```)/g);
const [github, gitlab, preCommit] = ['runs-on', 'artifacts', 'pass_filenames'].map((word) =>
  blocks.find((block) => block.includes(word)),
);

test('actionlint accepts the GitHub Actions job, and would not accept a typo in it', () => {
  const lint = (input) => spawnSync(ACTIONLINT, ['-'], { input, encoding: 'utf8', cwd: scratch().project });
  expect(lint(github)).toMatchObject({ status: 0, stdout: '' });
  expect(lint(github.replace('runs-on', 'run-on')).status).toBe(1);
});

test.each([
  ['GitHub', () => parse(github).jobs.mcp.steps.at(-1).run, () => '', /^::error file=\.mcp\.json,line=\d/],
  [
    'GitLab',
    () => parse(gitlab).mcp.script.at(-1),
    (box) => box.read(parse(gitlab).mcp.artifacts.reports.junit),
    /<failure /,
  ],
  ['pre-commit', () => parse(preCommit).repos[0].hooks[0].entry, () => '', /error command-not-found/],
])('the command for %s passes a healthy project, and reports a broken one', (_, command, report, failure) => {
  const box = scratch();
  box.write('node_modules/.bin/.keep', '');
  symlinkSync(CLI, box.path('node_modules/.bin/mcptether'));
  const run = (hub) => {
    box.write('.mcp.json', { mcpServers: { hub } });
    return spawnSync('sh', ['-c', command()], { cwd: box.project, env: box.env, encoding: 'utf8' });
  };
  expect(run(direct('hub')).status).toBe(0);
  const { status, stdout } = run({ command: 'no-such-program' });
  expect([status, stdout + report(box)]).toEqual([1, expect.stringMatching(failure)]);
});
