import { valueAt } from '../../model/record.js';
import type { Bytes } from '../../protocol/bytes.js';
import { errorTextOf, type Reply, resultOf } from '../../protocol/message.js';
import type { Agreement } from './agreement.js';
import type { OwnRequests, Question } from './own-requests.js';
import type { Cancel, Clock } from './ports.js';
import type { ServerRequests } from './server-requests.js';

/** A server that has shaken hands is put back in service after this long, whatever else it has left unanswered. */
const SETTLE_LIMIT = 1000;
/** server-filesystem has no directories until it has checked the roots on disk, and says nothing when it is done. */
const ROOTS_PAUSE = 30;

type ReplayParts = {
  readonly agreement: Agreement;
  readonly own: OwnRequests;
  readonly serverRequests: ServerRequests;
  readonly clock: Clock;
  readonly toServer: (bytes: Bytes) => void;
};

export type ReplayResult =
  { readonly kind: 'ready'; readonly remark?: string } | { readonly kind: 'refused'; readonly error: string };

export function needsReplay({ era }: Agreement): boolean {
  return era.kind === 'legacy' || (era.kind === 'stateless' && era.discovers);
}

/** Takes a new server process through the handshake that the client made with the first. */
export class Replay {
  readonly #parts: ReplayParts;
  readonly #done: (result: ReplayResult) => void;
  readonly #pending: Cancel[] = [];
  #remark: string | undefined;
  #awaitsRoots = false;

  constructor(parts: ReplayParts, done: (result: ReplayResult) => void) {
    this.#parts = parts;
    this.#done = done;
    const { era, livenessCheck } = parts.agreement;
    if (era.kind === 'legacy') this.#ask(era.initialize.bytes, (reply) => this.#greeted(reply, era.version));
    else this.#ask(livenessCheck, (reply) => this.#discovered(reply));
  }

  cancel(): void {
    this.#awaitsRoots = false;
    for (const cancel of this.#pending) cancel();
  }

  clientAnswered(): void {
    if (!this.#awaitsRoots || this.#parts.serverRequests.isOpen('roots/list')) return;
    this.#awaitsRoots = false;
    this.#ask({ method: 'ping' }, () => this.#readyAfter(ROOTS_PAUSE));
  }

  #ask(question: Question, then: (reply: Reply) => void): void {
    this.#pending.push(this.#parts.own.ask(question, (reply) => reply && then(reply)));
  }

  /** Even an error shows that it is up, and a stateless server needs nothing more. */
  #discovered(reply: Reply): void {
    this.#parts.agreement.advertised(reply);
    this.#ready();
  }

  #greeted(reply: Reply, agreed: unknown): void {
    if (reply.failed) return this.#done({ kind: 'refused', error: errorTextOf(reply) });
    const { agreement, toServer } = this.#parts;
    const version = valueAt(resultOf(reply), 'protocolVersion');
    if (version !== agreed)
      this.#remark = `it now speaks protocol ${JSON.stringify(version)}, not ${JSON.stringify(agreed)}`;
    agreement.advertised(reply);
    if (agreement.initialized) toServer(agreement.initialized);
    // The ping's reply comes after any request for the roots that `initialized` sets off.
    const questions = [...agreement.settings, ...(agreement.usesRoots ? [{ method: 'ping' }] : [])];
    let open = questions.length;
    if (open === 0) return this.#ready();
    this.#readyAfter(SETTLE_LIMIT);
    for (const question of questions) this.#ask(question, () => --open === 0 && this.#restored());
  }

  #restored(): void {
    if (!this.#parts.agreement.usesRoots) return this.#ready();
    this.#awaitsRoots = true;
    this.clientAnswered();
  }

  #readyAfter(ms: number): void {
    this.#pending.push(this.#parts.clock.after(ms, () => this.#ready()));
  }

  #ready(): void {
    this.cancel();
    this.#done({ kind: 'ready', remark: this.#remark });
  }
}
