import { expect, test } from 'vitest';
import { Files } from '../../../src/files/files.js';
import { loopCommand } from '../../../src/analysis/commands/loop-command.js';
import { scratch } from '../../support/scratch.js';

function commandOf(box, written, expanded = written) {
  box.write('bin/serve', '', 0o755);
  const [command, ...args] = expanded;
  const launch = { transport: 'stdio', command, args, env: {}, inherited: { PATH: box.path('bin') }, cwd: box.project };
  return loopCommand(written, launch, new Files());
}

test.each([
  'while true; do serve -m "a b"; done',
  'while :; do serve -m "a b" || true; sleep 1; done',
  "while true\ndo\n  serve -m 'a b' # it's the server\n  code=$?\n  echo \"exit $code at $(date)\" >&2\ndone",
  'until serve -m a\\ b; do sleep 0.5; done',
  'set -euo pipefail; while ! serve \\\n -m "a b"; do :; done',
])('the command is certain in %j', (script) => {
  expect(commandOf(scratch(), ['sh', '-c', script])).toEqual(['serve', '-m', 'a b']);
});

test.each([
  'cd /srv && while true; do serve; done',
  'export A=1; while true; do serve; done',
  'while true; do A=1 serve; done',
  'while true; do serve; serve --other; done',
  'while true; do serve 2>>log; done',
  'while true; do serve | tee log; done',
  'while true; do echo hello | serve; done',
  'while true; do serve & done',
  'while true; do serve $FLAGS; done',
  'while true; do serve "$(cat key)"; done',
  'while true; do serve `cat key`; done',
  'while true; do serve ~/data; done',
  'while true; do serve *.db; done',
  'while true; do serve {a,b}; done',
  'while true; do serve ${FLAGS:-a b}; done',
  'while true; do serve "a\nb"; done',
  'while true; do serve; done; serve --clean-up',
  'while true; do not-a-program; done',
  'while [ -f go ]; do serve; done',
])('it is not in %j', (script) => {
  expect(commandOf(scratch(), ['sh', '-c', script])).toBeUndefined();
});

test('a # inside a word starts no comment', () => {
  expect(commandOf(scratch(), ['sh', '-c', 'while true; do serve a#b; done'])).toEqual(['serve', 'a#b']);
});

test('a login shell has its own PATH, so nothing in it is certain', () => {
  expect(commandOf(scratch(), ['bash', '-lc', 'while true; do serve; done'])).toBeUndefined();
});

test('a reference that the client expands stays a reference, unless the shell would split its value', () => {
  const loop = (argument) => ['sh', '-c', `while true; do serve ${argument}; done`];
  expect(commandOf(scratch(), loop('${DATA:-x}/a'), loop('/d/a'))).toEqual(['serve', '${DATA:-x}/a']);
  expect(commandOf(scratch(), loop('${FLAGS}'), loop('-a -b'))).toBeUndefined();
});

test('a script that only loops gives its command, or the arguments that it passes on', () => {
  const box = scratch();
  const fixed = box.write('fixed.sh', '#!/bin/sh\n# Keeps it up.\nwhile true; do\n  serve -v\ndone\n', 0o755);
  const generic = box.write('generic.sh', '#!/bin/sh\nwhile true; do "$@"; sleep 1; done\n', 0o755);
  expect(commandOf(box, [fixed])).toEqual(['serve', '-v']);
  expect(commandOf(box, ['sh', generic, 'serve', '${KEY}'], ['sh', generic, 'serve', 'k'])).toEqual([
    'serve',
    '${KEY}',
  ]);
});
