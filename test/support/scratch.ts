import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { HAS_PROC, MACOS_ENV } from './macos/stand-ins.js';

export const ROOT = resolve(import.meta.dirname, '../..');
/** The built program. `MCPTETHER_DIST` points the build and the tests at another folder. */
export const CLI = join(process.env.MCPTETHER_DIST ?? join(ROOT, 'dist'), 'cli.js');

/** macOS has `C.UTF-8` only from version 15 on. */
const LANG = HAS_PROC ? 'C.UTF-8' : 'en_US.UTF-8';

/** False for a zombie too: it has ended, and only its parent has yet to notice. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    if (HAS_PROC) return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    return /^\s*[^Z\s]/.test(spawnSync('/bin/ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
  } catch {
    return false;
  }
}

export async function kill(pid) {
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => isRunning(pid)).toBe(false);
}

/** A home and a project of this test's own. They, and whatever `start` began, go when the test ends. */
export function scratch() {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'mt-')));
  const home = join(base, 'home');
  const project = join(home, 'api');
  mkdirSync(project, { recursive: true });
  const env = { HOME: home, PATH: process.env.PATH, LANG, ...(process.env.PLAYS_MACOS && MACOS_ENV) };
  const host = {
    name: 'test-host',
    home,
    cwd: project,
    env,
    platform: process.platform,
    root: join(base, 'root'),
    now: Date.now,
  };
  const children = [];

  onTestFinished(async () => {
    for (const child of children) {
      try {
        process.kill(-child.pid, 'SIGKILL');
      } catch {
        // The whole group has already ended.
      }
    }
    // A server in a group of its own may still write here. Unlike `rmSync`, `rm` lists the folder again on a retry.
    await rm(base, { recursive: true, force: true, maxRetries: 10 });
  });

  /** `~/x` is in the home; any other relative path is in the project. */
  const path = (name) => (name.startsWith('~/') ? join(home, name.slice(2)) : resolve(project, name));

  /** Text and bytes are written as they are, anything else as JSON. Returns the full path. */
  function write(name, content, mode) {
    const raw = typeof content === 'string' || Buffer.isBuffer(content);
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), raw ? content : `${JSON.stringify(content, null, 2)}\n`, { mode });
    return path(name);
  }

  /** Starts a process in a group of its own, in the project, with the scratch home. */
  function start(command, args, options = {}) {
    const child = spawn(command, args, { cwd: project, detached: true, ...options, env: { ...env, ...options.env } });
    children.push(child);
    return child;
  }

  /** Runs the built program to its end. */
  async function mcptether(args, options = {}) {
    const child = start(process.execPath, [CLI, ...args], { stdio: ['ignore', 'pipe', 'pipe'], ...options });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    const [code] = await once(child, 'close');
    return { code, ...output };
  }

  return {
    base,
    home,
    project,
    env,
    host,
    path,
    write,
    read: (name) => readFileSync(path(name), 'utf8'),
    start,
    mcptether,
  };
}
