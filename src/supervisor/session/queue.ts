import { sizeOf } from '../../protocol/bytes.js';
import type { Text } from '../../protocol/frames.js';
import type { Id, Notification } from '../../protocol/message.js';
import type { Pending } from './in-flight.js';

const MOST_ITEMS = 4096;
const MOST_BYTES = 16 * 1024 * 1024;

export type Item = Pending | Notification | Text;

export function isPending(item: Item): item is Pending {
  return 'request' in item;
}

function weightOf(item: Item): number {
  return sizeOf(isPending(item) ? item.request.bytes : item.bytes);
}

/** What the client has sent and no server has been given yet, in order. */
export class Queue {
  #items: Item[] = [];
  #bytes = 0;

  get first(): Item | undefined {
    return this.#items[0];
  }

  /** The client should not be read until this has passed. */
  get isFull(): boolean {
    return this.#items.length >= MOST_ITEMS || this.#bytes >= MOST_BYTES;
  }

  push(item: Item): void {
    this.#items.push(item);
    this.#bytes += weightOf(item);
  }

  putBack(requests: readonly Pending[]): void {
    this.#items = [...requests, ...this.#items];
    for (const request of requests) this.#bytes += weightOf(request);
  }

  shift(): void {
    const item = this.#items.shift();
    if (item) this.#bytes -= weightOf(item);
  }

  /** Takes out the items that match, and returns them. */
  extract(matches: (item: Item) => boolean): Item[] {
    const taken: Item[] = [];
    this.#items = this.#items.filter((item) => !matches(item) || !taken.push(item));
    for (const item of taken) this.#bytes -= weightOf(item);
    return taken;
  }

  cancel(id: Id): boolean {
    return this.extract((item) => isPending(item) && item.request.id === id).length > 0;
  }
}
