import { errorLocation } from '../../model/causes/error-location.js';
import { oneLine } from '../../model/text.js';
import { frameReader } from '../../protocol/frames.js';
import { errorTextOf, type RpcId, type RpcReply } from '../../protocol/message.js';
import type { Spare, UpstreamExit, UpstreamListener } from '../upstream.js';
import type { SessionParts } from './parts.js';
import { type Death, deathOfExit, tooSlowToStart } from './error-messages.js';
import { encodeRequest } from './own-requests.js';
import type { PlannedRestarts } from './planned-restarts.js';
import type { Cancel } from './ports.js';

/** A save often changes several files, or one file several times. */
const DEBOUNCE = 200;
/** Bounds what is kept of a new process's output until it takes over. */
const MAX_OUTPUT = 4 * 1024 * 1024;

/** A new process that runs beside the working one. */
type NewProcess = {
  readonly spare: Spare;
  /** The id of the handshake request that it was sent. */
  readonly id: RpcId;
  readonly output: Buffer[];
  readonly stopTimer: Cancel | undefined;
  isReady: boolean;
  /** Set once it has taken over. */
  listener?: UpstreamListener;
};

/** A process that has taken over. `resume` passes on its output so far, with its answer to the request `id`. */
export type Takeover = { readonly id: RpcId; resume(): void };

/**
 * Replaces the server after its files have changed. The new process is started beside the working one, and takes over
 * between calls once it has answered the handshake. If it fails, the working one goes on serving.
 */
export class Reload {
  /** Why the last change is not in service. */
  error: string | undefined;
  readonly #parts: SessionParts;
  readonly #restarts: PlannedRestarts;
  #candidate: NewProcess | undefined;
  #death: Death = { reason: 'reload', description: 'reloaded' };
  #stopDebounce: Cancel | undefined;

  constructor(parts: SessionParts, restarts: PlannedRestarts) {
    this.#parts = parts;
    this.#restarts = restarts;
  }

  changed(path: string): void {
    const { ports } = this.#parts;
    this.discard();
    this.#death = { reason: 'reload', description: `reloaded: ${oneLine(ports.mask(path), 200)} changed` };
    this.#stopDebounce = ports.clock.after(DEBOUNCE, () => this.#begin());
  }

  /** A process is to start. Makes a ready candidate that process, if there is one. */
  takeOver(listener: UpstreamListener): Takeover | undefined {
    const candidate = this.#candidate;
    this.error = undefined;
    if (!candidate?.isReady) {
      this.#dropCandidate();
      return undefined;
    }
    this.#candidate = undefined;
    candidate.listener = listener;
    candidate.spare.promote();
    return { id: candidate.id, resume: () => listener.data(Buffer.concat(candidate.output.splice(0))) };
  }

  /** Gives up a reload that is under way. */
  discard(): void {
    this.#stopDebounce?.();
    this.#dropCandidate();
    this.#restarts.cancel(this.#death);
  }

  #dropCandidate(): void {
    this.#candidate?.stopTimer?.();
    this.#candidate?.spare.stop();
    this.#candidate = undefined;
  }

  #begin(): void {
    const { lifecycle, handshake, ports } = this.#parts;
    // The next process reads the new files anyway.
    if (lifecycle.isClosed || lifecycle.isAsleep || lifecycle.phase.kind === 'ending') return;
    if (lifecycle.phase.kind === 'down') return lifecycle.startNow();
    // One that is starting may have read the old ones. It is replaced once it serves.
    if (lifecycle.phase.kind === 'replaying' || !lifecycle.hasServed || handshake.era.kind === 'unknown') {
      this.#stopDebounce = ports.clock.after(DEBOUNCE, () => this.#begin());
    } else this.#startCandidate();
  }

  #startCandidate(): void {
    const { handshake, own, ports, limits } = this.#parts;
    const id = own.newId();
    const isCurrent = (): boolean => this.#candidate?.id === id;
    const reader = frameReader(
      'server',
      () => MAX_OUTPUT,
      (frame) => {
        if (frame.kind === 'reply' && frame.id === id && isCurrent()) this.#answered(candidate, frame);
      },
    );
    let size = 0;
    const spare = ports.upstream.startSpare?.({
      data: (chunk) => {
        if (candidate.listener) return candidate.listener.data(chunk);
        if (!isCurrent()) return;
        candidate.output.push(chunk);
        if ((size += chunk.length) > MAX_OUTPUT) this.#failed('it floods its stdout');
        else if (!candidate.isReady) reader.push(chunk);
      },
      unanswered: (request, failure) => candidate.listener?.unanswered(request, failure),
      failing: () => {
        if (candidate.listener) return candidate.listener.failing();
        candidate.isReady = false;
        if (isCurrent()) this.#restarts.cancel(this.#death);
      },
      ended: (exit) => (candidate.listener ? candidate.listener.ended(exit) : isCurrent() && this.#ended(exit)),
    });
    if (!spare) return this.#restarts.betweenCalls(this.#death);
    const { startTimeout } = limits;
    const giveUp = (): void => this.#failed(tooSlowToStart(startTimeout).description);
    const stopTimer = startTimeout > 0 ? ports.clock.after(startTimeout, giveUp) : undefined;
    const candidate: NewProcess = { spare, id, output: [], stopTimer, isReady: false };
    this.#candidate = candidate;
    spare.send(encodeRequest(handshake.greeting, id));
  }

  #answered(candidate: NewProcess, reply: RpcReply): void {
    if (reply.failed && this.#parts.handshake.era.kind === 'legacy')
      return this.#failed(`refused the handshake: ${oneLine(this.#parts.ports.mask(errorTextOf(reply)), 300)}`);
    candidate.stopTimer?.();
    candidate.isReady = true;
    this.#restarts.betweenCalls(this.#death);
  }

  #ended(exit: UpstreamExit): void {
    const { ports } = this.#parts;
    const diagnosis = ports.diagnose({ ...exit, phase: 'start' });
    const death = deathOfExit(exit, diagnosis, (text) => ports.mask(text));
    if (death.reason !== 'port-or-lock') {
      const location = ports.mask(errorLocation(exit.stderr ?? '') ?? '');
      return this.#failed(
        death.description + (death.description.includes(location) ? '' : `, at ${oneLine(location, 300)}`),
      );
    }
    // The two cannot run side by side, so the working one has to go first.
    this.#dropCandidate();
    this.#restarts.betweenCalls(this.#death);
  }

  #failed(why: string): void {
    const { ports } = this.#parts;
    this.discard();
    this.error = why;
    const message = `not reloaded, as the new process could not start: ${why}`;
    ports.divert(Buffer.from(`mcptether wrap: ${message}`));
    ports.report({
      kind: 'reload-failed',
      message,
      remedy: 'The old process is still serving. Correct the error and save.',
    });
    ports.changed();
  }
}
