import type { RestartResult, WrapperStatus } from '../../model/journal.js';
import { type RpcFrame, frameReader, type UndeliverableFrame } from '../../protocol/frames.js';
import type { LineSplitter } from '../../protocol/lines.js';
import { errorReply, idInParams, type RpcReply } from '../../protocol/message.js';
import { MessageWriter } from '../../protocol/message-writer.js';
import type { UpstreamExit } from '../upstream.js';
import { Handshake } from './handshake.js';
import { Dispatcher } from './dispatcher.js';
import type { ToolPages } from './evidence.js';
import { createPending } from './in-flight.js';
import { Lifecycle } from './lifecycle.js';
import { OwnRequests } from './own-requests.js';
import type { SessionLimits, SessionPorts } from './ports.js';
import { needsReplay, Replay } from './replay.js';
import { ServerRequests } from './server-requests.js';
import { ServerRouter } from './server-router.js';
import { DroppedOutput } from './dropped-output.js';
import { type ToolListResult, listTools } from './tool-listing.js';
import { formatSize, ErrorMessages } from './error-messages.js';

const MAX_MESSAGE = 64 * 1024 * 1024;
/** The largest message that a client reads without dropping the connection, by the name in its handshake. */
const CLIENT_LIMITS: ReadonlyMap<unknown, number> = new Map([['claude-code', 16 * 1024 * 1024 - 1]]);

type SessionStatus = Omit<WrapperStatus, 'since' | 'serverPid' | 'stderr'>;

/**
 * One client's session, across any number of server processes. It does no I/O itself: everything goes through
 * `SessionPorts`.
 *
 * Messages from the client go to the `Dispatcher`, and those from the server to the `ServerRouter`. `Lifecycle` starts
 * and stops the processes, and `Replay` repeats the recorded `Handshake` to each new one.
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
  #replay: Replay | undefined;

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
      startUpstream: () =>
        ports.upstream.start({
          data: (chunk) => this.#fromServer.push(chunk),
          unanswered: (id, failure) => this.#router.unanswered(id, failure),
          failing: () => this.#lifecycle.failing(),
          ended: (exit) => this.#serverEnded(exit),
        }),
      replay: (done) => {
        const replayParts = { handshake, own, serverRequests, clock: ports.clock, toServer: server.send.bind(server) };
        const replay = (this.#replay = needsReplay(handshake) ? new Replay(replayParts, done) : undefined);
        return replay && (() => replay.cancel());
      },
      opened: () => {
        for (const change of handshake.changeNotifications()) client.send(change);
        this.#dispatcher.opened();
      },
      serving: () => this.#dispatcher.restarts.serving(),
      interrupted: () => this.#dispatcher.interrupted(),
      ended: (death, endKind, notRun) => {
        own.serverEnded();
        for (const cancellation of serverRequests.serverEnded()) client.send(cancellation);
        this.#dispatcher.ended(death, endKind, notRun);
      },
      wasSentDiscover: () => handshake.era.kind === 'unknown' && this.#dispatcher.firstMethod === 'server/discover',
    }));
    const parts = { client, server, handshake, own, lifecycle, errors };
    const dispatcher = (this.#dispatcher = new Dispatcher({ ...parts, ports, limits }));
    const limit = (): number => this.#limitFrom('server');
    this.#router = new ServerRouter({
      ...parts,
      ports,
      dispatcher,
      serverRequests,
      droppedOutput: this.#droppedOutput,
      limit,
    });
    this.#fromServer = frameReader('server', limit, (frame) => this.#router.route(frame));
  }

  get state(): WrapperStatus['state'] {
    const { phase, hasServed, failedStarts } = this.#lifecycle;
    if (phase.kind !== 'open' || failedStarts > 0) return 'restarting';
    return this.#dispatcher.isUnresponsive ? 'unresponsive' : hasServed ? 'up' : 'starting';
  }

  get status(): SessionStatus {
    const { stats, inFlight, evidence } = this.#dispatcher;
    const { noise, dropped } = this.#droppedOutput;
    const calls = stats.summary(inFlight.calls);
    return { state: this.state, ...this.#lifecycle.summary, calls, noise, dropped, evidence: evidence.summary };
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
    this.#lifecycle.start();
  }

  clientData(chunk: Buffer): void {
    if (!this.#lifecycle.isClosed) this.#fromClient.push(chunk);
  }

  clientLeft(): void {
    if (this.#lifecycle.isClosed) return;
    this.#fromClient.end();
    this.#droppedOutput.flush();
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

  listTools(timeout: number, done: (listing: ToolListResult) => void): void {
    const isOpen = (): boolean => this.#lifecycle.phase.kind === 'open';
    listTools({ handshake: this.#handshake, own: this.#own, ports: this.#ports, isOpen }, timeout, (listing) => {
      if (listing.kind === 'listed') this.#dispatcher.evidence.serverListed(listing.tools);
      done(listing);
    });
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
        this.#handshake.recordRequest(frame);
        return this.#dispatcher.submit(createPending(frame, this.#ports.clock.now()));
      case 'notification':
        if (frame.method !== 'notifications/cancelled') return this.#dispatcher.submit(frame);
        return this.#dispatcher.cancel(idInParams(frame, 'requestId'), () => {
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
