import { valueAt } from '../../model/record.js';
import type { Bytes } from '../../protocol/bytes.js';
import { errorTextOf, type RpcId, type RpcReply, resultOf } from '../../protocol/message.js';
import type { Handshake } from './handshake.js';
import type { OwnRequests, OwnRequest } from './own-requests.js';
import type { Cancel, Clock } from './ports.js';
import type { ServerRequests } from './server-requests.js';

/**
 * Once it has answered `initialize`, a server is put back in service after this long, even if other replayed requests
 * are still open.
 */
const RESTORE_TIMEOUT = 1000;
/**
 * A pause after the server has received the client's roots. server-filesystem refuses every path until it has checked
 * them on disk, and does not say when it is done.
 */
const ROOTS_PAUSE = 30;

type ReplayParts = {
  readonly handshake: Handshake;
  readonly own: OwnRequests;
  readonly serverRequests: ServerRequests;
  readonly clock: Clock;
  readonly toServer: (bytes: Bytes) => void;
  /** The process has answered `initialize` or `server/discover`. */
  readonly greeted: (reply: RpcReply) => void;
};

export type ReplayResult =
  { readonly kind: 'ready'; readonly note?: string } | { readonly kind: 'refused'; readonly error: string };

export function needsReplay({ era }: Handshake): boolean {
  return era.kind === 'legacy' || (era.kind === 'stateless' && era.usesDiscover);
}

/** Takes a new server process through the handshake that the client made with the first. */
export class Replay {
  /** The process has answered the first request, and has been sent `initialized` if the client had sent it. */
  isGreeted = false;
  readonly #parts: ReplayParts;
  readonly #done: (result: ReplayResult) => void;
  readonly #pending: Cancel[] = [];
  #note: string | undefined;
  #awaitsRoots = false;

  /** `sentId`: the process has been sent the first request already, under this id. */
  constructor(parts: ReplayParts, sentId: RpcId | undefined, done: (result: ReplayResult) => void) {
    this.#parts = parts;
    this.#done = done;
    const { era, greeting } = parts.handshake;
    const answered = (reply: RpcReply | undefined): void => {
      if (!reply) return;
      this.isGreeted = true;
      parts.greeted(reply);
      if (era.kind === 'legacy') this.#initialized(reply, era.version);
      else this.#discovered(reply);
    };
    this.#pending.push(sentId ? parts.own.expect(sentId, answered) : parts.own.ask(greeting, answered));
  }

  cancel(): void {
    this.#awaitsRoots = false;
    for (const cancel of this.#pending) cancel();
  }

  /**
   * The client has answered a request from the server, which may be the `roots/list` that the replay is waiting for.
   */
  clientAnswered(): void {
    if (!this.#awaitsRoots || this.#parts.serverRequests.isOpen('roots/list')) return;
    this.#awaitsRoots = false;
    this.#ask({ method: 'ping' }, () => this.#readyAfter(ROOTS_PAUSE));
  }

  #ask(request: OwnRequest, then: (reply: RpcReply) => void): void {
    this.#pending.push(this.#parts.own.ask(request, (reply) => reply && then(reply)));
  }

  /** Even an error reply shows that the server is up, and a stateless server needs nothing more. */
  #discovered(reply: RpcReply): void {
    this.#parts.handshake.recordCapabilities(reply);
    this.#ready();
  }

  #initialized(reply: RpcReply, agreed: unknown): void {
    if (reply.failed) return this.#done({ kind: 'refused', error: errorTextOf(reply) });
    const { handshake, toServer } = this.#parts;
    const version = valueAt(resultOf(reply), 'protocolVersion');
    if (version !== agreed)
      this.#note = `it now speaks protocol ${JSON.stringify(version)}, not ${JSON.stringify(agreed)}`;
    handshake.recordCapabilities(reply);
    if (handshake.initialized) toServer(handshake.initialized);
    // A server that wants the roots asks for them on `initialized`, so that request arrives before the reply to this
    // ping.
    const requests = [...handshake.settings, ...(handshake.usesRoots ? [{ method: 'ping' }] : [])];
    let open = requests.length;
    if (open === 0) return this.#ready();
    this.#readyAfter(RESTORE_TIMEOUT);
    for (const request of requests) this.#ask(request, () => --open === 0 && this.#restored());
  }

  #restored(): void {
    if (!this.#parts.handshake.usesRoots) return this.#ready();
    this.#awaitsRoots = true;
    this.clientAnswered();
  }

  #readyAfter(ms: number): void {
    this.#pending.push(this.#parts.clock.after(ms, () => this.#ready()));
  }

  #ready(): void {
    this.cancel();
    this.#done({ kind: 'ready', note: this.#note });
  }
}
