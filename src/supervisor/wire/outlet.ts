import type { Batch } from './frames.js';
import { type Bytes, joined, type Message } from './message.js';

/** Writes to one side. A batch is routed member by member, and still leaves as the line that it came in. */
export class Outlet {
  readonly #write: (bytes: Bytes) => void;
  #batch: { readonly members: ReadonlySet<Bytes>; readonly passed: Bytes[] } | undefined;

  constructor(write: (bytes: Bytes) => void) {
    this.#write = write;
  }

  get isBatching(): boolean {
    return this.#batch !== undefined;
  }

  send(bytes: Bytes): void {
    if (this.#batch?.members.has(bytes)) this.#batch.passed.push(bytes);
    else this.#write(bytes);
  }

  sendBatch({ messages, bytes }: Batch, route: (message: Message) => void): void {
    const passed: Bytes[] = [];
    this.#batch = { members: new Set(messages.map((message) => message.bytes)), passed };
    for (const message of messages) route(message);
    this.#batch = undefined;
    if (passed.length === messages.length) this.#write(bytes);
    else if (passed.length > 0) {
      this.#write([Buffer.from(`[${passed.map((member) => joined(member).toString().trimEnd()).join(',')}]\n`)]);
    }
  }
}
