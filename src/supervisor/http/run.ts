import { idInParams, type RpcId, type RpcMessage, type RpcReply } from '../../protocol/message.js';
import type { StopMode, UpstreamExit, UpstreamListener } from '../upstream.js';
import { Exchange, framesIn, type TransportListener } from './exchange.js';
import { asFailure, type HttpFailure, HttpRefusal } from './failures.js';
import type { RemoteServer } from './remote-server.js';
import { endSession } from './side-requests.js';
import { SseTransport } from './sse-transport.js';
import { StreamableTransport } from './streamable-transport.js';

/** When a run ends, requests that are on their way get this long to be answered or turned away. */
const SETTLE_TIMEOUT = 2000;
const END_SESSION_TIMEOUT = 1000;
/** How a server that knows only HTTP+SSE answers a POST to its URL. */
const NOT_STREAMABLE = new Set([400, 404, 405]);

type RunListener = UpstreamListener & {
  /** A message has gone through, one way or the other. */
  activity(): void;
};

/** Some servers put a numeric id in quotes. */
const isSameId = (a: RpcId, b: RpcId): boolean => a === b || `"${a}"` === b;

/**
 * One attempt to hold a session with a remote server: what a process is to a stdio server. It keeps the handshake in
 * order, and decides whether a failure costs one request or ends the run.
 */
export class HttpRun implements TransportListener {
  readonly #server: RemoteServer;
  readonly #listener: RunListener;
  readonly #controller = new AbortController();
  readonly #open = new Set<Exchange>();
  /** The requests that are left to the session to deal with once the run has ended. */
  readonly #unanswered: Exchange[] = [];
  #transport: StreamableTransport | SseTransport;
  /** The last step of the handshake. Separate connections keep no order, so later messages wait for it. */
  #handshake: Promise<void> | undefined;
  #isEnding = false;

  constructor(server: RemoteServer, listener: RunListener) {
    this.#server = server;
    this.#listener = listener;
    this.#transport = new StreamableTransport(server, this, this.#controller.signal);
  }

  get openCount(): number {
    return this.#open.size;
  }

  get isEnding(): boolean {
    return this.#isEnding;
  }

