import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import type { Host } from '../../model/host.js';
import { messageOf } from '../../model/text.js';
import { ProcessTree } from '../../os/process-tree.js';
import { realPipes } from '../../os/real-pipes.js';
import type { Bytes } from '../../protocol/bytes.js';
import type { StopMode, UpstreamExit } from '../upstream.js';
import { writeLine } from '../write-line.js';
import type { ExtraStdio } from '../../os/watchdog.js';

/** Milliseconds from the end of stdin to SIGTERM, and from there to SIGKILL. */
const GRACE_PERIODS: Readonly<Record<StopMode, readonly [number, number]>> = {
  immediate: [0, 1000],
  graceful: [500, 2000],
  shutdown: [2000, 1500],
};
/**
 * How long to wait after a stream has closed. Nearly always the process has exited, and its status is about to arrive.
 */
const EXIT_WAIT = 50;
/**
 * How long a restart waits for the children of a server that has died. Any that remain are ended while the new one
 * starts.
 */
const LEFTOVER_WAIT = 30;
/**
 * How long to wait after SIGKILL before giving up. An unreaped zombie, or a process stuck in the kernel, survives it.
 */
const KILL_WAIT = 300;
const POLL_INTERVAL = 5;

type ServerProcessListener = {
  stdout(chunk: Buffer): void;
  stderr(chunk: Buffer): void;
  /** Its stdin has room again. */
  drained(): void;
  /** Called once, when it exits or closes a stream. */
  failing(): void;
  /** Called once, after the last of its output. */
  ended(exit: UpstreamExit): void;
  /** Called once, after `ended`, when the whole tree is gone. */
  gone(): void;
};

/** One run of the server, from its spawn until nothing of it is left. */
export class ServerProcess {
  readonly pid: number | undefined;
  readonly tree: ProcessTree | undefined;
  readonly stderr: Readable | undefined;
  readonly #stdin: Writable | undefined;
  readonly #stdout: Readable | undefined;
  readonly #listener: ServerProcessListener;
  readonly #timers: NodeJS.Timeout[] = [];
  #exit: UpstreamExit | undefined;
  #closedStream: UpstreamExit['closed'];
  #stopMode: StopMode | undefined;
  #hasFailed = false;
  #hasEnded = false;
  #isTerminated = false;
  #isKilled = false;
  #hasGivenUp = false;

  /** `extraStdio` is what the server gets from descriptor 3 on. */
  constructor(
    [command = '', ...args]: readonly string[],
    host: Host,
    extraStdio: ExtraStdio,
    listener: ServerProcessListener,
  ) {
    this.#listener = listener;
    const pipes = realPipes(host);
    let child: ChildProcess | undefined;
    try {
      child = spawn(command, args, {
        detached: true,
        stdio: [...[0, 1, 2].map((stream) => pipes[stream]?.theirs ?? 'pipe'), ...extraStdio],
      });
      child.on('error', (error) => this.#exited({ error: error.message }));
      child.on('exit', (code, signal) => this.#exited({ code, signal }));
    } catch (error) {
      setImmediate(() => this.#exited({ error: `${messageOf(error)}: ${command}` }));
    }
    for (const pipe of pipes) if (pipe) closeSync(pipe.theirs);
    this.pid = child?.pid;
    this.tree = this.pid === undefined ? undefined : ProcessTree.ofChild(host, this.pid);
    this.#stdin = pipes[0]?.ours ?? child?.stdin ?? undefined;
    this.#stdout = pipes[1]?.ours ?? child?.stdout ?? undefined;
    this.stderr = pipes[2]?.ours ?? child?.stderr ?? undefined;
    this.#stdin?.on('drain', () => listener.drained()).on('error', () => this.#streamClosed('stdin'));
    this.#stdout?.on('data', (chunk: Buffer) => listener.stdout(chunk));
    this.#stdout?.on('end', () => this.#streamClosed('stdout')).on('error', () => this.#streamClosed('stdout'));
    this.stderr?.on('data', (chunk: Buffer) => listener.stderr(chunk)).on('error', () => {});
  }

  get isRunning(): boolean {
    return this.pid !== undefined && this.#exit === undefined;
  }

  get isFull(): boolean {
    return this.#stdin?.writableNeedDrain === true;
  }

  get isPaused(): boolean {
    return this.#stdout?.isPaused() === true;
  }

  /** Pauses stdout. A dead server's remaining output is always read: it is at most one pipe buffer. */
  setPaused(isPaused: boolean): void {
    if (isPaused && this.isRunning) this.#stdout?.pause();
    else if (this.isPaused) this.#stdout?.resume();
  }

  /** Returns false when it is certain that the server did not get the line. */
  write(bytes: Bytes): boolean {
    return this.#stdin !== undefined && writeLine(this.#stdin, bytes);
  }

  /** Closes stdin, then sends SIGTERM and SIGKILL to the whole tree, after the grace periods of the mode. */
  stop(mode: StopMode): void {
    if (this.#stopMode) return;
    this.#stopMode = mode;
    // Its children can be found only while it is running.
    if (this.isRunning) this.tree?.scan();
    const [beforeTerm, beforeKill] = GRACE_PERIODS[mode];
    this.#stdin?.end(() => this.#stdin?.destroy());
    if (beforeTerm === 0) this.#terminate(beforeKill);
    else this.#after(beforeTerm, () => this.#terminate(beforeKill));
  }

  #terminate(beforeKill: number): void {
    if (this.#isTerminated) return;
    this.#isTerminated = true;
    this.tree?.signal('SIGTERM');
    this.#after(beforeKill, () => {
      this.#isKilled = true;
      this.tree?.signal('SIGKILL');
      this.#after(KILL_WAIT, () => {
        this.#hasGivenUp = true;
        this.#exited({ signal: 'SIGKILL' });
      });
    });
  }

