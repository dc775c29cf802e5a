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
 * The server's requests to the client: roots, sampling and elicitation. Each new process numbers its requests from 0
 * again, so a late reply meant for a dead process could match a request of the next. Once a process that made requests
 * has ended, later requests get unique ids of ours. Until then, messages pass unchanged.
 */
export class ServerRequests {
  readonly #newId: () => RpcId;
  /** By the id that the client saw. */
  readonly #open = new Map<RpcId, { readonly id: RpcId; readonly method: string }>();
  #replacesIds = false;
  #hasAnyRequest = false;

  constructor(newId: () => RpcId) {
    this.#newId = newId;
  }

  get hasOpen(): boolean {
    return this.#open.size > 0;
  }

  isOpen(method: string): boolean {
    return [...this.#open.values()].some((request) => request.method === method);
  }

  /** The request as the client should see it. */
  ask({ id, method, bytes }: RpcRequest): Bytes {
    const clientId = this.#replacesIds ? this.#newId() : id;
    this.#hasAnyRequest = true;
    this.#open.set(clientId, { id, method });
    return clientId === id ? bytes : withId(bytes, clientId);
  }

  /** The client's reply as the server should see it; nothing when the process that asked is gone. */
  answer({ id, bytes }: Pick<RpcReply, 'id' | 'bytes'>): Bytes | undefined {
    const request = this.#open.get(id);
    this.#open.delete(id);
    if (!request) return this.#replacesIds ? undefined : bytes;
    return request.id === id ? bytes : withId(bytes, request.id);
  }

  /** The server's cancellation as the client should see it; nothing when it is not about one of these requests. */
  cancel(notification: RpcNotification): Bytes | undefined {
    const id = idInParams(notification, 'requestId');
    const [clientId] = [...this.#open].find(([, request]) => request.id === id) ?? [];
    if (clientId === undefined) return this.#replacesIds ? undefined : notification.bytes;
    this.#open.delete(clientId);
    return clientId === id ? notification.bytes : withId(notification.bytes, clientId, ['params', 'requestId']);
  }

  /** Returns a cancellation for each open request, so that a dead server's prompts leave the user's screen. */
  serverEnded(): Bytes[] {
    const ids = [...this.#open.keys()];
    this.#open.clear();
    this.#replacesIds = this.#hasAnyRequest;
    return ids.map((id) => cancellation(id, 'The server ended.'));
  }
}
