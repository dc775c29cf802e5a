// `--on-event`: the user's own command, run once for each notice.
import { type ChildProcess, spawn } from 'node:child_process';
import { createMasker, inheritedSecrets, secretsInArguments } from '../model/mask.js';
import { messageOf, oneLine, truncateAtWord } from '../model/text.js';
import type { Monitor } from '../monitor/monitor.js';
import { sendSignal } from '../os/signals.js';
import { Damper } from './damper.js';
import { followNotices, type Notice } from './notices.js';

const MOST_WAITING = 100;
const STDERR_KEPT = 4096;
const FAILED = 'hook-failed';

function endGroup({ pid }: ChildProcess): void {
  if (pid) sendSignal(-pid, 'SIGKILL');
}

/** Runs one at a time, so that "cleared" never overtakes "raised". Returns a function that stops it. */
export function startHook(monitor: Monitor, command: string, timeoutMs: number): () => void {
  const { host } = monitor.options;
  const startedAt = host.now();
  const masker = createMasker([...secretsInArguments([command]), ...inheritedSecrets(host.env)]);
  const waiting: Notice[] = [];
  let running: ChildProcess | undefined;
  let stopped = false;

  const complain = (problem: string): void => {
    const message = oneLine(masker.text(`--on-event ${problem}`));
    monitor.collectors.timeline.add({
      at: host.now(),
      server: null,
      serverId: null,
      kind: FAILED,
      source: 'monitor',
      severity: 'warning',
      message,
    });
  };

  const runNext = (): void => {
    const notice = running || stopped ? undefined : waiting.shift();
    if (!notice) return;
    // The notice holds outside text, so it goes on stdin and never near the shell.
    const child = spawn('/bin/sh', ['-c', command], {
      cwd: host.cwd,
      env: host.env,
      detached: true,
      stdio: ['pipe', 'ignore', 'pipe'],
    });
    running = child;
    let stderr = '';
    const finish = (problem?: string): void => {
      if (running !== child) return;
      running = undefined;
      clearTimeout(timer);
      child.stderr?.destroy();
      if (problem && !stopped) complain(`${problem}${stderr ? `: ${truncateAtWord(stderr, STDERR_KEPT)}` : ''}`);
      runNext();
    };
    const timer = setTimeout(() => {
      endGroup(child);
      finish(`was ended after ${timeoutMs / 1000} s`);
    }, timeoutMs);
    child.on('error', (error) => finish(`could not start: ${messageOf(error)}`));
    // Not `close`: the command may leave something in the background that holds its stderr.
    child.on('exit', (code, signal) =>
      setImmediate(() => finish(code === 0 ? undefined : `ended with ${signal ?? `code ${code}`}`)),
    );
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      if (stderr.length <= STDERR_KEPT) stderr += text;
    });
    // A command need not read its input.
    child.stdin?.on('error', () => undefined).end(`${JSON.stringify(notice)}\n`);
  };

  const damper = new Damper((notice) => {
    if (waiting.push(notice) > MOST_WAITING) {
      waiting.shift();
      complain('is too slow, and notices were dropped');
    }
    runNext();
  });
  followNotices(monitor, (notice) => {
    const routine = notice.severity === 'info' && !(notice.type === 'event' && notice.kind === 'restarted');
    const skipped = notice.type === 'event' && (notice.kind === FAILED || Date.parse(notice.at) < startedAt);
    if (!routine && !skipped) damper.offer(notice);
  });
  return () => {
    stopped = true;
    damper.close();
    if (running) endGroup(running);
  };
}
