import { connect, type Socket } from 'node:net';
import type { ControlRequest } from '../../model/journal.js';
import { isRecord, parseJson, type UnknownRecord } from '../../model/record.js';
import { codeOf } from '../../model/text.js';
import { withSocketAddress } from '../wrapper-files.js';
import { toBuffer } from '../../protocol/bytes.js';
import { LineSplitter } from '../../protocol/lines.js';

const MAX_LINE_BYTES = 64 * 1024 * 1024;

type RequestBody<Request = ControlRequest> = Request extends unknown ? Omit<Request, 'ask'> : never;

export type ControlOutcome =
  { readonly kind: 'answered'; readonly answer: unknown } | { readonly kind: 'silent' | 'closed' };

type ControlClientListener = {
  /** Every line, answers included. */
  message(message: UnknownRecord): void;
  /** `code` is set when the connection could not be made, or broke. */
  closed(code: string | undefined): void;
};

/** One connection to a wrapper's control socket. */
export class ControlClient {
  readonly #socket: Socket;
  readonly #asked = new Map<unknown, (outcome: ControlOutcome) => void>();
  #count = 0;

  /** Throws if the socket's folder cannot be entered. */
  constructor(path: string, listener: ControlClientListener) {
    let code: string | undefined;
    const lines = new LineSplitter(() => MAX_LINE_BYTES, {
      line: (bytes) => {
        const message = parseJson(toBuffer(bytes).toString());
        if (!isRecord(message) || this.#socket.destroyed) return;
        listener.message(message);
        if (message.type === 'answer') this.#asked.get(message.ask)?.({ kind: 'answered', answer: message.answer });
      },
      overflow: () => this.close(),
    });
    this.#socket = withSocketAddress(path, (address) => connect({ path: address }));
    this.#socket.on('data', (chunk: Buffer) => lines.push(chunk)).on('error', (error) => (code = codeOf(error)));
    this.#socket.on('close', () => {
      for (const settle of this.#asked.values()) settle({ kind: 'closed' });
      listener.closed(code);
    });
  }

  /** Without a timeout, waits for as long as the connection lasts. */
  ask(question: RequestBody, timeoutMs?: number): Promise<ControlOutcome> {
    const ask = ++this.#count;
    return new Promise((resolve) => {
      const settle = (outcome: ControlOutcome): void => {
        clearTimeout(timer);
        this.#asked.delete(ask);
        resolve(outcome);
      };
      // Timers run before sockets are read. If it was we who were stopped, the answer may be waiting.
      const giveUp = (): unknown => setImmediate(() => settle({ kind: 'silent' }));
      const timer = timeoutMs === undefined ? undefined : setTimeout(giveUp, timeoutMs);
      this.#asked.set(ask, settle);
      this.#socket.write(`${JSON.stringify({ ask, ...question })}\n`);
    });
  }

  /** Stops waiting for every answer. */
  giveUp(): void {
    for (const settle of this.#asked.values()) settle({ kind: 'silent' });
  }

  close(): void {
    this.#socket.destroy();
  }
}
