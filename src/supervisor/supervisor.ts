import { fstatSync } from 'node:fs';
import { diagnose } from '../model/causes/diagnose.js';
import type { Host } from '../model/host.js';
import type { WrapperStatus } from '../model/journal.js';
import { secretsInArguments } from '../model/mask.js';
import { ClientInput } from './client-input.js';
import { systemClock } from './clock.js';
import type { WrapOptions } from './flags.js';
import { MemoryLimit } from './memory-limit.js';
import { serverMask } from './privacy.js';
import { Publisher } from './publisher/publisher.js';
import type { MemoryStore, SessionEvent } from './session/ports.js';
import { Session } from './session/session.js';
import { StderrRelay } from './stderr-relay.js';
import { StdioUpstream } from './stdio/stdio-upstream.js';
import type { ManagedUpstream, UpstreamFactory, UpstreamHooks } from './upstream.js';
import { UsageRecorder } from './usage-recorder.js';
import { writeLine } from './write-line.js';

/** Changed counters reach a monitor after at most this long. A change of state reaches it at once. */
const PUBLISH_DELAY = 200;
const MAINTENANCE_INTERVAL = 2000;
/** Old journals are deleted this long after the start, so as not to slow the handshake. */
const CLEANUP_DELAY = 5000;
const MAX_NAMED_CALLS = 20;
/** Bounds the error replies that we buffer for a client that keeps sending and does not read. */
const MAX_UNSENT_BYTES = 128 * 1024 * 1024;
/** How long the client gets to read the last output, by how it left: it closed our stdin, or any other way. */
const FLUSH_WAIT = { stdin: 10_000, other: 200 };

/**
 * The `wrap` process. It connects a `Session`, which does no I/O itself, to this process's streams and signals, to the
 * upstream, and to the journal and socket that monitors read.
 */
export class ServerSupervisor {
  readonly #name: string;
  readonly #host: Host;
  readonly #session: Session;
  readonly #upstream: ManagedUpstream;
  readonly #stderr: StderrRelay;
  readonly #memoryLimit: MemoryLimit | undefined;
  readonly #usage: UsageRecorder;
  readonly #parentPid = process.ppid;
  #input: ClientInput | undefined;
  #publisher: Publisher | undefined;
  #state: WrapperStatus['state'] = 'starting';
  #isAsleep = false;
  #stateSince: number;
  #isPublishScheduled = false;
  /** Set once the client has left. */
  #flushWait: number | undefined;
  #isSessionOver = false;

