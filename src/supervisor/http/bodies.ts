// Turns a response's body, JSON or an event stream, into the lines that the session reads.
import type { IncomingMessage } from 'node:http';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { formatSize } from '../../model/amounts.js';
import { cut, HttpFailure, unusable } from './failures.js';

/** Where an event stream has got to, so that it can be resumed. */
export type StreamPosition = { lastEventId?: string; retry?: number };

export function isEventStream({ headers }: IncomingMessage): boolean {
  return /^text\/event-stream\b/i.test(headers['content-type'] ?? '');
}

/** JSON can hold a line break only between its tokens, where a space does as well. */
export function toLine(json: string): Buffer {
  return Buffer.from(`${json.replace(/[\r\n]/g, ' ')}\n`);
}

/** Reads bodies, no faster than the client reads us and with a bound on each message. */
export class BodyReader {
  readonly #limit: number;
  readonly #paused = new Set<IncomingMessage>();
  #isPaused = false;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get isPaused(): boolean {
    return this.#isPaused;
  }

  setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    if (isPaused) return;
    for (const response of this.#paused) response.resume();
    this.#paused.clear();
  }

  /** Calls `receive` with each message. Resolves at the end of the body, and rejects if it is cut. */
  async messages(response: IncomingMessage, position: StreamPosition, receive: (line: Buffer) => void): Promise<void> {
    if (isEventStream(response))
      return this.events(response, position, ({ event = 'message', data }) => {
        // An event with no data only gives the stream an id to resume from.
        if (event === 'message' && data !== '') receive(toLine(data));
      });
    let text = '';
    await this.#read(response, (chunk) => {
      text += chunk;
      if (text.length > this.#limit) response.destroy(this.#tooLarge());
    });
    if (text !== '') receive(toLine(text));
  }

  events(
    response: IncomingMessage,
    position: StreamPosition,
    receive: (event: EventSourceMessage) => void,
  ): Promise<void> {
    const parser = createParser({
      maxBufferSize: this.#limit,
      onEvent: (event) => {
        position.lastEventId = event.id ?? position.lastEventId;
        receive(event);
      },
      onRetry: (ms) => (position.retry = ms),
      onError: ({ type }) => type === 'max-buffer-size-exceeded' && response.destroy(this.#tooLarge()),
    });
    return this.#read(response, (chunk) => parser.feed(chunk));
  }

  #read(response: IncomingMessage, receive: (chunk: string) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const failed = (error?: unknown): void =>
        reject(error instanceof HttpFailure ? error : cut('the connection broke during the reply'));
      if (response.destroyed) return failed();
      response
        .setEncoding('utf8')
        .on('data', (chunk: string) => {
          if (!response.destroyed) receive(chunk);
          if (this.#isPaused) this.#paused.add(response.pause());
        })
        .on('end', resolve)
        .on('error', failed)
        .on('close', () => response.readableEnded || failed(response.errored));
    });
  }

  #tooLarge(): HttpFailure {
    return unusable(`its reply is over the limit of ${formatSize(this.#limit)}`, true, 'Ask for less at a time.');
  }
}
