import { valueAt } from '../../model/record.js';
import { toBuffer } from '../../protocol/bytes.js';
import { frameReader, type RpcFrame } from '../../protocol/frames.js';
import type { RpcMessage, RpcReply } from '../../protocol/message.js';
import { requestKind } from '../session/in-flight.js';
import type { HttpRequest } from './attempt.js';
import type { HeaderTable } from './entry-headers.js';
import type { HttpFailure } from './failures.js';

type SingleFrame = Exclude<RpcFrame, { kind: 'batch' }>;

const CHECKS = new Set(['ping', 'server/discover']);

/** The messages in a line, with a batch taken apart. */
export function framesIn(side: 'client' | 'server', line: Buffer): SingleFrame[] {
  const frames: RpcFrame[] = [];
  frameReader(
    side,
    () => Number.POSITIVE_INFINITY,
    (frame) => frames.push(frame),
  ).push(line);
  return frames.flatMap<SingleFrame>((frame) => (frame.kind === 'batch' ? frame.messages : [frame]));
}

export function errorCodeOf(reply: RpcReply | undefined): unknown {
  return valueAt(reply?.body, 'error', 'code');
}

/** One message on its way to the server and, if it is a request, the wait for its reply. */
export class Exchange {
  readonly message: RpcMessage;
  /** Undefined for the client's reply to a request of the server's. */
  readonly method: string | undefined;
  /** As the session sees it. Undefined if it is not a request. */
  readonly kind: ReturnType<typeof requestKind> | undefined;
  /** The server has been sent it, and has not turned it away. */
  mayHaveRun = false;
  isAnswered = false;
  /** Resolves when it has been answered, accepted if it needs no answer, or given up. */
  readonly over: Promise<void>;
  finish = (): void => {};
  readonly #controller = new AbortController();

  constructor(message: RpcMessage) {
    this.message = message;
    this.over = new Promise((resolve) => (this.finish = resolve));
    this.method = message.kind === 'reply' ? undefined : message.method;
    this.kind = message.kind === 'request' ? requestKind(message) : undefined;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get isHandshake(): boolean {
    return this.method === 'initialize' || this.method === 'notifications/initialized';
  }

  /** It asks nothing of the server but a sign of life. */
  get isCheck(): boolean {
    return CHECKS.has(this.method ?? '');
  }

  abort(): void {
    this.#controller.abort();
  }

  /** `timeout` applies to what any server answers at once. A call may take as long as it needs. */
  toPost(url: URL, headers: HeaderTable, timeout: number): HttpRequest {
    return {
      method: 'POST',
      url,
      // Spread last: in Node 20, adding to a spread makes a new hidden class each time, and those are slow to be freed.
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
      body: toBuffer(this.message.bytes).subarray(0, -1),
      signal: this.signal,
      timeout: this.kind === undefined || this.isHandshake || this.isCheck ? timeout : undefined,
      onSent: (mayHaveRun) => (this.mayHaveRun = mayHaveRun),
    };
  }
}

/** What a transport tells its run. */
export type TransportListener = {
  /** A line from the server. `exchange` is the request whose response it came in. Returns the reply in it, if any. */
  received(line: Buffer, exchange?: Exchange): RpcReply | undefined;
  /** A stream that no request is waiting on has failed. */
  streamFailed(failure: HttpFailure): void;
};
