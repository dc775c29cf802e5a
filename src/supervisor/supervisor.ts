import { fstatSync } from 'node:fs';
import { diagnose } from '../model/causes/diagnose.js';
import type { Host } from '../model/host.js';
import type { WrapperStatus } from '../model/journal.js';
import { ClientInput } from './client-input.js';
import { systemClock } from './clock.js';
import { directWriter } from './direct-writer.js';
import { MemoryLimit } from './stdio/memory-limit.js';
import { Publisher } from './publisher/publisher.js';
import { serverMask } from './privacy.js';
import { ServerProcess } from './stdio/server-process.js';
import type { SessionLimits } from './session/ports.js';
import { Session } from './session/session.js';
import { StderrRelay } from './stdio/stderr-relay.js';
import { Watchdog } from '../os/watchdog.js';

/** Counters reach a monitor this often. A change of state reaches it at once. */
const PUBLISH_EVERY = 200;
const CHORES_EVERY = 2000;
/** Without /proc, a look at the tree costs a run of `ps`. */
const PS_EVERY = 10_000;
const CLEAR_AFTER = 5000;
/** Our own answers to a client that sends and does not read. The server's are held back at their source. */
const MAX_UNSENT = 128 * 1024 * 1024;
/** After the server has gone, how long the client gets to read the last of its output. */
const FLUSH_WAIT = { stdin: 10_000, other: 200 };

export type WrapOptions = SessionLimits & {
  readonly name: string;
  readonly command: readonly string[];
  /** Bytes. */
  readonly maxRss?: number;
};

/** The shell around a `Session`: this process's streams and signals, the server's processes, and the monitors. */
export class ServerSupervisor {
  readonly #settings: WrapOptions;
  readonly #host: Host;
  readonly #mask: (text: string) => string;
  readonly #session: Session;
  readonly #stderr: StderrRelay;
  readonly #memory: MemoryLimit | undefined;
  readonly #watchdog = new Watchdog();
  readonly #parent = process.ppid;
  /** The current run, and earlier ones that still have a process. */
  readonly #runs = new Set<ServerProcess>();
  #input: ClientInput | undefined;
  #server: ServerProcess | undefined;
  #publisher: Publisher | undefined;
  #state: WrapperStatus['state'] = 'starting';
  #since: number;
  #isPublishDue = false;
  #surveyedAt = 0;
  #flushWait: number | undefined;
  #isFinished = false;

  constructor(settings: WrapOptions, host: Host) {
    const mask = serverMask(host.env, settings.command, () => this.#session.privateTexts);
    this.#mask = mask;
    this.#settings = settings;
    this.#host = host;
    this.#since = host.now();
    this.#stderr = new StderrRelay(process.stderr, mask);
    this.#memory = settings.maxRss === undefined ? undefined : new MemoryLimit(settings.maxRss);
    this.#session = new Session(settings.name, settings, {
      clock: systemClock,
      random: Math.random,
      diagnose,
      mask,
      toClient: directWriter(process.stdout),
      toServer: (bytes) => this.#server?.write(bytes) ?? false,
      isServerMuted: () => this.#server?.isMuted === true,
      startServer: () => this.#startServer(),
      stopServer: (mode) => {
        this.#server?.stop(mode);
        this.#guard();
      },
      divert: (text) => this.#stderr.divert(text),
      report: (report) => this.#publisher?.report(report),
      // The session is in the middle of a step. Its state is read once that is done.
      changed: () => queueMicrotask(() => this.#settle()),
      finished: () => {
        this.#isFinished = true;
        this.#exitIfDone();
      },
    });
  }

