import type { IncomingMessage } from 'node:http';
import { valueAt } from '../../model/record.js';
import { toBuffer } from '../../protocol/bytes.js';
import {
  errorReply,
  METHOD_NOT_FOUND,
  type RpcReply,
  type RpcRequest,
  resultOf,
  withId,
} from '../../protocol/message.js';
import { isEventStream, type StreamPosition } from './bodies.js';
import { errorCodeOf, type Exchange, type TransportListener } from './exchange.js';
import { asFailure, cut, forgotten, type HttpFailure, HttpRefusal, unusable } from './failures.js';
import { StreamPacing } from './pacing.js';
import { openStream, type RemoteServer } from './remote-server.js';
import { checkSession, isSessionKept, learnHeaderArguments, mayBeForgotten, replyIn } from './side-requests.js';

const HEADER_MISMATCH = -32020;
/** With the pauses between them, these take 1.5 s. */
const MAX_RESUME_FAILURES = 4;
/** A server should end a reply's stream after the reply. If it has not after this long, we do. */
const STREAM_END_WAIT = 1000;

/** Whether the same request for a stream may succeed later. A 409 means that the server still holds the last one. */
function isPassing(failure: HttpFailure): boolean {
  if (!(failure instanceof HttpRefusal)) return failure.kind !== 'unusable' && failure.kind !== 'forgotten';
  const { status } = failure;
  return (status >= 500 && status !== 501) || [401, 403, 408, 409, 429].includes(status);
}

/** Streamable HTTP, in both eras, for one run. Each message is a POST, whose response is JSON or an event stream. */
export class StreamableTransport {
  readonly #server: RemoteServer;
  readonly #listener: TransportListener;
  readonly #runSignal: AbortSignal;
  /** `resumed`: the session of an earlier run goes on, so the server must not be given the handshake again. */
  #handshake: 'none' | 'new' | 'resumed' = 'none';

  constructor(server: RemoteServer, listener: TransportListener, runSignal: AbortSignal) {
    this.#server = server;
    this.#listener = listener;
    this.#runSignal = runSignal;
  }

