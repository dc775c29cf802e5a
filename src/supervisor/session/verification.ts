import { oneLine } from '../../model/text.js';
import { errorTextOf, type RpcReply } from '../../protocol/message.js';
import type { ProcessTrouble } from '../upstream.js';
import type { SessionParts } from './parts.js';
import type { Death } from './error-messages.js';
import type { Cancel } from './ports.js';

/** How long a server with a lost or stopped process gets to show that it still works. */
const ANSWER_WAIT = 2000;

const DEATHS: Readonly<Record<ProcessTrouble, Death>> = {
  lost: {
    reason: 'exited',
    description: 'ended, while the script that launched it ran on',
    remedy: 'Have the script exec the server, with no loop round it, so that its exit status can be seen.',
  },
  stopped: {
    reason: 'hung',
    description: 'hung: stopped by a signal',
    remedy: 'Look for what sent it SIGSTOP, or for a prompt on the terminal.',
  },
};

type VerificationParts = SessionParts & {
  readonly callsInFlight: () => number;
  /** The client has been given the server's tools, so `tools/list` is known to work. */
  readonly hasListed: () => boolean;
  /** Lets the waiting requests through again. */
  readonly release: () => void;
};

/**
 * Finds out whether a server still works when one of its processes has ended or is stopped, and restarts it if not. A
 * launcher that lives on keeps the pipes open, so the server's end is otherwise seen only as a hang, or not at all: a
 * shell loop starts a server that answers `ping` but has had no handshake. That is why `tools/list` is asked.
 */
export class Verification {
  holdsCalls = false;
  readonly #parts: VerificationParts;
  #forget: Cancel | undefined;
  #stopTimer: Cancel | undefined;

  constructor(parts: VerificationParts) {
    this.#parts = parts;
  }

  inspect(): void {
    const { ports, limits, lifecycle, handshake, own, hasListed, callsInFlight } = this.#parts;
    if (this.#forget || limits.hangTimeout === 0 || lifecycle.phase.kind !== 'open' || !handshake.isComplete) return;
    const trouble = ports.upstream.inspect?.();
    if (!trouble) return;
    const asksList = hasListed();
    const request = asksList ? handshake.ownRequest('tools/list') : handshake.livenessCheck;
    this.holdsCalls = callsInFlight() === 0;
    this.#forget = own.ask(request, (reply) => reply && this.#answered(reply, asksList && trouble === 'lost'));
    this.#wait(DEATHS[trouble]);
  }

  stop(): void {
    this.#forget?.();
    this.#stopTimer?.();
    this.#forget = undefined;
    this.holdsCalls = false;
  }

  #answered(reply: RpcReply, mustSucceed: boolean): void {
    const { ports, lifecycle } = this.#parts;
    this.stop();
    if (!reply.failed || !mustSucceed) return ports.upstream.noteProcesses?.();
    const error = oneLine(ports.mask(errorTextOf(reply)), 200);
    lifecycle.stop(
      { ...DEATHS.lost, description: `${DEATHS.lost.description}; tools/list failed: ${error}` },
      'immediate',
    );
  }

  /** A server that is working on a call may be blocked by it, and is given for as long as that lasts. */
  #wait(death: Death): void {
    const { ports, lifecycle, callsInFlight, release } = this.#parts;
    this.#stopTimer = ports.clock.after(ANSWER_WAIT, () => {
      if (callsInFlight() === 0 && !ports.upstream.isPaused) return lifecycle.stop(death, 'immediate');
      this.holdsCalls = false;
      this.#wait(death);
      release();
    });
  }
}