  send(message: RpcMessage): void {
    if (message.kind === 'notification' && message.method === 'notifications/cancelled') {
      const cancelled = this.#find(idInParams(message, 'requestId'));
      cancelled?.abort();
      if (cancelled) this.#close(cancelled);
      // In the stateless era, closing the request's stream is the cancellation.
      if (this.#server.statelessHeaders.version !== undefined) return;
    }
    const exchange = new Exchange(message);
    const turn = message.kind === 'reply' ? undefined : this.#handshake;
    this.#open.add(exchange);
    if (exchange.isHandshake) this.#handshake = exchange.over;
    void this.#carry(exchange, turn);
  }

  received(line: Buffer, source?: Exchange): RpcReply | undefined {
    if (this.#controller.signal.aborted) return undefined;
    const frames = framesIn('server', line).filter(({ kind }) => kind !== 'text');
    for (const frame of frames) {
      const id =
        frame.kind === 'reply' || (frame.kind === 'malformed' && frame.role === 'reply') ? frame.id : undefined;
      const exchange = id === undefined || id === 'null' ? undefined : (this.#find(id) ?? source);
      if (!exchange) continue;
      exchange.isAnswered = true;
      this.#close(exchange);
    }
    if (frames.length > 0) this.#listener.data(line);
    this.#listener.activity();
    return frames.find((frame) => frame.kind === 'reply');
  }

  streamFailed(failure: HttpFailure): void {
    if (failure.kind === 'forgotten' || !this.#hasRunningCall()) this.#fail(failure);
  }

  stop(mode: StopMode): void {
    // A silent server may be behind a broken link, and still have the session when that mends.
    if (mode === 'immediate') return void this.#end({}, false);
    void this.#end({ code: 0 }, mode === 'shutdown', async () => {
      await endSession(this.#server, END_SESSION_TIMEOUT);
      this.#server.link.headers.cancel();
    });
  }

  #find(id: RpcId): Exchange | undefined {
    for (const exchange of this.#open) {
      if (exchange.message.kind === 'request' && isSameId(exchange.message.id, id)) return exchange;
    }
    return undefined;
  }

  #close(exchange: Exchange): void {
    this.#open.delete(exchange);
    exchange.finish();
  }

  #hasRunningCall(): boolean {
    return [...this.#open].some(({ kind, mayHaveRun }) => kind === 'call' && mayHaveRun);
  }

  async #carry(exchange: Exchange, turn: Promise<void> | undefined): Promise<void> {
    try {
      await turn;
      exchange.signal.throwIfAborted();
      await this.#transport.send(exchange).catch((error: unknown) => this.#fallBack(exchange, error));
      if (exchange.kind === undefined) this.#close(exchange);
    } catch (error) {
      if (this.#open.has(exchange) && !exchange.signal.aborted) this.#exchangeFailed(exchange, asFailure(error));
    }
    this.#listener.activity();
  }

  /** Tries the older transport if the server turns `initialize` down. If it has neither, the first error says more. */
  async #fallBack(exchange: Exchange, error: unknown): Promise<void> {
    const isRefused = error instanceof HttpRefusal && NOT_STREAMABLE.has(error.status);
    if (!isRefused || exchange.method !== 'initialize' || this.#transport instanceof SseTransport) throw error;
    this.#transport = await SseTransport.open(this.#server, this, this.#controller.signal).catch((second: unknown) => {
      throw asFailure(second).isOutage ? second : error;
    });
    return this.#transport.send(exchange);
  }

  #exchangeFailed(exchange: Exchange, failure: HttpFailure): void {
    const { message, isHandshake, isCheck } = exchange;
    exchange.mayHaveRun = failure.mayHaveRun;
    this.#close(exchange);
    const isOutage = failure.kind === 'unreachable' || (isCheck && failure.isOutage);
    // Ending the run would cut off calls that are still being served, so while there are any only this request fails.
    if (this.#isEnding || isHandshake || failure.kind === 'forgotten' || (isOutage && !this.#hasRunningCall())) {
      this.#unanswered.push(exchange);
      this.#fail(failure);
    } else if (message.kind === 'request') this.#listener.unanswered(message.id, failure);
  }

  #fail({ kind, diagnosis, minBackoff }: HttpFailure): void {
    if (this.#isEnding) return;
    // Other requests in a forgotten session are about to be turned away too, and can then be sent again.
    const canSettle = kind === 'forgotten' && this.#transport instanceof StreamableTransport;
    void this.#end({ diagnosis, minBackoff }, canSettle, async () => {
      if (kind === 'forgotten') this.#server.session = undefined;
    });
    this.#listener.failing();
  }

  async #end(exit: UpstreamExit, settles: boolean, lastStep?: () => Promise<void>): Promise<void> {
    if (this.#isEnding) return;
    this.#isEnding = true;
    if (settles) await this.#settle();
    this.#controller.abort();
    for (const exchange of this.#open) exchange.abort();
    await lastStep?.();
    this.#server.link.disconnect();
    this.#listener.ended({ ...exit, notRun: this.#notRun() });
  }

  #settle(): Promise<void> {
    const waiting = [...this.#open].filter(({ kind }) => kind !== 'listen');
    return new Promise((resolve) => {
      setTimeout(resolve, SETTLE_TIMEOUT);
      void Promise.all(waiting.map(({ over }) => over)).then(() => resolve());
    });
  }

  /** Some clients use an id again while it is open. It is safe only if that holds for every request that has it. */
  #notRun(): Set<RpcId> {
    const left = [...this.#unanswered, ...this.#open];
    const idsOf = (exchanges: Exchange[]): RpcId[] =>
      exchanges.flatMap(({ message }) => (message.kind === 'request' ? message.id : []));
    const sent = new Set(idsOf(left.filter(({ mayHaveRun }) => mayHaveRun)));
    return new Set(idsOf(left).filter((id) => !sent.has(id)));
  }
}