  /** Without `createUpstream`, the server is the command in `options`. */
  constructor(options: WrapOptions, host: Host, memory: MemoryStore | undefined, createUpstream?: UpstreamFactory) {
    const words = options.remote ? [options.remote.url] : options.command;
    const mask = serverMask(
      host.env,
      words,
      () => this.#session.privateTexts,
      () => this.#upstream.secrets,
    );
    this.#name = options.name;
    this.#host = host;
    this.#stateSince = host.now();
    this.#stderr = new StderrRelay(process.stderr, mask);
    this.#memoryLimit = options.maxRss === undefined ? undefined : new MemoryLimit(options.maxRss);
    const hooks: UpstreamHooks = {
      started: () => this.#memoryLimit?.serverStarted(this.#session.status.calls.total),
      activity: () => this.#afterActivity(),
      cleanedUp: () => this.#exitIfDone(),
    };
    this.#upstream = createUpstream?.(hooks) ?? new StdioUpstream(options.command, host, this.#stderr, hooks);
    this.#usage = new UsageRecorder(host, options.name, {
      project: () => this.#publisher?.describeAgent().project ?? host.cwd,
      secrets: () => [...secretsInArguments(words), ...(this.#upstream.secrets ?? [])],
      clientName: () => this.#session.clientName,
      report: (event) => this.#publisher?.report(event),
    });
    this.#session = new Session(options.name, options, {
      upstream: this.#upstream,
      clock: systemClock,
      memory,
      usage: this.#usage,
      timestamp: () => host.now(),
      random: Math.random,
      diagnose,
      mask,
      toClient: (bytes) => writeLine(process.stdout, bytes),
      divert: (text) => this.#stderr.divert(text),
      report: (event) => this.#report(event),
      // The session calls this in the middle of a transition, so its state is read only afterwards.
      changed: () => queueMicrotask(() => this.#afterActivity()),
      finished: () => {
        this.#isSessionOver = true;
        this.#exitIfDone();
      },
    });
  }

  run(): void {
    const session = this.#session;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'])
      process.on(signal, () => this.#clientLeft(`sent ${signal}`));
    session.start();
    this.#publisher = new Publisher(this.#host, this.#name, {
      status: () => this.#status(),
      toolPages: () => session.toolPages,
      clientName: () => session.clientName,
      listTools: (timeout, done) => session.listTools(timeout, this.#afterPublishing(done)),
      restart: (done) => session.restart(this.#afterPublishing(done)),
    });
    this.#publisher.report({ kind: 'started', message: 'started' });
    process.stdout.on('drain', () => this.#afterActivity()).on('error', () => this.#clientLeft('stopped reading'));
    this.#input = new ClientInput(process.stdin, {
      data: (chunk) => {
        session.clientData(chunk);
        this.#afterActivity();
      },
      ended: () => this.#clientLeft('closed the connection', FLUSH_WAIT.stdin),
      failed: () => this.#clientLeft('reset the connection'),
      stalled: (isStdinPaused) => this.#checkClient(isStdinPaused),
    });
    setInterval(() => this.#maintain(), MAINTENANCE_INTERVAL);
    setTimeout(() => this.#publisher?.clearOld(), CLEANUP_DELAY);
  }

  fileChanged(path: string): void {
    this.#session.fileChanged(path);
  }

  /** An event that ends the server, or finds it silent, also says what the server was doing. */
  #report(event: SessionEvent): void {
    const isEnd = ['exited', 'start-failed', 'stopped'].includes(event.kind);
    const calls = isEnd || event.kind === 'unresponsive' ? this.#session.toolsInFlight : [];
    const tools = [...new Set(calls)].slice(0, MAX_NAMED_CALLS).map((name) => this.#usage.storedName(name));
    const stderr = isEnd || event.kind === 'asleep' ? this.#stderr.takeLinesOfRun() : undefined;
    const details = this.#upstream.isRemote ? { isRemote: true } : { stderr };
    this.#publisher?.report({ ...event, ...(tools.length > 0 && { tools }) }, event.cause && details);
  }

  /** Applies back-pressure in both directions, and sees that the status gets published. Runs after every chunk. */
  #afterActivity(): void {
    const { stdout } = process;
    this.#upstream.setPaused(stdout.writableNeedDrain);
    this.#input?.hold(this.#session.isFull || this.#upstream.isFull || stdout.writableLength >= MAX_UNSENT_BYTES);
    if (this.#hasStateChanged) this.#publish();
    if (this.#isPublishScheduled) return;
    this.#isPublishScheduled = true;
    setTimeout(() => {
      this.#isPublishScheduled = false;
      this.#publish();
    }, PUBLISH_DELAY);
  }

  /** Delays an answer to a monitor until it has the status that goes with it. */
  #afterPublishing<Answer>(done: (answer: Answer) => void): (answer: Answer) => void {
    return (answer) =>
      queueMicrotask(() => {
        this.#publish();
        done(answer);
      });
  }

  get #hasStateChanged(): boolean {
    return this.#session.state !== this.#state || this.#session.isAsleep !== this.#isAsleep;
  }

  #publish(): void {
    const { state, isAsleep } = this.#session;
    if (this.#hasStateChanged) this.#stateSince = this.#host.now();
    this.#isAsleep = isAsleep;
    this.#state = state;
    // Masks new lines even with no monitor connected, while the tool calls that they may quote are still remembered.
    this.#stderr.lines();
    this.#publisher?.publish();
    if (state === 'up') this.#upstream.refresh();
  }

  #status(): WrapperStatus {
    const serverPid = this.#upstream.pid;
    return { ...this.#session.status, since: this.#stateSince, serverPid, stderr: this.#stderr.lines() };
  }

  #maintain(): void {
    this.#publisher?.ensureFiles();
    this.#publisher?.pruneHistory();
    this.#session.inspect();
    const limit = this.#memoryLimit;
    if (!limit || this.#session.state !== 'up') return this.#upstream.refresh();
    const bytes = this.#upstream.measureMemory();
    if (bytes !== undefined && limit.isExceeded(bytes, this.#session.status.calls.total)) {
      this.#session.overMemoryLimit(bytes, limit.bytes);
    }
  }

  /**
   * Finds out whether the client has gone when the end of stdin cannot be seen, because stdin is not being read. A write
   * to stdout fails once nobody can read it, however many shells stand in between. On a socket an empty write is enough.
   * A pipe needs a byte, and JSON allows a space in front of the next message. A pending write fails by itself.
   */
  #checkClient(isStdinPaused: boolean): void {
    const { stdout } = process;
    if (process.ppid !== this.#parentPid) return this.#clientLeft('ended');
    if (!isStdinPaused || !stdout.writable || stdout.writableLength > 0) return;
    stdout.write(fstatSync(1).isFIFO() ? ' ' : '');
  }

  #clientLeft(how: string, flushWait = FLUSH_WAIT.other): void {
    const isFirstSign = this.#flushWait === undefined;
    // A signal after the end of stdin means that the client will wait no longer, so it shortens the wait.
    if (flushWait >= (this.#flushWait ?? Number.POSITIVE_INFINITY)) return;
    this.#flushWait = flushWait;
    if (!isFirstSign) return this.#exitIfDone();
    this.#session.clientLeft();
    this.#publisher?.report({ kind: 'ended', message: `the client ${how}` });
  }

  #exitIfDone(): void {
    if (!this.#isSessionOver || !this.#upstream.isClosed) return;
    this.#usage.close();
    this.#publisher?.pruneHistory();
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
