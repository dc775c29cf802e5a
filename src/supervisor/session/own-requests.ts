import type { Bytes } from '../../protocol/bytes.js';
import { encodeMessage, type RpcId, OWN_ID_PREFIX, type RpcReply, withId } from '../../protocol/message.js';
import type { Cancel } from './ports.js';

/** A method with its params, or a request of the client's to send again under an id of ours. */
export type OwnRequest = { readonly method: string; readonly params?: unknown } | Bytes;

export function encodeRequest(request: OwnRequest, id: RpcId): Bytes {
  return 'method' in request
    ? encodeMessage(`"id":${id},${JSON.stringify(request).slice(1, -1)}`)
    : withId(request, id);
}

/** The wrapper's own requests to the server. The client never sees their replies. */
export class OwnRequests {
  readonly #prefix: string;
  readonly #send: (bytes: Bytes) => void;
  readonly #open = new Map<RpcId, (reply: RpcReply | undefined) => void>();
  #count = 0;

  /** `tag` is random, so that ids do not clash when one wrapper runs inside another. */
  constructor(tag: string, send: (bytes: Bytes) => void) {
    this.#prefix = `"${OWN_ID_PREFIX}${tag}-`;
    this.#send = send;
  }

  newId(): RpcId {
    return `${this.#prefix}${++this.#count}"`;
  }

  /**
   * Sends a request. `done` gets undefined if the server ends first. Cancelling only stops the wait, and sends nothing:
   * some servers crash on `notifications/cancelled`.
   */
  ask(request: OwnRequest, done: (reply: RpcReply | undefined) => void): Cancel {
    const id = this.newId();
    const cancel = this.expect(id, done);
    this.#send(encodeRequest(request, id));
    return cancel;
  }

  /** Waits for the reply to a request that has been sent already, under an id from `newId`. */
  expect(id: RpcId, done: (reply: RpcReply | undefined) => void): Cancel {
    this.#open.set(id, done);
    return () => this.#open.delete(id);
  }

  /** Handles a reply to one of these requests. Returns false for any other reply. */
  take(reply: RpcReply): boolean {
    if (!reply.id.startsWith(this.#prefix)) return false;
    const done = this.#open.get(reply.id);
    this.#open.delete(reply.id);
    done?.(reply);
    return true;
  }

  serverEnded(): void {
    const open = [...this.#open.values()];
    this.#open.clear();
    for (const done of open) done(undefined);
  }
}
