// Remakes screenshots/ from `mcptether demo`, run in tmux.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { picture } from './terminal-picture.mjs';

const root = resolve(import.meta.dirname, '..');
const folder = mkdtempSync(join(tmpdir(), 'mt-shots-'));
const env = { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8' };
const tmux = (...args) =>
  execFileSync('tmux', ['-u', '-S', join(folder, 'tmux'), '-f', '/dev/null', ...args], { env, encoding: 'utf8' });

async function shows(pattern) {
  for (const deadline = Date.now() + 90_000; !pattern.test(tmux('capture-pane', '-p')); await delay(100)) {
    if (Date.now() > deadline) throw new Error(`The screen never showed ${pattern}:\n${tmux('capture-pane', '-p')}`);
  }
}

async function shoot(name, pattern) {
  await shows(pattern);
  // A resize and a dialog each take a second frame to settle.
  await delay(500);
  const [columns, rows] = tmux('display', '-p', '#{pane_width} #{pane_height}').split(' ').map(Number);
  const screen = tmux('capture-pane', '-e', '-p');
  for (const theme of ['dark', 'light']) {
    const file = join('screenshots', `${name}${theme === 'light' ? '-light' : ''}.png`);
    writeFileSync(join(root, file), await picture(screen, { columns, rows, theme }));
    console.log(file);
  }
}

mkdirSync(join(root, 'screenshots'), { recursive: true });
// From a copy, so that the repair's diff does not show where the checkout is.
cpSync(join(root, 'dist'), join(folder, 'dist'), { recursive: true });
try {
  tmux(
    'new',
    '-d',
    '-s',
    'work',
    '-x',
    '120',
    '-y',
    '32',
    '-c',
    folder,
    process.execPath,
    join(folder, 'dist/cli.js'),
    'demo',
  );
  await shoot('panes', /mcptether .*[▁-█]{5}[^]*back in/);
  tmux('send-keys', 'Enter');
  await shoot('details', /Registrations/);
  tmux('send-keys', 'f');
  await shoot('repair', /Repair agent-hub/);
  tmux('send-keys', 'n');
  await shows(/Registrations/);
  tmux('send-keys', 'Escape');
  await shows(/1 Scopes/);
  tmux('resize-window', '-x', '80', '-y', '24');
  tmux('send-keys', 'o');
  await shoot('overview', /Overview[^]*Latest events[^]*q quit/);
  tmux('resize-window', '-x', '60', '-y', '15');
  await shoot('narrow', /4 Log[^]*agent-hub[^]*q quit/);
} finally {
  tmux('kill-server');
  rmSync(folder, { recursive: true, force: true });
}
