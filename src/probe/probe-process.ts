import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StdioLaunch } from '../model/launch.js';
import { codeOf } from '../model/text.js';
import { type ProcessFacts, sendSignal } from '../os/signals.js';
import { waitAtMost } from './deadline.js';
import { treeOf } from './descendants.js';
import { guardGroup } from './guard.js';

export type ProbeExit = { readonly code: number | null; readonly signal: string | null };

/** The two ends of a connection that stands in for the copy's stdin. */
export type SocketPair = { readonly ours: Socket; readonly theirs: Socket };

const STDERR_BYTES = 32 * 1024;
const AFTER_EOF_MS = 500;
const AFTER_SIGNAL_MS = 1500;
const LAST_OUTPUT_MS = 250;
const POLL_MS = 50;

/** A short-lived copy of a stdio server, in a process group of its own. */
export class ProbeProcess {
  /** Settles once the process has gone and its last output has been read. */
  readonly finished: Promise<ProbeExit>;
  exit: ProbeExit | undefined;
  readonly #child: ChildProcess;
  readonly #pid: number;
  readonly #exited: Promise<ProbeExit>;
  readonly #release: () => void;
  #tree: readonly ProcessFacts[] = [];
  #stderr = Buffer.alloc(0);
  #stderrCut = false;

  private constructor(
    child: ChildProcess,
    pid: number,
    readonly stdin: Writable,
    readonly stdout: Readable,
  ) {
    this.#child = child;
    this.#pid = pid;
    this.#release = guardGroup(pid);
    // A stream that breaks shows as the exit or the silence that follows.
    for (const stream of [stdin, stdout, child.stderr, child]) stream?.on('error', () => {});
    child.stderr?.on('data', (chunk: Buffer) => {
      const all = Buffer.concat([this.#stderr, chunk]);
      this.#stderrCut ||= all.length > STDERR_BYTES;
      this.#stderr = all.subarray(-STDERR_BYTES);
    });
    const closed = new Promise((resolve) => child.once('close', resolve));
    this.#exited = new Promise((resolve) =>
      child.once('exit', (code, signal) => resolve((this.exit = { code, signal }))),
    );
    // A grandchild may hold the pipes open for ever.
    this.finished = this.#exited.then((exit) => waitAtMost(LAST_OUTPUT_MS, closed).then(() => exit));
  }

  /** Rejects when the command cannot be started. */
  static async start({ command, args, cwd, env, inherited }: StdioLaunch, socket?: SocketPair): Promise<ProbeProcess> {
    // Node would blame the command for this.
    if (!existsSync(cwd)) throw new Error(`its working directory ${cwd} does not exist`);
    let child: ChildProcess;
    try {
      const stdin = socket?.theirs ?? 'pipe';
      child = spawn(command, args, {
        cwd,
        env: { ...inherited, ...env },
        detached: true,
        stdio: [stdin, 'pipe', 'pipe'],
      });
    } catch (error) {
      // Node's own message quotes the value, escaped so that masking would miss a secret.
      if (codeOf(error) !== 'ERR_INVALID_ARG_VALUE') throw error;
      throw new Error('its command is empty, or the entry holds a null character');
    } finally {
      socket?.theirs.destroy();
    }
    const stdin = socket?.ours ?? child.stdin;
    if (child.pid !== undefined && stdin && child.stdout)
      return new ProbeProcess(child, child.pid, stdin, child.stdout);
    const [error] = await once(child, 'error');
    throw error;
  }

  get stderr(): string {
    const text = this.#stderr.toString();
    // Half a line could hold half a secret, which masking would not know.
    return this.#stderrCut ? text.slice(text.indexOf('\n') + 1 || text.length) : text;
  }

  /** The processes of its tree that are alive. Look before ending the leader: afterwards nothing links them to it. */
  survivors(): readonly ProcessFacts[] {
    this.#tree = treeOf(this.#pid, this.#tree);
    return this.#tree;
  }

  /** Whether the whole tree was gone within this time. */
  async goneWithin(ms: number, signal?: AbortSignal): Promise<boolean> {
    const deadline = performance.now() + ms;
    do {
      await (this.exit ? sleep(POLL_MS) : waitAtMost(POLL_MS, this.#exited));
      if (this.exit && this.survivors().length === 0) return true;
    } while (performance.now() < deadline && !signal?.aborted);
    return false;
  }

  /** Signals only the process that we started, as a client does. */
  terminate(): void {
    this.#child.kill('SIGTERM');
  }

  /** Ends the whole tree, gently at first, so that the server can remove its lock files and stop its container. */
  async end(): Promise<void> {
    let gone = this.survivors().length === 0 && this.exit !== undefined;
    this.stdin.end();
    gone ||= await this.goneWithin(AFTER_EOF_MS);
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      if (gone) break;
      const outside = this.survivors().filter(({ group }) => group !== this.#pid);
      for (const target of [-this.#pid, ...outside.map(({ pid }) => pid)]) sendSignal(target, signal);
      gone = await this.goneWithin(AFTER_SIGNAL_MS);
    }
    this.#release();
    for (const stream of [this.stdin, this.stdout, this.#child.stderr]) stream?.destroy();
  }
}
