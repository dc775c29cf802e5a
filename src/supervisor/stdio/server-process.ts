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
const GRACE: Readonly<Record<StopMode, readonly [number, number]>> = {
  immediate: [0, 1000],
  graceful: [500, 2000],
  shutdown: [2000, 1500],
};
/** A stream that closes is nearly always an exit about to be reported, with its real status. */
const EXIT_WAIT = 50;
/** How long a restart waits for what a dead server left behind. The rest is ended while the new one starts. */
const LEFTOVER_WAIT = 30;
/** A zombie that nobody reaps, or a process stuck in the kernel, outlasts SIGKILL. */
const KILL_WAIT = 300;
const POLL = 5;

type ServerListener = {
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
  readonly #listener: ServerListener;
  readonly #timers: NodeJS.Timeout[] = [];
  #exit: UpstreamExit | undefined;
  #closed: UpstreamExit['closed'];
  #mode: StopMode | undefined;
  #hasFailed = false;
  #hasEnded = false;
  #isTerminated = false;
  #isKilled = false;
  #isGivenUp = false;

  /** `extraStdio` is what the server gets from descriptor 3 on. */
  constructor(
    [command = '', ...args]: readonly string[],
    host: Host,
    extraStdio: ExtraStdio,
    listener: ServerListener,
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
    this.#stdin?.on('drain', () => listener.drained()).on('error', () => this.#lost('stdin'));
    this.#stdout?.on('data', (chunk: Buffer) => listener.stdout(chunk));
    this.#stdout?.on('end', () => this.#lost('stdout')).on('error', () => this.#lost('stdout'));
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

  /** A dead server's last words are read whatever the client's state: they are at most a pipe's worth. */
  setPaused(isPaused: boolean): void {
    if (isPaused && this.isRunning) this.#stdout?.pause();
    else if (this.isPaused) this.#stdout?.resume();
  }

  /** Returns false when it is certain that the server did not get the line. */
  write(bytes: Bytes): boolean {
    return this.#stdin !== undefined && writeLine(this.#stdin, bytes);
  }

  stop(mode: StopMode): void {
    if (this.#mode) return;
    this.#mode = mode;
    // Its children can only be found while it lives.
    if (this.isRunning) this.tree?.scan();
    const [beforeTerm, beforeKill] = GRACE[mode];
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
        this.#isGivenUp = true;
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

  #lost(stream: 'stdin' | 'stdout'): void {
    if (this.#hasFailed || this.#mode) return;
    this.#fail();
    this.#after(EXIT_WAIT, () => {
      if (this.#exit || this.#mode) return;
      this.#closed = stream;
      this.stop('immediate');
    });
  }

  #exited(exit: UpstreamExit): void {
    if (this.#exit) return;
    // A server that was on its way out anyway has a status of its own, which tells more than a closed stream.
    const isOurDoing = exit.code === 0 || exit.signal === 'SIGTERM' || (exit.signal === 'SIGKILL' && this.#isKilled);
    this.#exit = isOurDoing ? { ...exit, closed: this.#closed } : exit;
    this.#fail();
    this.#stdout?.resume();
    this.stderr?.resume();
    const isUnasked = this.#mode === undefined;
    if (isUnasked) this.stop('immediate');
    this.#sweep(this.#exit, isUnasked, 0);
  }

  /**
   * Waits for the output and the rest of the tree. A launcher such as npx may end long before the server that is
   * cleaning up under it, so a stop that we asked for waits for all of it. `rounds` counts turns of the event loop, in
   * each of which the streams are read.
   */
  #sweep(exit: UpstreamExit, isUnasked: boolean, rounds: number): void {
    const isRead = [this.#stdout, this.stderr].every((stream) => !stream?.readable);
    const isGone = this.#isGivenUp || !this.tree?.hasLiveGroup;
    if (isRead && !isGone && this.#mode) this.#terminate(GRACE[this.#mode][1]);
    const isOverdue = rounds * POLL >= LEFTOVER_WAIT && (isGone || isUnasked);
    if (!this.#hasEnded && ((isRead && isGone) || isOverdue)) {
      this.#hasEnded = true;
      for (const stream of [this.#stdin, this.#stdout, this.stderr]) stream?.destroy();
      this.#listener.ended(exit);
    }
    if (this.#hasEnded && isGone) {
      for (const timer of this.#timers) clearTimeout(timer);
      return this.#listener.gone();
    }
    setTimeout(() => this.#sweep(exit, isUnasked, rounds + 1), this.#hasEnded ? 10 * POLL : POLL);
  }
}
