// `mcptether demo` in a tmux server of its own, for a script to type into and to read.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';

const DIST = join(import.meta.dirname, '../dist');

export async function withDemo(size, script) {
  const folder = mkdtempSync(join(tmpdir(), 'mt-shots-'));
  const env = { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8' };
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-S', join(folder, 'tmux'), '-f', '/dev/null', ...args], { env, encoding: 'utf8' });
  const sizeFlags = ({ columns, rows }) => ['-x', String(columns), '-y', String(rows)];

  async function shows(pattern) {
    for (const deadline = Date.now() + 90_000; !pattern.test(tmux('capture-pane', '-p')); await delay(50)) {
      if (Date.now() > deadline) throw new Error(`The screen never showed ${pattern}:\n${tmux('capture-pane', '-p')}`);
    }
  }

  /** The screen with its colours, once it shows the pattern. */
  async function capture(pattern) {
    await shows(pattern);
    // A resize and a dialog each take a second frame to settle.
    await delay(300);
    const [columns, rows] = tmux('display', '-p', '#{pane_width} #{pane_height}').split(' ').map(Number);
    return { text: tmux('capture-pane', '-e', '-p'), columns, rows };
  }

  // From a copy, so that the repair's diff does not show where the checkout is.
  cpSync(DIST, join(folder, 'dist'), { recursive: true });
  try {
    const demo = [process.execPath, join(folder, 'dist/cli.js'), 'demo'];
    tmux('new', '-d', '-s', 'work', ...sizeFlags(size), '-c', folder, ...demo);
    await script({
      shows,
      capture,
      press: (key) => tmux('send-keys', key),
      resize: (to) => tmux('resize-window', ...sizeFlags(to)),
    });
  } finally {
    tmux('kill-server');
    rmSync(folder, { recursive: true, force: true });
  }
}
