import { formatDuration, formatSize } from '../../model/amounts.js';
import type { RestartResult, WrapperStatus } from '../../model/journal.js';
import { valueAt } from '../../model/record.js';
import { type RpcFrame, frameReader, type UndeliverableFrame } from '../../protocol/frames.js';
import type { LineSplitter } from '../../protocol/lines.js';
import { errorReply, idInParams, type RpcReply, type RpcRequest } from '../../protocol/message.js';
import { MessageWriter } from '../../protocol/message-writer.js';
import type { UpstreamExit, UpstreamListener } from '../upstream.js';
import { Handshake } from './handshake.js';
import { Dispatcher } from './dispatcher.js';
import type { ToolPages } from './evidence.js';
import { createPending } from './in-flight.js';
import { Lifecycle } from './lifecycle.js';
import { OwnRequests } from './own-requests.js';
import type { Cancel, SessionLimits, SessionPorts } from './ports.js';
import { needsReplay, Replay, type ReplayResult } from './replay.js';
import { ServerRequests } from './server-requests.js';
import { ServerRouter } from './server-router.js';
import { DroppedOutput } from './dropped-output.js';
import { IdleTimer } from './idle-timer.js';
import { ListCache } from './list-cache.js';
import { ListRefresh } from './list-refresh.js';
import type { ToolListResult } from './listing.js';
import { SessionMemory } from './memory.js';
import { Reload, type Takeover } from './reload.js';
import { StandIn } from './stand-in.js';
import { ErrorMessages } from './error-messages.js';

const MAX_MESSAGE = 64 * 1024 * 1024;
/** The largest message that a client reads without dropping the connection, by the name in its handshake. */
const CLIENT_LIMITS: ReadonlyMap<unknown, number> = new Map([['claude-code', 16 * 1024 * 1024 - 1]]);

type SessionStatus = Omit<WrapperStatus, 'since' | 'serverPid' | 'stderr'>;

/**
 * One client's session, across any number of server processes. It does no I/O itself: everything goes through
 * `SessionPorts`.
 *
 * Messages from the client go to the `Dispatcher`, and those from the server to the `ServerRouter`. `Lifecycle` starts
 * and stops the processes, and `Replay` repeats the recorded `Handshake` to each new one. While there is no process
 * yet, `StandIn` may answer from memory.
 */
export class Session {
  readonly #ports: SessionPorts;
  readonly #limits: SessionLimits;
  readonly #client: MessageWriter;
  readonly #server: MessageWriter;
  readonly #fromClient: LineSplitter;
  readonly #fromServer: LineSplitter;
  readonly #handshake = new Handshake();
  readonly #errors: ErrorMessages;
  readonly #own: OwnRequests;
  readonly #serverRequests: ServerRequests;
  readonly #droppedOutput: DroppedOutput;
  readonly #lifecycle: Lifecycle;
  readonly #dispatcher: Dispatcher;
  readonly #router: ServerRouter;
  readonly #lists = new ListCache();
  readonly #memory: SessionMemory;
  readonly #standIn: StandIn;
  readonly #refresh: ListRefresh;
  readonly #reload: Reload;
  readonly #idle: IdleTimer;
  #replay: Replay | undefined;
  #takeover: Takeover | undefined;

