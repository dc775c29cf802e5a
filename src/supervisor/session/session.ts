import type { RestartResult, WrapperStatus } from '../../model/journal.js';
import { type Frame, frameReader, type Undeliverable } from '../../protocol/frames.js';
import type { Lines } from '../../protocol/lines.js';
import { errorReply, idInParams, type Reply } from '../../protocol/message.js';
import { Outlet } from '../../protocol/outlet.js';
import { Agreement } from './agreement.js';
import { Dispatch } from './dispatch.js';
import { pendingFor } from './in-flight.js';
import { Lifecycle } from './lifecycle.js';
import { OwnRequests } from './own-requests.js';
import type { Exit, Limits, Ports } from './ports.js';
import { needsReplay, Replay } from './replay.js';
import { ServerRequests } from './server-requests.js';
import { ServerRouter } from './server-router.js';
import { Strays } from './strays.js';
import { type Listing, listTools } from './tool-listing.js';
import { size, Wording } from './wording.js';

const MAX_MESSAGE = 64 * 1024 * 1024;
/** What a client can read without dropping the connection, by the name in its handshake. */
const CLIENT_LIMITS: ReadonlyMap<unknown, number> = new Map([['claude-code', 16 * 1024 * 1024 - 1]]);

type SessionStatus = Omit<WrapperStatus, 'since' | 'serverPid' | 'stderr'>;

/** One client's session, across any number of server processes. Bytes and events go in; it acts only through ports. */
export class Session {
  readonly #ports: Ports;
  readonly #limits: Limits;
  readonly #client: Outlet;
  readonly #server: Outlet;
  readonly #fromClient: Lines;
  readonly #fromServer: Lines;
  readonly #agreement = new Agreement();
  readonly #wording: Wording;
  readonly #own: OwnRequests;
  readonly #serverRequests: ServerRequests;
  readonly #strays: Strays;
  readonly #lifecycle: Lifecycle;
  readonly #dispatch: Dispatch;
  readonly #router: ServerRouter;
  #replay: Replay | undefined;