  #after(ms: number, run: () => void): void {
    this.#timers.push(setTimeout(run, ms));
  }

  #fail(): void {
    if (!this.#hasFailed) this.#listener.failing();
    this.#hasFailed = true;
  }

  #streamClosed(stream: 'stdin' | 'stdout'): void {
    if (this.#hasFailed || this.#stopMode) return;
    this.#fail();
    this.#after(EXIT_WAIT, () => {
      if (this.#exit || this.#stopMode) return;
      this.#closedStream = stream;
      this.stop('immediate');
    });
  }

  #exited(exit: UpstreamExit): void {
    if (this.#exit) return;
    // A closed stream is named as the cause only if our stop ended the process. Otherwise its own exit status says
    // more.
    const isFromOurStop = exit.code === 0 || exit.signal === 'SIGTERM' || (exit.signal === 'SIGKILL' && this.#isKilled);
    this.#exit = isFromOurStop ? { ...exit, closed: this.#closedStream } : exit;
    this.#fail();
    this.#stdout?.resume();
    this.stderr?.resume();
    const wasUnexpected = this.#stopMode === undefined;
    if (wasUnexpected) this.stop('immediate');
    this.#awaitCleanup(this.#exit, wasUnexpected, 0);
  }

  /**
   * Polls until the output has been read and the rest of the tree is gone. A launcher such as npx may exit long before
   * the server under it has finished cleaning up, so a stop that we asked for waits for the whole tree. Time is counted
   * in `rounds`, not by the clock, so that the streams get to be read even on a loaded machine.
   */
  #awaitCleanup(exit: UpstreamExit, wasUnexpected: boolean, rounds: number): void {
    const isRead = [this.#stdout, this.stderr].every((stream) => !stream?.readable);
    const isGone = this.#hasGivenUp || !this.tree?.hasLiveGroup;
    if (isRead && !isGone && this.#stopMode) this.#terminate(GRACE_PERIODS[this.#stopMode][1]);
    const isOverdue = rounds * POLL_INTERVAL >= LEFTOVER_WAIT && (isGone || wasUnexpected);
    if (!this.#hasEnded && ((isRead && isGone) || isOverdue)) {
      this.#hasEnded = true;
      for (const stream of [this.#stdin, this.#stdout, this.stderr]) stream?.destroy();
      this.#listener.ended(exit);
    }
    if (this.#hasEnded && isGone) {
      for (const timer of this.#timers) clearTimeout(timer);
      return this.#listener.gone();
    }
    setTimeout(
      () => this.#awaitCleanup(exit, wasUnexpected, rounds + 1),
      this.#hasEnded ? 10 * POLL_INTERVAL : POLL_INTERVAL,
    );
  }
}
