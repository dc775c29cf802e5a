import type { Frame, Undeliverable } from '../../protocol/frames.js';
import { errorReply, idInParams, type Notification, type Reply, type Request } from '../../protocol/message.js';
import { changesFor, SUBSCRIPTION_ID } from './agreement.js';
import type { Dispatch, DispatchParts } from './dispatch.js';
import type { ServerRequests } from './server-requests.js';
import type { Strays } from './strays.js';
import { size } from './wording.js';

type RouterParts = Omit<DispatchParts, 'ports' | 'limits'> & {
  readonly dispatch: Dispatch;
  readonly serverRequests: ServerRequests;
  readonly strays: Strays;
  /** The largest message that the client may be sent. */
  readonly limit: () => number;
};

/** Decides which of the server's output reaches the client, and in what form. */
export class ServerRouter {
  /** Lines from the client that are not messages. The server may answer each with an error that has no known id. */
  garbled = 0;
  /** The line that a dying server left unfinished is not a malformed reply: its request is retried, or lost. */
  isLastLine = false;
  readonly #parts: RouterParts;

  constructor(parts: RouterParts) {
    this.#parts = parts;
  }

  route(frame: Frame): void {
    const { client, strays, dispatch } = this.#parts;
    switch (frame.kind) {
      case 'reply':
        return this.#replied(frame);
      case 'request':
        return this.#asked(frame);
      case 'notification':
        return this.#notified(frame);
      case 'batch':
        return client.sendBatch(frame, (message) => this.route(message));
      case 'text':
        return strays.text(frame.bytes, dispatch.inFlight.calls > 0);
      case 'oversize':
      case 'malformed':
        return this.isLastLine ? undefined : this.#undeliverable(frame);
    }
  }

  #replied(reply: Reply): void {
    const { client, own, strays, lifecycle, dispatch } = this.#parts;
    const pending = dispatch.inFlight.match(reply.id);
    // A server that we are stopping closes its listens. The client's side of them lives on.
    if (pending?.kind === 'listen' && !lifecycle.isWritable && !lifecycle.isClosed) return;
    dispatch.heard();
    if (pending) dispatch.answer(pending, reply);
    else if (!own.take(reply) && !dispatch.inFlight.wasAbandoned(reply.id)) {
      if (reply.failed && this.garbled > 0) {
        this.garbled -= 1;
        client.send(reply.bytes);
      } else strays.drop('dropped', 'dropped a duplicate reply, or a reply to nothing');
    }
    dispatch.flush();
  }

  #asked(request: Request): void {
    const { client, agreement, serverRequests } = this.#parts;
    if (request.method === 'roots/list') agreement.usesRoots = true;
    client.send(serverRequests.ask(request));
  }

  #notified(notification: Notification): void {
    const { client, serverRequests, strays, lifecycle, dispatch } = this.#parts;
    const { inFlight } = dispatch;
    switch (notification.method) {
      case 'notifications/progress': {
        const verdict = inFlight.judgeProgress(notification);
        if (verdict === 'wanted') client.send(notification.bytes);
        if (verdict === 'late') strays.drop('dropped', 'dropped late progress for a request that is over');
        return;
      }
      case 'notifications/cancelled': {
        // In the stateless era a server has no requests to cancel, and ends a listen this way.
        const listen = inFlight.get(idInParams(notification, 'requestId'));
        if (listen?.kind === 'listen' && !lifecycle.isWritable) return;
        if (listen?.kind === 'listen') inFlight.remove(listen);
        const bytes = listen?.kind === 'listen' ? notification.bytes : serverRequests.cancel(notification);
        return bytes && client.send(bytes);
      }
      case 'notifications/subscriptions/acknowledged':
        return this.#acknowledged(notification);
      default:
        return client.send(notification.bytes);
    }
  }

  /** The client takes its listen to have been open all along, so a second acknowledgement becomes news of changes. */
  #acknowledged(notification: Notification): void {
    const { client, agreement, lifecycle, dispatch } = this.#parts;
    const id = idInParams(notification, '_meta', SUBSCRIPTION_ID);
    const listen = dispatch.inFlight.match(id);
    if (!listen && dispatch.inFlight.wasAbandoned(id)) return;
    const isAgain = listen?.acknowledged === true;
    for (const bytes of isAgain ? changesFor(listen.request.id, notification) : [notification.bytes]) {
      client.send(bytes);
    }
    if (listen?.kind !== 'listen') return;
    listen.acknowledged = true;
    agreement.granted(listen.request);
    if (!lifecycle.isProven) lifecycle.prove();
  }

  #undeliverable({ kind, role, id, size: bytes }: Undeliverable): void {
    const { server, wording, own, strays, lifecycle, dispatch } = this.#parts;
    const limit = this.#parts.limit();
    const isOversize = kind === 'oversize';
    if (isOversize) strays.drop(kind, `dropped a ${role} of ${size(bytes)}; the limit is ${size(limit)}`);
    else strays.drop('dropped', `dropped ${size(bytes)} of a ${role} that is not valid JSON-RPC`);
    if (id === undefined) return;
    if (role === 'request') {
      if (isOversize && lifecycle.isWritable) server.send(errorReply(id, wording.tooLarge(bytes, limit)));
      return;
    }
    const message = isOversize ? wording.replyTooLarge(bytes, limit) : wording.malformed();
    const body = { error: { message } };
    const stand: Reply = { kind: 'reply', id, failed: true, body, bytes: errorReply(id, message) };
    if (dispatch.inFlight.match(id)) this.#replied(stand);
    else own.take(stand);
  }
}