  run(): void {
    const session = this.#session;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'])
      process.on(signal, () => this.#leave(`sent ${signal}`));
    session.start();
    this.#publisher = new Publisher(this.#host, this.#settings.name, {
      status: () => this.#status(),
      listTools: (timeout, done) => session.listTools(timeout, done),
      restart: (done) =>
        session.restart((result) =>
          queueMicrotask(() => {
            this.#publish();
            done(result);
          }),
        ),
    });
    this.#publisher.report({ kind: 'started', message: 'started' });
    process.stdout.on('drain', () => this.#settle()).on('error', () => this.#leave('stopped reading'));
    this.#input = new ClientInput({
      data: (chunk) => {
        session.clientData(chunk);
        this.#settle();
      },
      ended: () => this.#leave('closed the connection', FLUSH_WAIT.stdin),
      failed: () => this.#leave('reset the connection'),
      stalled: (isEndHidden) => this.#checkClient(isEndHidden),
    });
    setInterval(() => this.#chores(), CHORES_EVERY);
    setTimeout(() => this.#publisher?.clearOld(), CLEAR_AFTER);
  }

  #startServer(): void {
    const session = this.#session;
    const extraStdio = this.#watchdog.beforeSpawn(this.#groups);
    const server: ServerProcess = new ServerProcess(this.#settings.command, this.#host.platform, extraStdio, {
      stdout: (chunk) => {
        session.serverData(chunk);
        this.#settle();
      },
      stderr: (chunk) => {
        this.#stderr.add(chunk, server.stderr);
        this.#settle();
      },
      drained: () => this.#settle(),
      failing: () => session.serverFailing(),
      ended: (exit) => {
        this.#server = undefined;
        // With no process there is no stderr, which is all that some clients, and a user at a terminal, would see.
        if (exit.error) this.#stderr.divert(Buffer.from(`mcptether wrap: ${this.#mask(exit.error)}`));
        session.serverEnded({ ...exit, stderr: this.#stderr.endRun() });
      },
      gone: () => {
        this.#runs.delete(server);
        this.#guard();
        this.#exitIfDone();
      },
    });
    this.#server = server;
    this.#runs.add(server);
    this.#guard();
    this.#memory?.serverStarted(session.status.calls.total);
  }

  get #groups(): number[] {
    return [...this.#runs].flatMap((run) => run.tree?.groups ?? []);
  }

  #guard(): void {
    this.#watchdog.watch(this.#groups);
  }

  /** Runs after every chunk, so it does no more than compare. */
  #settle(): void {
    const { stdout } = process;
    this.#server?.mute(stdout.writableNeedDrain);
    const mayRead = !this.#session.isFull && !this.#server?.isFull && stdout.writableLength < MAX_UNSENT;
    this.#input?.hold(!mayRead);
    if (this.#session.state !== this.#state) this.#publish();
    if (this.#isPublishDue) return;
    this.#isPublishDue = true;
    setTimeout(() => {
      this.#isPublishDue = false;
      this.#publish();
    }, PUBLISH_EVERY);
  }

  #publish(): void {
    const { state } = this.#session;
    if (state !== this.#state) this.#since = this.#host.now();
    this.#state = state;
    this.#stderr.lines();
    this.#publisher?.publish();
    if (state === 'up') this.#survey();
  }

  #status(): WrapperStatus {
    const serverPid = (this.#server?.isRunning && this.#server.pid) || null;
    return { ...this.#session.status, since: this.#since, serverPid, stderr: this.#stderr.lines() };
  }

  /** A call may have started a process that leaves the server's group. */
  #survey(): void {
    if (this.#host.platform !== 'linux' && systemClock.now() - this.#surveyedAt < PS_EVERY) return;
    this.#surveyedAt = systemClock.now();
    this.#server?.tree?.survey();
    this.#guard();
  }

  #chores(): void {
    this.#publisher?.ensure();
    const tree = this.#server?.tree;
    if (!this.#memory || !tree || this.#session.state !== 'up') return this.#survey();
    const memory = tree.memory();
    this.#guard();
    if (this.#memory.isExceeded(memory, this.#session.status.calls.total)) {
      this.#session.overMemoryLimit(memory, this.#memory.bytes);
    }
  }

  /**
   * Looks for signs other than the end of stdin that the client has gone. A write to stdout fails once nobody can read
   * it, however many shells stand in between; a write that is already waiting fails by itself. On a socket an empty
   * write is enough. A pipe needs a byte, and JSON allows a space in front of the next message.
   */
  #checkClient(isEndHidden: boolean): void {
    const { stdout } = process;
    if (process.ppid !== this.#parent) return this.#leave('ended');
    if (!isEndHidden || !stdout.writable || stdout.writableLength > 0) return;
    stdout.write(fstatSync(1).isFIFO() ? ' ' : '');
  }

  #leave(how: string, flushWait = FLUSH_WAIT.other): void {
    const isNews = this.#flushWait === undefined;
    // A signal after the end of stdin says that the client will wait no longer.
    const isMoreUrgent = flushWait < (this.#flushWait ?? Number.POSITIVE_INFINITY);
    if (!isMoreUrgent) return;
    this.#flushWait = flushWait;
    if (!isNews) return this.#exitIfDone();
    this.#session.clientLeft();
    this.#publisher?.report({ kind: 'ended', message: `the client ${how}` });
  }

  #exitIfDone(): void {
    if (!this.#isFinished || this.#runs.size > 0) return;
    const exit = (): never => process.exit(this.#session.neverStarted ? 1 : 0);
    const flushed = (stream: NodeJS.WriteStream): Promise<unknown> =>
      new Promise((done) => (stream.writableLength > 0 ? stream.write('', done) : done(undefined)));
    setTimeout(exit, this.#flushWait);
    void flushed(process.stdout).then(() => {
      setTimeout(exit, FLUSH_WAIT.other);
      return flushed(process.stderr).then(exit);
    });
  }
}