  constructor(name: string, limits: SessionLimits, ports: SessionPorts) {
    const client = (this.#client = new MessageWriter((bytes) => ports.toClient(bytes)));
    const server = (this.#server = new MessageWriter((bytes) => ports.upstream.send(bytes)));
    const own = (this.#own = new OwnRequests(ports.random().toString(36).slice(2, 8), (bytes) => server.send(bytes)));
    const serverRequests = (this.#serverRequests = new ServerRequests(() => own.newId()));
    const errors = (this.#errors = new ErrorMessages(name, ports.upstream));
    const handshake = this.#handshake;
    this.#ports = ports;
    this.#limits = limits;
    this.#droppedOutput = new DroppedOutput(ports);
    this.#fromClient = frameReader('client', () => this.#limitFrom('client'), this.#onClient.bind(this));
    const lifecycle = (this.#lifecycle = new Lifecycle(ports, limits, {
      startUpstream: () => this.#startUpstream(),
      replay: (done) => this.#beginReplay(done),
      opened: (woke) => {
        if (!woke) for (const change of handshake.changeNotifications()) client.send(change);
        this.#idle.start();
        this.#dispatcher.opened();
        this.#refresh.opened(woke);
      },
      serving: () => {
        ports.upstream.noteProcesses?.();
        this.#dispatcher.restarts.serving();
      },
      interrupted: () => {
        this.#idle.stop();
        this.#dispatcher.interrupted();
      },
      ended: (death, endKind, notRun) => {
        own.serverEnded();
        for (const cancellation of serverRequests.serverEnded()) client.send(cancellation);
        this.#dispatcher.ended(death, endKind, notRun);
        if (endKind === 'start-failed') this.#standIn.startFailed();
      },
      wasSentDiscover: () => handshake.era.kind === 'unknown' && this.#dispatcher.firstMethod === 'server/discover',
    }));
    const lists = this.#lists;
    const memory = (this.#memory = new SessionMemory(ports.memory, handshake, lists));
    const idleTimeout = limits.idleTimeout ?? 0;
    const idle = (this.#idle = new IdleTimer(ports.clock, idleTimeout, {
      isBusy: () => this.#isBusy,
      idle: () => this.#refresh.beforeSleep(() => this.#sleep(idleTimeout)),
    }));
    const used = (): void => idle.used();
    const parts = { ports, limits, client, server, handshake, own, lifecycle, errors, lists, memory, used };
    const dispatcher = (this.#dispatcher = new Dispatcher(parts));
    const refresh = (this.#refresh = new ListRefresh(parts, dispatcher));
    this.#standIn = new StandIn(name, parts, dispatcher);
    this.#reload = new Reload(parts, dispatcher.restarts);
    const limit = (): number => this.#limitFrom('server');
    this.#router = new ServerRouter({
      ...parts,
      dispatcher,
      refresh,
      serverRequests,
      droppedOutput: this.#droppedOutput,
      limit,
    });
    this.#fromServer = frameReader('server', limit, (frame) => this.#router.route(frame));
  }

  get state(): WrapperStatus['state'] {
    const { phase, hasServed, failedStarts, isAsleep, isWaking } = this.#lifecycle;
    if (isAsleep) return this.isAsleep ? 'up' : 'starting';
    if (isWaking && failedStarts === 0) return 'starting';
    if (phase.kind !== 'open' || failedStarts > 0) return 'restarting';
    return this.#dispatcher.isUnresponsive ? 'unresponsive' : hasServed ? 'up' : 'starting';
  }

  /** The client has its handshake, and no process runs until a request needs one. */
  get isAsleep(): boolean {
    const { isAsleep, isWaking, hasEverServed } = this.#lifecycle;
    return isAsleep && isWaking && (hasEverServed || this.#standIn.sleepsOn);
  }

  get status(): SessionStatus {
    const { stats, inFlight, evidence } = this.#dispatcher;
    const { noise, dropped } = this.#droppedOutput;
    return {
      state: this.state,
      asleep: this.isAsleep || undefined,
      reloadError: this.#reload.error,
      ...this.#lifecycle.summary,
      calls: stats.summary(inFlight.calls),
      noise,
      dropped,
      evidence: evidence.summary(inFlight.all),
    };
  }

  get clientName(): unknown {
    return this.#handshake.clientName;
  }

  /** The tools that the server has been asked to run and has not answered for, oldest first. Not masked. */
  get toolsInFlight(): string[] {
    return this.#dispatcher.inFlight.toolNames(this.#lifecycle.notRun);
  }

  get toolPages(): ToolPages {
    return this.#dispatcher.evidence.toolPages;
  }

  /** Too much is waiting for a server. The client should not be read for now. */
  get isFull(): boolean {
    return this.#dispatcher.queue.isFull;
  }

  get neverStarted(): boolean {
    return !this.#lifecycle.hasEverServed && this.#lifecycle.failedStarts > 0;
  }

  /** The values in recent tool calls, which must not be stored if the server prints them. */
  get privateTexts(): string[] {
    const { recentCalls, inFlight } = this.#dispatcher;
    return recentCalls.texts(inFlight.all.map(({ request }) => request));
  }

  start(): void {
    // Whether anything is remembered depends on the client, so the start waits for its first message.
    if (this.#limits.fastStart || this.#limits.lazy) this.#lifecycle.startAsleep();
    else this.#lifecycle.start();
  }

  clientData(chunk: Buffer): void {
    if (!this.#lifecycle.isClosed) this.#fromClient.push(chunk);
  }

  clientLeft(): void {
    if (this.#lifecycle.isClosed) return;
    this.#fromClient.end();
    this.#droppedOutput.flush();
    this.#reload.discard();
    this.#standIn.clientLeft();
    this.#dispatcher.flushAll();
    this.#lifecycle.close();
    this.#dispatcher.closed();
  }

  restart(done: (result: RestartResult) => void): void {
    this.#dispatcher.restarts.request(done);
  }

  overMemoryLimit(bytes: number, limit: number): void {
    const description = `restarted between calls: ${formatSize(bytes)} of memory is over the limit of ${formatSize(limit)}`;
    this.#dispatcher.restarts.betweenCalls({
      reason: 'max-rss',
      description,
      remedy: 'Look for a leak, or raise --max-rss.',
    });
  }

  /** A watched file has changed. */
  fileChanged(path: string): void {
    if (!this.#lifecycle.isClosed) this.#reload.changed(path);
  }

  /** Looks for a process of the server's that has ended or is stopped. To be called every few seconds. */
  inspect(): void {
    this.#dispatcher.verification.inspect();
  }

  listTools(timeout: number, done: (listing: ToolListResult) => void): void {
    this.inspect();
    this.#refresh.listTools(timeout, done);
  }

  /** Stopping the server would lose something, or it could not be brought back. */
  get #isBusy(): boolean {
    const { inFlight, queue } = this.#dispatcher;
    const hasRequests = inFlight.all.length > 0 || queue.first !== undefined || this.#serverRequests.hasOpen;
    return (
      hasRequests ||
      inFlight.hasTasks ||
      this.#handshake.hasSubscriptions ||
      !this.#handshake.isComplete ||
      !this.#lifecycle.hasServed
    );
  }

  #sleep(idleTimeout: number): void {
    if (this.#lifecycle.phase.kind !== 'open') return;
    if (this.#isBusy) this.#idle.start();
    else this.#lifecycle.sleep(`stopped after ${formatDuration(idleTimeout)} with no call`);
  }

  #startUpstream(): void {
    const listener: UpstreamListener = {
      data: (chunk) => this.#fromServer.push(chunk),
      unanswered: (id, failure) => this.#router.unanswered(id, failure),
      failing: () => this.#lifecycle.failing(),
      ended: (exit) => this.#serverEnded(exit),
    };
    this.#takeover = this.#reload.takeOver(listener);
    if (!this.#takeover) this.#ports.upstream.start(listener);
  }

  #beginReplay(done: (result: ReplayResult) => void): Cancel | undefined {
    const takeover = this.#takeover;
    this.#takeover = undefined;
    this.#replay = undefined;
    if (!takeover && !needsReplay(this.#handshake)) return undefined;
    const parts = {
      handshake: this.#handshake,
      own: this.#own,
      serverRequests: this.#serverRequests,
      clock: this.#ports.clock,
      toServer: this.#server.send.bind(this.#server),
      greeted: (reply: RpcReply) => this.#memory.greeted(reply),
    };
    const replay = (this.#replay = new Replay(parts, takeover?.id, done));
    takeover?.resume();
    return () => replay.cancel();
  }

  #clientAsked(request: RpcRequest): void {
    const pending = createPending(request, this.#ports.clock.now());
    this.#handshake.recordRequest(request);
    if (this.#handshake.era.kind === 'unknown' || request.method === 'initialize') this.#memory.introduced(request);
    if (this.#standIn.takes(pending)) return;
    if (pending.kind === 'read') this.#refresh.clientAsked(request.method);
    this.#dispatcher.submit(pending);
  }

  #serverEnded(exit: UpstreamExit): void {
    this.#lifecycle.failing();
    this.#router.isLastLine = true;
    this.#fromServer.end();
    this.#router.isLastLine = false;
    this.#lifecycle.ended(exit);
  }

  #limitFrom(side: 'client' | 'server'): number {
    const clientLimit = side === 'server' ? CLIENT_LIMITS.get(this.#handshake.clientName) : undefined;
    return this.#limits.maxMessage ?? clientLimit ?? MAX_MESSAGE;
  }

  #onClient(frame: RpcFrame): void {
    switch (frame.kind) {
      case 'request':
        return this.#clientAsked(frame);
      case 'notification':
        if (frame.method !== 'notifications/cancelled') {
          const isGreeted = this.#lifecycle.isWritable && this.#replay?.isGreeted === true;
          return this.#standIn.takesNotification(frame, isGreeted) ? undefined : this.#dispatcher.submit(frame);
        }
        return this.#dispatcher.cancel(idInParams(frame, 'requestId'), valueAt(frame.params, 'reason'), () => {
          if (this.#lifecycle.phase.kind === 'open') this.#server.send(frame.bytes);
        });
      case 'reply':
        return this.#clientReplied(frame);
      case 'batch':
        return this.#server.sendBatch(frame, (message) => this.#onClient(message));
      case 'text':
        this.#router.invalidClientLines += 1;
        return this.#dispatcher.submit(frame);
      case 'oversize':
      case 'malformed':
        return this.#clientOversize(frame);
    }
  }

  #clientReplied(reply: Pick<RpcReply, 'id' | 'bytes'>): void {
    const bytes = this.#serverRequests.answer(reply);
    if (bytes && this.#lifecycle.isWritable) this.#server.send(bytes);
    this.#replay?.clientAnswered();
  }

  #clientOversize({ role, id, size: bytes }: UndeliverableFrame): void {
    const limit = this.#limitFrom('client');
    this.#droppedOutput.drop(
      'oversize',
      `dropped a ${role} of ${formatSize(bytes)} from the client; the limit is ${formatSize(limit)}`,
    );
    if (id === undefined) return;
    const error = errorReply(id, this.#errors.tooLarge(bytes, limit));
    if (role === 'request') this.#client.send(error);
    else this.#clientReplied({ id, bytes: error });
  }
}
