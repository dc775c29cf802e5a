import type { Bytes } from '../../protocol/bytes.js';
import {
  cancellation,
  type RpcId,
  idInParams,
  type RpcNotification,
  type RpcReply,
  type RpcRequest,
  withId,
} from '../../protocol/message.js';

/**
 * The server's requests to the client: roots, sampling, elicitation. Every new process counts its ids from 0 again,
 * so once one has used an id, those of its successors are renamed. Until then nothing is touched.
 */
export class ServerRequests {
  readonly #newId: () => RpcId;
  /** By the id that the client saw. */
  readonly #open = new Map<RpcId, { readonly id: RpcId; readonly method: string }>();
  #renames = false;
  #used = false;

  constructor(newId: () => RpcId) {
    this.#newId = newId;
  }

  isOpen(method: string): boolean {
    return [...this.#open.values()].some((request) => request.method === method);
  }

  /** The request as the client should see it. */
  ask({ id, method, bytes }: RpcRequest): Bytes {
    const shown = this.#renames ? this.#newId() : id;
    this.#used = true;
    this.#open.set(shown, { id, method });
    return shown === id ? bytes : withId(bytes, shown);
  }

  /** The client's reply as the server should see it; nothing when the process that asked is gone. */
  answer({ id, bytes }: Pick<RpcReply, 'id' | 'bytes'>): Bytes | undefined {
    const request = this.#open.get(id);
    this.#open.delete(id);
    if (!request) return this.#renames ? undefined : bytes;
    return request.id === id ? bytes : withId(bytes, request.id);
  }

  /** The server's cancellation as the client should see it; nothing when it is not about one of these requests. */
  cancel(notification: RpcNotification): Bytes | undefined {
    const id = idInParams(notification, 'requestId');
    const [shown] = [...this.#open].find(([, request]) => request.id === id) ?? [];
    if (shown === undefined) return this.#renames ? undefined : notification.bytes;
    this.#open.delete(shown);
    return shown === id ? notification.bytes : withId(notification.bytes, shown, ['params', 'requestId']);
  }

  /** The cancellations that take a dead server's prompts off the user's screen. */
  serverEnded(): Bytes[] {
    const ids = [...this.#open.keys()];
    this.#open.clear();
    this.#renames = this.#used;
    return ids.map((id) => cancellation(id, 'The server ended.'));
  }
}
