import { inspectCommand } from '../../files/inspect-command.js';
import { LineTimes } from '../../model/causes/line-times.js';
import type { Host } from '../../model/host.js';
import { processControlOf } from '../../os/process-control.js';
import { Watchdog } from '../../os/watchdog.js';
import type { Bytes } from '../../protocol/bytes.js';
import { systemClock } from '../clock.js';
import type { StderrRelay } from '../stderr-relay.js';
import { StderrTail } from '../stderr-tail.js';
import type { ManagedUpstream, ProcessTrouble, Spare, StopMode, UpstreamHooks, UpstreamListener } from '../upstream.js';
import { BackgroundScans } from './background-scans.js';
import { ServerProcess } from './server-process.js';
import { StdinSharers } from './stdin-sharers.js';

/** A server that is run as a child process and spoken to through its stdin and stdout. */
export class StdioUpstream implements ManagedUpstream {
  readonly #command: readonly string[];
  readonly #host: Host;
  readonly #stderr: StderrRelay;
  readonly #hooks: UpstreamHooks;
  readonly #watchdog: Watchdog;
  /** The current run, a spare, and earlier ones that still have a process. */
  readonly #runs = new Set<ServerProcess>();
  #current: ServerProcess | undefined;
  /** The server and its launchers, as they were when it last worked. */
  #writers: readonly { readonly pid: number; readonly startKey: string }[] = [];
  readonly #sharers = new WeakMap<ServerProcess, StdinSharers>();
  readonly #scans = new BackgroundScans(async () => {
    await this.#current?.tree?.scanInBackground();
    // Once the last run has gone, so has the watchdog.
    if (!this.isClosed) this.#updateWatchdog();
  });

  constructor(command: readonly string[], host: Host, stderr: StderrRelay, hooks: UpstreamHooks) {
    this.#command = command;
    this.#host = host;
    this.#stderr = stderr;
    this.#hooks = hooks;
    this.#watchdog = new Watchdog(host, processControlOf(host).openMarkerFile());
  }

  get isPaused(): boolean {
    return this.#current?.isPaused === true;
  }

  get isFull(): boolean {
    return this.#current?.isFull === true;
  }

  get pid(): number | null {
    return (this.#current?.isRunning && this.#current.pid) || null;
  }

  get isClosed(): boolean {
    return this.#runs.size === 0;
  }

  start(listener: UpstreamListener): void {
    this.#makeCurrent(this.#spawn(listener));
  }

  startSpare(listener: UpstreamListener): Spare {
    const server = this.#spawn(listener);
    return {
      send: (bytes) => server.write(bytes),
      stop: () => server.stop('graceful'),
      promote: () => this.#makeCurrent(server),
    };
  }

  noteProcesses(): void {
    this.#writers = this.#current?.tree?.stdoutWriters() ?? [];
  }

  inspect(): ProcessTrouble | undefined {
    const { fastLookups } = processControlOf(this.#host);
    if (!this.#current?.isRunning || !fastLookups) return undefined;
    if (this.#writers.some(({ pid, startKey }) => fastLookups.startKey(pid) !== startKey)) return 'lost';
    return this.#writers.some(({ pid }) => fastLookups.isStopped(pid)) ? 'stopped' : undefined;
  }

  #makeCurrent(server: ServerProcess): void {
    this.#current = server;
    this.#writers = [];
    this.#hooks.started();
  }

  #spawn(listener: UpstreamListener): ServerProcess {
    const tail = new StderrTail();
    const extraStdio = this.#watchdog.beforeSpawn(this.#groups);
    const times = new LineTimes();
    const server: ServerProcess = new ServerProcess(this.#command, this.#host, extraStdio, {
      stdout: (chunk) => {
        times.stdout(chunk);
        this.#scans.noteTraffic();
        listener.data(chunk);
        sharers?.serverWrote();
        this.#hooks.activity();
      },
      stderr: (chunk) => {
        times.stderr(chunk, systemClock.now());
        this.#stderr.add(chunk, server.stderr, tail);
        this.#hooks.activity();
      },
      drained: () => this.#hooks.activity(),
      failing: () => listener.failing(),
      ended: (exit) => {
        if (this.#current === server) this.#current = undefined;
        // A command that cannot be spawned prints nothing, and stderr is all that some clients show the user.
        if (exit.error) this.#stderr.printError(exit.error);
        const { cwd, env: inherited } = this.#host;
        const command =
          exit.error || exit.code
            ? inspectCommand({ command: this.#command[0] ?? '', cwd, env: {}, inherited })
            : undefined;
        listener.ended({
          ...exit,
          command,
          stderr: this.#stderr.endRun(tail),
          stderrTimes: times.at(systemClock.now()),
        });
      },
      gone: () => {
        this.#runs.delete(server);
        this.#updateWatchdog();
        this.#hooks.cleanedUp();
      },
    });
    const sharers = server.tree && server.pid ? new StdinSharers(this.#host, server.tree, server.pid) : undefined;
    if (sharers) this.#sharers.set(server, sharers);
    this.#runs.add(server);
    this.#updateWatchdog();
    return server;
  }

  send(bytes: Bytes): boolean {
    this.#scans.noteTraffic();
    return this.#current?.write(bytes) ?? false;
  }

  stop(mode: StopMode): void {
    this.#current?.stop(mode);
    this.#updateWatchdog();
  }

  findStdinSharer(): string | undefined {
    return this.#current && this.#sharers.get(this.#current)?.find();
  }

  setPaused(isPaused: boolean): void {
    this.#current?.setPaused(isPaused);
  }

  /**
   * A tool call may have started a process outside the server's group, which can be found only while its parent is
   * running.
   */
  refresh(): void {
    if (!processControlOf(this.#host).fastLookups) return this.#scans.request();
    this.#current?.tree?.scan();
    this.#updateWatchdog();
  }

  measureMemory(): number | undefined {
    const bytes = this.#current?.tree?.memory();
    this.#updateWatchdog();
    return bytes;
  }

  get #groups(): number[] {
    return [...this.#runs].flatMap((run) => run.tree?.groups ?? []);
  }

  #updateWatchdog(): void {
    this.#watchdog.watch(this.#groups);
  }
}
