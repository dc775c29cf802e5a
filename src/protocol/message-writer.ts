import { type Bytes, toBuffer } from './bytes.js';
import type { BatchFrame } from './frames.js';
import type { RpcMessage } from './message.js';

/**
 * Writes messages to the client or to the server, and keeps a batch together although its members are routed one by
 * one.
 */
export class MessageWriter {
  readonly #write: (bytes: Bytes) => boolean;
  #batch: { readonly members: ReadonlySet<Bytes>; readonly passed: Bytes[] } | undefined;

  constructor(write: (bytes: Bytes) => boolean) {
    this.#write = write;
  }

  get isBatching(): boolean {
    return this.#batch !== undefined;
  }

  send(bytes: Bytes): void {
    this.trySend(bytes);
  }

  /** False when it is certain that nothing was delivered. */
  trySend(bytes: Bytes): boolean {
    if (!this.#batch?.members.has(bytes)) return this.#write(bytes);
    this.#batch.passed.push(bytes);
    return true;
  }

  /**
   * Calls `route` for each member, then writes the members that it sent here as one batch: the original line, if that
   * is all of them.
   */
  sendBatch({ messages, bytes }: BatchFrame, route: (message: RpcMessage) => void): void {
    const passed: Bytes[] = [];
    this.#batch = { members: new Set(messages.map((message) => message.bytes)), passed };
    for (const message of messages) route(message);
    this.#batch = undefined;
    if (passed.length === messages.length) this.#write(bytes);
    else if (passed.length > 0) {
      this.#write([Buffer.from(`[${passed.map((member) => toBuffer(member).toString().trimEnd()).join(',')}]\n`)]);
    }
  }
}
