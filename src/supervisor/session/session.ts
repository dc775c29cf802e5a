import type { RestartResult, WrapperStatus } from '../../model/journal.js';
import { type Frame, frameReader, type Undeliverable } from '../wire/frames.js';
import type { Lines } from '../wire/lines.js';
import { errorReply, idInParams, type Notification, type Reply, type Request } from '../wire/message.js';
import { Outlet } from '../wire/outlet.js';
import { Agreement, changesFor, SUBSCRIPTION_ID } from './agreement.js';
import { Dispatch } from './dispatch.js';
import { pendingFor } from './in-flight.js';
import { Lifecycle } from './lifecycle.js';
import { OwnRequests } from './own-requests.js';
import type { Exit, Limits, Ports } from './ports.js';
import { needsReplay, Replay } from './replay.js';
import { ServerRequests } from './server-requests.js';
import { Strays } from './strays.js';
import { type Listing, listTools } from './tool-listing.js';
import { size, Wording } from './wording.js';

const MAX_MESSAGE = 64 * 1024 * 1024;
/** What a client can read without dropping the connection, by the name in its handshake. */
const CLIENT_LIMITS: ReadonlyMap<unknown, number> = new Map([['claude-code', 16 * 1024 * 1024 - 1]]);

export type SessionStatus = Omit<WrapperStatus, 'since' | 'serverPid' | 'stderr'>;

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
  #replay: Replay | undefined;
  /** Lines from the client that are not messages. The server may answer each with an error that has no known id. */
  #garbled = 0;
  /** The line that a dying server left unfinished is not a malformed reply: its request is retried, or lost. */
  #isLastLine = false;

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
    this.#fromServer = frameReader('server', () => this.#limitFrom('server'), this.#onServer.bind(this));
    const lifecycle = (this.#lifecycle = new Lifecycle(ports, limits, {
      replay: (done) => {
        const parts = { agreement, own, serverRequests, clock: ports.clock, toServer: server.send.bind(server) };
        const replay = (this.#replay = needsReplay(agreement) ? new Replay(parts, done) : undefined);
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
    this.#dispatch = new Dispatch({ ports, limits, client, server, agreement, own, lifecycle, wording });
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
    this.#isLastLine = true;
    this.#fromServer.end();
    this.#isLastLine = false;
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

  get #isWritable(): boolean {
    const { kind } = this.#lifecycle.phase;
    return kind === 'open' || kind === 'replaying';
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
        this.#garbled += 1;
        return this.#dispatch.submit(frame);
      case 'oversize':
      case 'malformed':
        return this.#clientOversize(frame);
    }
  }

  #clientReplied(reply: Pick<Reply, 'id' | 'bytes'>): void {
    const bytes = this.#serverRequests.answer(reply);
    if (bytes && this.#isWritable) this.#server.send(bytes);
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

  #onServer(frame: Frame): void {
    switch (frame.kind) {
      case 'reply':
        return this.#serverReplied(frame);
      case 'request':
        return this.#serverAsked(frame);
      case 'notification':
        return this.#serverNotified(frame);
      case 'batch':
        return this.#client.sendBatch(frame, (message) => this.#onServer(message));
      case 'text':
        return this.#strays.text(frame.bytes, this.#dispatch.inFlight.calls > 0);
      case 'oversize':
      case 'malformed':
        return this.#isLastLine ? undefined : this.#serverUndeliverable(frame);
    }
  }

  #serverReplied(reply: Reply): void {
    const dispatch = this.#dispatch;
    const pending = dispatch.inFlight.match(reply.id);
    // A server that we are stopping closes its listens. The client's side of them lives on.
    if (pending?.kind === 'listen' && !this.#isWritable && !this.#lifecycle.isClosed) return;
    dispatch.heard();
    if (pending) dispatch.answer(pending, reply);
    else if (!this.#own.take(reply) && !dispatch.inFlight.wasAbandoned(reply.id)) {
      if (reply.failed && this.#garbled > 0) {
        this.#garbled -= 1;
        this.#client.send(reply.bytes);
      } else this.#strays.drop('dropped', 'dropped a duplicate reply, or a reply to nothing');
    }
    dispatch.flush();
  }

  #serverAsked(request: Request): void {
    if (request.method === 'roots/list') this.#agreement.usesRoots = true;
    this.#client.send(this.#serverRequests.ask(request));
  }

  #serverNotified(notification: Notification): void {
    const { inFlight } = this.#dispatch;
    switch (notification.method) {
      case 'notifications/progress': {
        const verdict = inFlight.judgeProgress(notification);
        if (verdict === 'wanted') this.#client.send(notification.bytes);
        if (verdict === 'late') this.#strays.drop('dropped', 'dropped late progress for a request that is over');
        return;
      }
      case 'notifications/cancelled': {
        // In the stateless era a server has no requests to cancel, and ends a listen this way.
        const listen = inFlight.get(idInParams(notification, 'requestId'));
        if (listen?.kind === 'listen' && !this.#isWritable) return;
        if (listen?.kind === 'listen') inFlight.remove(listen);
        const bytes = listen?.kind === 'listen' ? notification.bytes : this.#serverRequests.cancel(notification);
        return bytes && this.#client.send(bytes);
      }
      case 'notifications/subscriptions/acknowledged':
        return this.#acknowledged(notification);
      default:
        return this.#client.send(notification.bytes);
    }
  }

  /** The client takes its listen to have been open all along, so a second acknowledgement becomes news of changes. */
  #acknowledged(notification: Notification): void {
    const listen = this.#dispatch.inFlight.match(idInParams(notification, '_meta', SUBSCRIPTION_ID));
    const isAgain = listen?.acknowledged === true;
    for (const bytes of isAgain ? changesFor(listen.request.id, notification) : [notification.bytes]) {
      this.#client.send(bytes);
    }
    if (listen?.kind !== 'listen') return;
    listen.acknowledged = true;
    this.#agreement.granted(listen.request);
    if (!this.#lifecycle.isProven) this.#lifecycle.prove();
  }

  #serverUndeliverable({ kind, role, id, size: bytes }: Undeliverable): void {
    const limit = this.#limitFrom('server');
    const isOversize = kind === 'oversize';
    if (isOversize) this.#strays.drop(kind, `dropped a ${role} of ${size(bytes)}; the limit is ${size(limit)}`);
    else this.#strays.drop('dropped', `dropped ${size(bytes)} of a ${role} that is not valid JSON-RPC`);
    if (id === undefined) return;
    if (role === 'request') {
      if (isOversize && this.#isWritable) this.#server.send(errorReply(id, this.#wording.tooLarge(bytes, limit)));
      return;
    }
    const message = isOversize ? this.#wording.replyTooLarge(bytes, limit) : this.#wording.malformed();
    const body = { error: { message } };
    const stand: Reply = { kind: 'reply', id, failed: true, body, bytes: errorReply(id, message) };
    if (this.#dispatch.inFlight.match(id)) this.#serverReplied(stand);
    else this.#own.take(stand);
  }
}