  constructor(name: string, limits: Limits, ports: Ports) {
    const client = (this.#client = new Outlet((bytes) => ports.toClient(bytes)));
    const server = (this.#server = new Outlet((bytes) => ports.toServer(bytes)));
    const own = (this.#own = new OwnRequests(ports.random().toString(36).slice(2, 8), (bytes) => server.send(bytes)));
    const serverRequests = (this.#serverRequests = new ServerRequests(() => own.newId()));
    const wording = (this.#wording = new Wording(name));
    const agreement = this.#agreement;
    this.#ports = ports;
    this.#limits = limits;
    this.#strays = new Strays(ports);
    this.#fromClient = frameReader('client', () => this.#limitFrom('client'), this.#onClient.bind(this));
    const lifecycle = (this.#lifecycle = new Lifecycle(ports, limits, {
      replay: (done) => {
        const replayParts = { agreement, own, serverRequests, clock: ports.clock, toServer: server.send.bind(server) };
        const replay = (this.#replay = needsReplay(agreement) ? new Replay(replayParts, done) : undefined);
        return replay && (() => replay.cancel());
      },
      opened: () => {
        for (const change of agreement.changes()) client.send(change);
        this.#dispatch.opened();
      },
      proven: () => this.#dispatch.restarts.proven(),
      interrupted: () => this.#dispatch.interrupted(),
      ended: (death, ending) => {
        own.serverEnded();
        for (const cancellation of serverRequests.serverEnded()) client.send(cancellation);
        this.#dispatch.ended(death, ending);
      },
      wasProbed: () => agreement.era.kind === 'unknown' && this.#dispatch.firstMethod === 'server/discover',
    }));
    const parts = { client, server, agreement, own, lifecycle, wording };
    const dispatch = (this.#dispatch = new Dispatch({ ...parts, ports, limits }));
    const limit = (): number => this.#limitFrom('server');
    this.#router = new ServerRouter({ ...parts, dispatch, serverRequests, strays: this.#strays, limit });
    this.#fromServer = frameReader('server', limit, (frame) => this.#router.route(frame));
  }

  get state(): WrapperStatus['state'] {
    const { phase, isProven, failedStarts } = this.#lifecycle;
    if (phase.kind !== 'open' || failedStarts > 0) return 'restarting';
    return this.#dispatch.isUnresponsive ? 'unresponsive' : isProven ? 'up' : 'starting';
  }

  get status(): SessionStatus {
    const { stats, inFlight } = this.#dispatch;
    const { noise, dropped } = this.#strays;
    return { state: this.state, ...this.#lifecycle.summary, calls: stats.summary(inFlight.calls), noise, dropped };
  }

  /** Too much is waiting for a server. The client should not be read for now. */
  get isFull(): boolean {
    return this.#dispatch.queue.isFull;
  }

  get neverStarted(): boolean {
    return !this.#lifecycle.everProven && this.#lifecycle.failedStarts > 0;
  }

  /** The values in recent tool calls, which must not be stored if the server prints them. */
  get privateTexts(): string[] {
    const { recentCalls, inFlight } = this.#dispatch;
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
    this.#strays.flush();
    this.#dispatch.flushAll();
    this.#lifecycle.close();
    this.#dispatch.closed();
  }

  serverData(chunk: Buffer): void {
    this.#fromServer.push(chunk);
  }

  serverFailing(): void {
    this.#lifecycle.failing();
  }

  serverEnded(exit: Exit): void {
    this.#lifecycle.failing();
    this.#router.isLastLine = true;
    this.#fromServer.end();
    this.#router.isLastLine = false;
    this.#lifecycle.ended(exit);
  }

  restart(done: (result: RestartResult) => void): void {
    this.#dispatch.restarts.request(done);
  }

  overMemoryLimit(bytes: number, limit: number): void {
    const how = `restarted between calls: ${size(bytes)} of memory is over the limit of ${size(limit)}`;
    this.#dispatch.restarts.betweenCalls({ reason: 'max-rss', how, remedy: 'Look for a leak, or raise --max-rss.' });
  }

  listTools(timeout: number, done: (listing: Listing) => void): void {
    const isOpen = (): boolean => this.#lifecycle.phase.kind === 'open';
    listTools({ agreement: this.#agreement, own: this.#own, ports: this.#ports, isOpen }, timeout, done);
  }

  #limitFrom(side: 'client' | 'server'): number {
    const clients = side === 'server' ? CLIENT_LIMITS.get(this.#agreement.clientName) : undefined;
    return this.#limits.maxMessage ?? clients ?? MAX_MESSAGE;
  }

  #onClient(frame: Frame): void {
    switch (frame.kind) {
      case 'request':
        this.#agreement.requested(frame);
        return this.#dispatch.submit(pendingFor(frame, this.#ports.clock.now()));
      case 'notification':
        if (frame.method !== 'notifications/cancelled') return this.#dispatch.submit(frame);
        return this.#dispatch.cancel(idInParams(frame, 'requestId'), () => {
          if (this.#lifecycle.phase.kind === 'open') this.#server.send(frame.bytes);
        });
      case 'reply':
        return this.#clientReplied(frame);
      case 'batch':
        return this.#server.sendBatch(frame, (message) => this.#onClient(message));
      case 'text':
        this.#router.garbled += 1;
        return this.#dispatch.submit(frame);
      case 'oversize':
      case 'malformed':
        return this.#clientOversize(frame);
    }
  }

  #clientReplied(reply: Pick<Reply, 'id' | 'bytes'>): void {
    const bytes = this.#serverRequests.answer(reply);
    if (bytes && this.#lifecycle.isWritable) this.#server.send(bytes);
    this.#replay?.clientAnswered();
  }

  #clientOversize({ role, id, size: bytes }: Undeliverable): void {
    const limit = this.#limitFrom('client');
    this.#strays.drop('oversize', `dropped a ${role} of ${size(bytes)} from the client; the limit is ${size(limit)}`);
    if (id === undefined) return;
    const error = errorReply(id, this.#wording.tooLarge(bytes, limit));
    if (role === 'request') this.#client.send(error);
    else this.#clientReplied({ id, bytes: error });
  }
}
