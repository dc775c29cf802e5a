import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { LineTimes } from '../model/causes/line-times.js';
import type { Host } from '../model/host.js';
import type { StdioLaunch } from '../model/launch.js';
import { codeOf } from '../model/text.js';
import { ProcessTree } from '../os/process-tree.js';
import { Watchdog } from '../os/watchdog.js';
import { waitAtMost } from './deadline.js';
import type { ProbeExit } from './types.js';

/** The two ends of a connection that stands in for the server's stdin. */
export type SocketPair = { readonly ours: Socket; readonly theirs: Socket };

const MAX_STDERR_BYTES = 32 * 1024;
/** How long a server gets to exit after its stdin is closed, and after each signal. */
const EOF_GRACE_MS = 500;
const SIGNAL_GRACE_MS = 1500;
/** How long to wait for output that is still in the pipes when the server exits. */
const LAST_OUTPUT_MS = 250;

/** A stdio server that we start for one probe, in a process group of its own. */
export class ProbeProcess {
  /** Settles once the process has exited and its last output has been read. */
  readonly finished: Promise<ProbeExit>;
  exit: ProbeExit | undefined;
  readonly stderrTimes = new LineTimes();
  readonly #child: ChildProcess;
  readonly #exited: Promise<ProbeExit>;
  readonly #tree: ProcessTree;
  readonly #watchdog: Watchdog;
  #stderr = Buffer.alloc(0);
  #stderrCut = false;

  private constructor(
    host: Host,
    child: ChildProcess,
    pid: number,
    readonly stdin: Writable,
    readonly stdout: Readable,
  ) {
    this.#child = child;
    this.#tree = ProcessTree.ofChild(host, pid);
    this.#watchdog = new Watchdog(host);
    this.#watchdog.watch(this.#tree.groups);
    // A broken stream needs no report of its own: the server's exit or a timeout follows.
    for (const stream of [stdin, stdout, child.stderr, child]) stream?.on('error', () => {});
    child.stderr?.on('data', (chunk: Buffer) => {
      this.stderrTimes.stderr(chunk, performance.now());
      const all = Buffer.concat([this.#stderr, chunk]);
      this.#stderrCut ||= all.length > MAX_STDERR_BYTES;
      this.#stderr = all.subarray(-MAX_STDERR_BYTES);
    });
    const closed = new Promise((resolve) => child.once('close', resolve));
    this.#exited = new Promise((resolve) =>
      child.once('exit', (code, signal) => resolve((this.exit = { code, signal }))),
    );
    // A grandchild may hold the pipes open for ever.
    this.finished = this.#exited.then((exit) => waitAtMost(LAST_OUTPUT_MS, closed).then(() => exit));
  }

  /** Rejects when the command cannot be started. */
  static async start(
    host: Host,
    { command, args, cwd, env, inherited }: StdioLaunch,
    socket?: SocketPair,
  ): Promise<ProbeProcess> {
    // Node would report this as ENOENT for the command.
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
      return new ProbeProcess(host, child, child.pid, stdin, child.stdout);
    const [error] = await once(child, 'error');
    throw error;
  }

  get stderr(): string {
    const text = this.#stderr.toString();
    // Drop the line that was cut: masking would not recognise half a secret.
    return this.#stderrCut ? text.slice(text.indexOf('\n') + 1 || text.length) : text;
  }

  /** The pids of its tree that are running. Call it before the server exits: afterwards nothing links them to it. */
  survivors(): number[] {
    const pids = this.#tree.survivors();
    this.#watchdog.watch(this.#tree.groups);
    return pids;
  }

  /** Resolves to whether the server and all its descendants ended within this time. */
  async endsWithin(ms: number, signal?: AbortSignal): Promise<boolean> {
    if ((await this.#tree.waitForExit(ms, signal)).length > 0) return false;
    // Node reports the exit a moment after the process has ended.
    await waitAtMost(LAST_OUTPUT_MS, this.#exited);
    return this.exit !== undefined;
  }

  /** Signals only the process that we started, as a client does. */
  terminate(): void {
    this.#child.kill('SIGTERM');
  }

  /** Ends the whole tree, gently at first, so that the server can remove its lock files and stop its container. */
  async end(): Promise<void> {
    this.survivors();
    this.stdin.end();
    if (!(await this.endsWithin(EOF_GRACE_MS))) await this.#tree.end(SIGNAL_GRACE_MS);
    this.#watchdog.close();
    for (const stream of [this.stdin, this.stdout, this.#child.stderr]) stream?.destroy();
  }
}
