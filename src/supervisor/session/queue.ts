import { sizeOf } from '../../protocol/bytes.js';
import type { TextFrame } from '../../protocol/frames.js';
import type { RpcId, RpcNotification } from '../../protocol/message.js';
import type { PendingRequest } from './in-flight.js';

const MAX_ITEMS = 4096;
const MAX_BYTES = 16 * 1024 * 1024;

export type QueueItem = PendingRequest | RpcNotification | TextFrame;

export function isPending(item: QueueItem): item is PendingRequest {
  return 'request' in item;
}

function itemBytes(item: QueueItem): number {
  return sizeOf(isPending(item) ? item.request.bytes : item.bytes);
}

/** What the client has sent and no server has been given yet, in order. */
export class MessageQueue {
  #items: QueueItem[] = [];
  #bytes = 0;

  get first(): QueueItem | undefined {
    return this.#items[0];
  }

  /** While this is true, the client should not be read. */
  get isFull(): boolean {
    return this.#items.length >= MAX_ITEMS || this.#bytes >= MAX_BYTES;
  }

  push(item: QueueItem): void {
    this.#items.push(item);
    this.#bytes += itemBytes(item);
  }

  /** Puts requests at the front, to be sent again. */
  putBack(requests: readonly PendingRequest[]): void {
    this.#items = [...requests, ...this.#items];
    for (const request of requests) this.#bytes += itemBytes(request);
  }

  shift(): void {
    const item = this.#items.shift();
    if (item) this.#bytes -= itemBytes(item);
  }

  /** Takes out the items that match, and returns them. */
  extract(matches: (item: QueueItem) => boolean): QueueItem[] {
    const taken: QueueItem[] = [];
    this.#items = this.#items.filter((item) => !matches(item) || !taken.push(item));
    for (const item of taken) this.#bytes -= itemBytes(item);
    return taken;
  }

  /** Takes out the requests with this id, and returns them. */
  cancel(id: RpcId): PendingRequest[] {
    return this.extract((item) => isPending(item) && item.request.id === id).filter(isPending);
  }
}
