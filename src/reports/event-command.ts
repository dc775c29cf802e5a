// `--on-event`: the user's own command, run once for each notice.
import { type ChildProcess, spawn } from 'node:child_process';
import { createMasker, inheritedSecrets, secretsInArguments } from '../model/mask.js';
import { messageOf, oneLine, truncateAtWord } from '../model/text.js';
import type { Monitor } from '../monitor/monitor.js';
import { sendSignal } from '../os/signals.js';
import { NoticeThrottle } from './notice-throttle.js';
import { onNotice, type Notice } from './notices.js';

const MAX_QUEUED = 100;
const MAX_STDERR_LENGTH = 4096;
const FAILURE_EVENT_KIND = 'hook-failed';

function endGroup({ pid }: ChildProcess): void {
  if (pid) sendSignal(-pid, 'SIGKILL');
}

/** Runs one command at a time, so that "cleared" never overtakes "raised". Returns a function that stops it. */
export function runOnEachNotice(monitor: Monitor, command: string, timeoutMs: number): () => void {
  const { host } = monitor.options;
  const startedAt = host.now();
  const masker = createMasker([...secretsInArguments([command]), ...inheritedSecrets(host.env)]);
  const queue: Notice[] = [];
  let running: ChildProcess | undefined;
  let stopped = false;

  const reportProblem = (problem: string): void => {
    const message = oneLine(masker.text(`--on-event ${problem}`));
    monitor.logWarning(FAILURE_EVENT_KIND, message);
  };

  const runNext = (): void => {
    const notice = running || stopped ? undefined : queue.shift();
    if (!notice) return;
    // A notice holds untrusted text, so it goes on stdin and never into the command line.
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
      if (problem && !stopped)
        reportProblem(`${problem}${stderr ? `: ${truncateAtWord(stderr, MAX_STDERR_LENGTH)}` : ''}`);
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
      if (stderr.length <= MAX_STDERR_LENGTH) stderr += text;
    });
    // A command need not read its input.
    child.stdin?.on('error', () => undefined).end(`${JSON.stringify(notice)}\n`);
  };

  const throttle = new NoticeThrottle((notice) => {
    if (queue.push(notice) > MAX_QUEUED) {
      queue.shift();
      reportProblem('is too slow, and notices were dropped');
    }
    runNext();
  });
  onNotice(monitor, (notice) => {
    const routine = notice.severity === 'info' && !(notice.type === 'event' && notice.kind === 'restarted');
    const skipped =
      notice.type === 'event' && (notice.kind === FAILURE_EVENT_KIND || Date.parse(notice.at) < startedAt);
    if (!routine && !skipped) throttle.offer(notice);
  });
  return () => {
    stopped = true;
    throttle.close();
    if (running) endGroup(running);
  };
}
