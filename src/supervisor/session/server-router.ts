import { SUBSCRIPTION_ID } from '../../protocol/eras.js';
import type { Frame, UndeliverableFrame } from '../../protocol/frames.js';
import {
  errorReply,
  idInParams,
  type RpcNotification,
  type RpcReply,
  type RpcRequest,
} from '../../protocol/message.js';
import { listenChangeNotifications } from './handshake.js';
import type { Dispatcher, DispatcherParts } from './dispatcher.js';
import type { ServerRequests } from './server-requests.js';
import type { DroppedOutput } from './dropped-output.js';
import { formatSize } from './error-messages.js';

type RouterParts = Omit<DispatcherParts, 'ports' | 'limits'> & {
  readonly dispatcher: Dispatcher;
  readonly serverRequests: ServerRequests;
  readonly droppedOutput: DroppedOutput;
  /** The largest message that the client may be sent. */
  readonly limit: () => number;
};

/** Decides which of the server's output reaches the client, and in what form. */
export class ServerRouter {
  /** Lines from the client that are not messages. The server may answer each with an error that has no known id. */
  invalidClientLines = 0;
  /** The line that a dying server left unfinished is not a malformed reply: its request is retried, or lost. */
  isLastLine = false;
  readonly #parts: RouterParts;

  constructor(parts: RouterParts) {
    this.#parts = parts;
  }

  route(frame: Frame): void {
    const { client, droppedOutput, dispatcher } = this.#parts;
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
        return droppedOutput.text(frame.bytes, dispatcher.inFlight.calls > 0);
      case 'oversize':
      case 'malformed':
        return this.isLastLine ? undefined : this.#undeliverable(frame);
    }
  }

  #replied(reply: RpcReply): void {
    const { client, own, droppedOutput, lifecycle, dispatcher } = this.#parts;
    const pending = dispatcher.inFlight.match(reply.id);
    // A server that we are stopping closes its listens. The client's side of them lives on.
    if (pending?.kind === 'listen' && !lifecycle.isWritable && !lifecycle.isClosed) return;
    dispatcher.replyReceived();
    if (pending) dispatcher.answer(pending, reply);
    else if (!own.take(reply) && !dispatcher.inFlight.wasAbandoned(reply.id)) {
      if (reply.failed && this.invalidClientLines > 0) {
        this.invalidClientLines -= 1;
        client.send(reply.bytes);
      } else droppedOutput.drop('dropped', 'dropped a duplicate reply, or a reply to nothing');
    }
    dispatcher.flush();
  }

  #asked(request: RpcRequest): void {
    const { client, handshake, serverRequests } = this.#parts;
    if (request.method === 'roots/list') handshake.usesRoots = true;
    client.send(serverRequests.ask(request));
  }

  #notified(notification: RpcNotification): void {
    const { client, serverRequests, droppedOutput, lifecycle, dispatcher } = this.#parts;
    const { inFlight } = dispatcher;
    switch (notification.method) {
      case 'notifications/progress': {
        const verdict = inFlight.classifyProgress(notification);
        if (verdict === 'wanted') client.send(notification.bytes);
        if (verdict === 'late') droppedOutput.drop('dropped', 'dropped late progress for a request that is over');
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
  #acknowledged(notification: RpcNotification): void {
    const { client, handshake, lifecycle, dispatcher } = this.#parts;
    const id = idInParams(notification, '_meta', SUBSCRIPTION_ID);
    const listen = dispatcher.inFlight.match(id);
    if (!listen && dispatcher.inFlight.wasAbandoned(id)) return;
    const isAgain = listen?.acknowledged === true;
    for (const bytes of isAgain ? listenChangeNotifications(listen.request.id, notification) : [notification.bytes]) {
      client.send(bytes);
    }
    if (listen?.kind !== 'listen') return;
    listen.acknowledged = true;
    handshake.recordSuccess(listen.request);
    if (!lifecycle.hasServed) lifecycle.markServing();
  }

  #undeliverable({ kind, role, id, size: bytes }: UndeliverableFrame): void {
    const { server, errors, own, droppedOutput, lifecycle, dispatcher } = this.#parts;
    const limit = this.#parts.limit();
    const isOversize = kind === 'oversize';
    if (isOversize)
      droppedOutput.drop(kind, `dropped a ${role} of ${formatSize(bytes)}; the limit is ${formatSize(limit)}`);
    else droppedOutput.drop('dropped', `dropped ${formatSize(bytes)} of a ${role} that is not valid JSON-RPC`);
    if (id === undefined) return;
    if (role === 'request') {
      if (isOversize && lifecycle.isWritable) server.send(errorReply(id, errors.tooLarge(bytes, limit)));
      return;
    }
    const message = isOversize ? errors.replyTooLarge(bytes, limit) : errors.malformed();
    const body = { error: { message } };
    const substitute: RpcReply = { kind: 'reply', id, failed: true, body, bytes: errorReply(id, message) };
    if (dispatcher.inFlight.match(id)) this.#replied(substitute);
    else own.take(substitute);
  }
}
