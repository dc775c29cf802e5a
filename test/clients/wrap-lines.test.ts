import { expect, test } from 'vitest';
import { readWrapLine } from '../../src/files/wrap-line.js';
import { CLI, scratch } from '../support/scratch.js';
import { register } from '../support/set-up.js';

const WRAP = ['wrap', '--name', 'x', '--', 'true'];
const isOurs = (...launcher) => readWrapLine([...launcher, ...WRAP]) !== undefined;

test.each([
  ['mcptether', true],
  ['/gone/bin/mcptether', true],
  ['npx -y mcptether@0.1.0', true],
  ['npm exec mcptether --', true],
  ['npx git+https://example.com/a/mcptether.git#main', true],
  ['/usr/bin/node /gone/lib/node_modules/mcptether/dist/cli.js', true],
  ['node /gone/.local/share/mcptether/0123456789ab/cli.js', true],
  ['/usr/bin/node /gone/clone/dist/cli.js', true],
  ['node /gone/other/cli.js', false],
  ['/usr/bin/node /gone/lib/node_modules/other/dist/cli.js', false],
  ['/home/mcptether/bin/other', false],
  ['not-mcptether', false],
])('whether %s is ours: %s', (launcher, ours) => {
  expect(isOurs(...launcher.split(' '))).toBe(ours);
});

test('a cli.js that exists is judged by what it holds, and a missing one by the package around it', () => {
  const box = scratch();
  box.write('other/package.json', { name: 'other' });
  const files = [
    box.write('moved/cli.js', box.read(CLI)),
    box.write('mcptether/cli.js', 'run();'),
    box.path('other/dist/cli.js'),
  ];
  expect(files.map((file) => isOurs('/usr/bin/node', file))).toEqual([true, false, false]);
});

test("another program's wrap line fails --production, and fix --unwrap leaves it", async () => {
  const box = scratch();
  register(box, { user: { x: { command: process.execPath, args: [box.write('~/other/dist/cli.js', ''), ...WRAP] } } });
  const before = box.read('~/.claude.json');
  const { code, stdout } = await box.mcptether(['check', '--production', '--no-probe', '--json']);
  expect([code, JSON.parse(stdout).findings.map(({ rule }) => rule)]).toEqual([1, ['unsupervised']]);
  expect((await box.mcptether(['fix', '--unwrap', '--yes', '--no-probe'])).code).toBe(0);
  expect(box.read('~/.claude.json')).toBe(before);
});
