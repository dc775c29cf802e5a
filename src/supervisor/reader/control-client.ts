import { connect, type Socket } from 'node:net';
import type { ControlRequest } from '../../model/journal.js';
import { codeOf } from '../../model/text.js';
import { withSocketAddress } from '../wrapper-files.js';
import { toBuffer } from '../../protocol/bytes.js';
import { LineSplitter } from '../../protocol/lines.js';
import { parseSocketMessage, type ReceivedMessage } from './records.js';

const MAX_LINE_BYTES = 64 * 1024 * 1024;

type RequestBody<Request = ControlRequest> = Request extends unknown ? Omit<Request, 'ask'> : never;

export type ControlOutcome =
  { readonly kind: 'answered'; readonly answer: unknown } | { readonly kind: 'silent' | 'closed' };

type ControlClientListener = {
  /** Called for every line, including answers. */
  message(message: ReceivedMessage): void;
  /** `code` is set when the connection could not be made, or broke. */
  closed(code: string | undefined): void;
};

/** One connection to a wrapper's control socket. */
export class ControlClient {
  readonly #socket: Socket;
  readonly #waiting = new Map<number, (outcome: ControlOutcome) => void>();
  #count = 0;

  /** Throws if the socket's folder cannot be entered. */
  constructor(path: string, listener: ControlClientListener) {
    let code: string | undefined;
    const lines = new LineSplitter(() => MAX_LINE_BYTES, {
      line: (bytes) => {
        if (this.#socket.destroyed) return;
        const message = parseSocketMessage(toBuffer(bytes).toString());
        listener.message(message);
        if (message.type === 'answer') this.#waiting.get(message.ask)?.({ kind: 'answered', answer: message.answer });
      },
      overflow: () => this.close(),
    });
    this.#socket = withSocketAddress(path, (address) => connect({ path: address }));
    this.#socket.on('data', (chunk: Buffer) => lines.push(chunk)).on('error', (error) => (code = codeOf(error)));
    this.#socket.on('close', () => {
      for (const settle of this.#waiting.values()) settle({ kind: 'closed' });
      listener.closed(code);
    });
  }

  /** Without a timeout, waits for as long as the connection lasts. */
  ask(request: RequestBody, timeoutMs?: number): Promise<ControlOutcome> {
    const ask = ++this.#count;
    return new Promise((resolve) => {
      const settle = (outcome: ControlOutcome): void => {
        clearTimeout(timer);
        this.#waiting.delete(ask);
        resolve(outcome);
      };
      // Timers run before sockets are read. If this process was suspended, the answer may already be waiting.
      const giveUp = (): unknown => setImmediate(() => settle({ kind: 'silent' }));
      const timer = timeoutMs === undefined ? undefined : setTimeout(giveUp, timeoutMs);
      this.#waiting.set(ask, settle);
      this.#socket.write(`${JSON.stringify({ ask, ...request })}\n`);
    });
  }

  /** Stops waiting for every answer. */
  giveUp(): void {
    for (const settle of this.#waiting.values()) settle({ kind: 'silent' });
  }

  close(): void {
    this.#socket.destroy();
  }
}
