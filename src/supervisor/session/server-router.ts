import { formatSize } from '../../model/amounts.js';
import { oneLine } from '../../model/text.js';
import { SUBSCRIPTION_ID } from '../../protocol/eras.js';
import type { RpcFrame, UndeliverableFrame } from '../../protocol/frames.js';
import {
  errorReply,
  failedReply,
  idInParams,
  type RpcId,
  type RpcNotification,
  type RpcReply,
  type RpcRequest,
} from '../../protocol/message.js';
import type { RequestFailure } from '../upstream.js';
import { listenChangeNotifications } from './handshake.js';
import type { Dispatcher } from './dispatcher.js';
import type { SessionParts } from './parts.js';
import type { ListRefresh } from './list-refresh.js';
import type { ServerRequests } from './server-requests.js';
import type { DroppedOutput } from './dropped-output.js';
import { deathOfExit } from './error-messages.js';

type RouterParts = Omit<SessionParts, 'limits'> & {
  readonly dispatcher: Dispatcher;
  readonly serverRequests: ServerRequests;
  readonly droppedOutput: DroppedOutput;
  readonly refresh: ListRefresh;
  /** The largest message that the client may be sent. */
  readonly limit: () => number;
};

/** Decides which of the server's output reaches the client, and in what form. */
export class ServerRouter {
  /**
   * How many lines from the client were not JSON-RPC. The server may answer each with an error whose id matches no
   * request.
   */
  invalidClientLines = 0;
  /**
   * Set while the unfinished last line of a dead server is read. That is not reported as malformed: its request is
   * retried or lost.
   */
  isLastLine = false;
  readonly #parts: RouterParts;
  /** A remote server acknowledges a listen again, within one attempt, when its stream has been cut and reopened. */
  readonly #acknowledgedByServer = new WeakSet<object>();

  constructor(parts: RouterParts) {
    this.#parts = parts;
  }

  route(frame: RpcFrame): void {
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

  /** A request will get no reply, so whoever is waiting gets an error. */
  unanswered(id: RpcId, { diagnosis, mayHaveRun }: RequestFailure): void {
    const { ports, own, errors, dispatcher } = this.#parts;
    const death = deathOfExit({}, diagnosis, (text) => ports.mask(text));
    const pending = dispatcher.inFlight.get(id);
    dispatcher.replyReceived();
    if (pending) {
      const message = `${oneLine(pending.request.method, 60)} failed: ${death.description}`;
      ports.report({ kind: 'dropped', message, cause: diagnosis.cause, remedy: death.remedy });
      dispatcher.fail(pending, errors.failed(death, mayHaveRun));
    } else own.take(failedReply(id, death.description));
    dispatcher.flush();
  }

  #replied(reply: RpcReply): void {
    const { client, own, droppedOutput, lifecycle, dispatcher } = this.#parts;
    const pending = dispatcher.inFlight.match(reply.id);
    // A server that is being stopped ends each `subscriptions/listen`. The client is not told, as the next process
    // takes them over.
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
    if (request.method === 'roots/list' && !handshake.usesRoots) {
      handshake.usesRoots = true;
      this.#parts.memory.save();
    }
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
        // A stateless server has no requests of its own to cancel. It sends this to end a `subscriptions/listen`.
        const listen = inFlight.get(idInParams(notification, 'requestId'));
        if (listen?.kind === 'listen' && !lifecycle.isWritable) return;
        if (listen?.kind === 'listen') inFlight.remove(listen);
        const bytes = listen?.kind === 'listen' ? notification.bytes : serverRequests.cancel(notification);
        return bytes && client.send(bytes);
      }
      case 'notifications/subscriptions/acknowledged':
        return this.#acknowledged(notification);
      default: {
        const [, list] = /^notifications\/(\w+)\/list_changed$/.exec(notification.method) ?? [];
        if (list) this.#parts.refresh.serverChanged(list);
        return client.send(notification.bytes);
      }
    }
  }

  /**
   * After a restart the new process acknowledges a `subscriptions/listen` again. To the client it never closed, so the
   * client gets change notifications instead.
   */
  #acknowledged(notification: RpcNotification): void {
    const { client, handshake, lifecycle, dispatcher } = this.#parts;
    const id = idInParams(notification, '_meta', SUBSCRIPTION_ID);
    const listen = dispatcher.inFlight.match(id);
    if (!listen && dispatcher.inFlight.wasAbandoned(id)) return;
    if (!listen?.acknowledged) client.send(notification.bytes);
    // On its first attempt, it was we who acknowledged it, while the server slept. `ListRefresh` tells of any changes.
    else if (listen.attempts > 1 || this.#acknowledgedByServer.has(listen))
      for (const bytes of listenChangeNotifications(listen.request.id, notification)) client.send(bytes);
    if (listen?.kind !== 'listen') return;
    listen.acknowledged = true;
    this.#acknowledgedByServer.add(listen);
    handshake.recordSuccess(listen.request);
    if (!lifecycle.hasServed) lifecycle.markServing();
  }

  /** Drops a message that is too large or malformed, and sends an error to whoever is waiting because of it. */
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
    const substitute = failedReply(id, message);
    if (dispatcher.inFlight.match(id)) this.#replied(substitute);
    else own.take(substitute);
  }
}