  /** Resolves once the message is accepted and, unless the server put it off with a 202, its reply is passed on. */
  async send(exchange: Exchange): Promise<void> {
    const { message, method } = exchange;
    if (message.kind === 'request' && method === 'initialize' && (await this.#resumeSession(message))) return;
    if (method === 'notifications/initialized') {
      if (this.#handshake !== 'resumed') await this.#post(exchange);
      return this.#followServerStream();
    }
    if (exchange.kind === 'listen') return this.#keepOpen(exchange, {}, (opened) => this.#post(exchange, opened));
    await this.#post(exchange).catch((error: unknown) => {
      // The server may have closed a connection just as we used it again.
      if (exchange.kind !== 'read' || asFailure(error).kind !== 'cut') throw error;
      return this.#post(exchange);
    });
  }

  /** Answers a replayed `initialize` with the server's earlier reply, if the server still has that session. */
  async #resumeSession({ id }: RpcRequest): Promise<boolean> {
    const { session } = this.#server;
    const isFirst = this.#handshake === 'none';
    this.#handshake = 'new';
    if (!isFirst || !session?.headers['mcp-session-id']) return false;
    const isKept = await isSessionKept(this.#server, session).catch((error: unknown) => {
      if (asFailure(error).isOutage) throw error;
    });
    if (!isKept) return false;
    this.#handshake = 'resumed';
    this.#listener.received(toBuffer(withId(session.initializeReply, id)));
    return true;
  }

  async #post(exchange: Exchange, opened?: () => void, mayLearn = true): Promise<void> {
    const { link, statelessHeaders, session, timeout } = this.#server;
    const { message } = exchange;
    const inSession = exchange.method === 'initialize' ? undefined : session;
    const headers = statelessHeaders.of(message) ?? inSession?.headers ?? {};
    let response: IncomingMessage;
    try {
      response = await link.request(exchange.toPost(link.url, headers, timeout));
    } catch (error) {
      if (!(error instanceof HttpRefusal)) throw error;
      const reply = replyIn(error, exchange);
      if (mayLearn && message.kind === 'request' && errorCodeOf(reply) === HEADER_MISMATCH) {
        await learnHeaderArguments(this.#server, message).catch(() => {});
        return this.#post(exchange, opened, false);
      }
      if (headers['mcp-session-id']) await this.#throwIfForgotten(error, error.status === 404 && !reply);
      return this.#answerRefused(exchange, error, reply);
    }
    opened?.();
    if (message.kind === 'request' && response.statusCode !== 202) return this.#readReply(exchange, response);
    response.resume();
  }

  /** A 400 may be about the request alone, and a 404 about a missing route for GET, so a ping settles it. */
  async #throwIfForgotten(refusal: HttpRefusal, isCertain: boolean): Promise<void> {
    const { session } = this.#server;
    if (!session || !mayBeForgotten(refusal)) return;
    if (isCertain || (await checkSession(this.#server, session).catch(() => {})) === 'forgotten')
      throw forgotten(`the server has forgotten the session (HTTP ${refusal.status})`);
  }

  #answerRefused(exchange: Exchange, refusal: HttpRefusal, reply: RpcReply | undefined): void {
    const { message } = exchange;
    if (message.kind !== 'request' || refusal.isOutage || refusal.status === 429) throw refusal;
    // A legacy server turns `server/discover` down in HTTP's terms. The client needs an error in order to fall back.
    const isLegacy = message.method === 'server/discover' && refusal.status >= 400;
    const bytes = reply?.bytes ?? (isLegacy ? errorReply(message.id, 'Method not found', METHOD_NOT_FOUND) : undefined);
    if (!bytes) throw refusal;
    this.#listener.received(toBuffer(bytes), exchange);
  }

  /** Reads a response to its reply. If its events have ids, a stream that ends before that is resumed. */
  async #readReply(exchange: Exchange, first: IncomingMessage): Promise<void> {
    const position: StreamPosition = {};
    const pacing = new StreamPacing(position);
    const { signal } = exchange;
    const sessionId = first.headers['mcp-session-id'];
    const given = typeof sessionId === 'string' ? { 'mcp-session-id': sessionId } : undefined;
    const read = async (response: IncomingMessage): Promise<void> => {
      let timer: NodeJS.Timeout | undefined;
      const reading = this.#server.bodies.messages(response, position, (line) => {
        const reply = this.#listener.received(line, exchange);
        if (reply && !reply.failed) this.#record(exchange, reply, given);
        if (exchange.isAnswered && !response.complete) timer ??= setTimeout(() => response.destroy(), STREAM_END_WAIT);
      });
      await reading.finally(() => clearTimeout(timer));
      if (exchange.isAnswered) return;
      throw isEventStream(response) ? cut('the stream ended before the reply') : unusable('its answer is not JSON-RPC');
    };
    let failure = await read(first).catch(asFailure);
    const cause = failure;
    while (failure && !exchange.isAnswered) {
      const canResume = position.lastEventId && this.#server.statelessHeaders.version === undefined;
      if (!canResume || !isPassing(failure) || pacing.failures >= MAX_RESUME_FAILURES) throw cause;
      await pacing.pause(signal);
      failure = await openStream(
        this.#server,
        { headers: { ...this.#server.session?.headers, ...given }, signal },
        position,
      )
        .then((response) => {
          pacing.opened();
          return read(response);
        })
        .catch(asFailure);
    }
  }

  #record({ method }: Exchange, reply: RpcReply, sessionHeader: Record<string, string> | undefined): void {
    const { statelessHeaders } = this.#server;
    if (method === 'tools/list' && statelessHeaders.version !== undefined) statelessHeaders.learn(resultOf(reply));
    if (method !== 'initialize') return;
    const version = valueAt(resultOf(reply), 'protocolVersion');
    const versionHeader =
      typeof version === 'string' && /^[!-~]+$/.test(version) ? { 'mcp-protocol-version': version } : undefined;
    this.#server.session = {
      headers: { ...sessionHeader, ...versionHeader },
      initializeReply: reply.bytes,
      position: {},
    };
  }

  /** Follows the stream on which a legacy server sends messages of its own accord. A server need not offer one. */
  #followServerStream(): void {
    const { session, bodies } = this.#server;
    if (!session) return;
    const { headers, position } = session;
    const signal = this.#runSignal;
    const follow = async (opened: () => void): Promise<void> => {
      const response = await openStream(this.#server, { headers, signal }, position).catch(async (error: unknown) => {
        if (error instanceof HttpRefusal && headers['mcp-session-id']) await this.#throwIfForgotten(error, false);
        if (!position.lastEventId || isPassing(asFailure(error))) throw error;
        // The server no longer has the events since then, and may still give a new stream.
        position.lastEventId = undefined;
        return openStream(this.#server, { headers, signal });
      });
      opened();
      await bodies.messages(response, position, (line) => this.#listener.received(line));
    };
    this.#keepOpen({ signal, isAnswered: false }, position, follow).catch((error: unknown) => {
      const failure = asFailure(error);
      if (failure.kind === 'forgotten') this.#listener.streamFailed(failure);
    });
  }

  /** Opens a long-lived stream again whenever it ends, until it is answered, aborted or refused for good. */
  async #keepOpen(
    owner: Pick<Exchange, 'signal' | 'isAnswered'>,
    position: StreamPosition,
    follow: (opened: () => void) => Promise<void>,
  ): Promise<void> {
    const pacing = new StreamPacing(position);
    for (;;) {
      const failure = await follow(() => pacing.opened()).catch(asFailure);
      if (owner.isAnswered || owner.signal.aborted) return;
      if (failure && !isPassing(failure)) throw failure;
      if (failure?.kind === 'unreachable') this.#listener.streamFailed(failure);
      await pacing.pause(owner.signal);
    }
  }
}
