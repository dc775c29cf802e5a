import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { isRunning } from '../../support/scratch.js';

const PATIENCE = 90_000;
let count = 0;

/** Runs a command in a terminal, on a tmux server of this test's own. `box` is a `scratch()`. */
export function startTerminal(box, command, { env = {}, cwd = box.project, columns = 120, rows = 40 } = {}) {
  const own = ['-u', '-S', join(box.base, `tmux-${++count}`), '-f', '/dev/null'];
  const options = { env: { ...box.env, TERM: 'xterm-256color', ...env }, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', [...own, ...args], options);
  const size = ['-x', String(columns), '-y', String(rows)];
  // The pane outlives its command, so that a failure can still be read. `env` keeps a single word from a shell.
  tmux(
    'start-server',
    ';',
    'set',
    '-g',
    'remain-on-exit',
    'on',
    ';',
    'new',
    '-d',
    ...size,
    '-c',
    cwd,
    'env',
    ...command,
  );
  const pid = Number(tmux('display', '-p', '#{pane_pid}'));

  onTestFinished(async () => {
    if (isRunning(pid)) process.kill(-pid, 'SIGKILL');
    spawnSync('tmux', [...own, 'kill-server'], options);
  });

  const screen = () => tmux('capture-pane', '-p', '-J');
  return {
    /** The command's own pid. */
    pid,
    tmux,
    screen,
    /** Keys by their tmux names: `Enter`, `C-c`, `r`. */
    press: (...keys) => tmux('send-keys', ...keys),
    type: (text) => tmux('send-keys', '-l', '--', text),
    /** Waits for a string or a pattern to be on the screen. */
    shows: (expected) => expect.poll(screen, { timeout: PATIENCE, interval: 100 }).toMatch(expected),
  };
}
