import { oneLine } from '../../model/text.js';
import { errorTextOf, type RpcReply } from '../../protocol/message.js';
import type { Death } from './error-messages.js';
import type { Evidence } from './evidence.js';
import type { PlannedRestarts } from './planned-restarts.js';
import type { Cancel, SessionPorts } from './ports.js';

const MAX_FAILURES = 3;
const RECHECK_DELAY = 500;
/** How a bridge passes on a remote server's answer to a session that it no longer has. */
const SESSION_FORGOTTEN = /\bHTTP 404\b|\bsession\b/i;

type FailingChecksParts = {
  readonly ports: SessionPorts;
  readonly evidence: Evidence;
  readonly restarts: PlannedRestarts;
  readonly recheck: () => void;
};

/**
 * Restarts a server that used to pass its liveness checks and answers them with errors. A bridge such as mcp-remote does
 * that for good once the remote server has forgotten its session. A server that has never passed one is left alone.
 */
export class FailingChecks {
  readonly #parts: FailingChecksParts;
  #hasPassed = false;
  #currentProcessPassed = false;
  #failures = 0;
  #planned: Death | undefined;
  #stopRecheck: Cancel | undefined;

  constructor(parts: FailingChecksParts) {
    this.#parts = parts;
  }

  /** Calls wait while it is undecided, so that they can go to the next process instead of failing. */
  get holdsCalls(): boolean {
    return this.#failures > 0 && this.#failures < MAX_FAILURES;
  }

  answered(reply: RpcReply): void {
    const { ports, evidence, restarts, recheck } = this.#parts;
    this.#stopRecheck?.();
    if (!reply.failed) return this.#passed();
    if (!this.#hasPassed) return;
    evidence.failed('checks', errorTextOf(reply));
    if (++this.#failures < MAX_FAILURES) {
      this.#stopRecheck = ports.clock.after(RECHECK_DELAY, recheck);
      return;
    }
    // The server may have been upgraded to a version without `ping`. It is restarted for that only once.
    this.#hasPassed = this.#currentProcessPassed;
    this.#planned ??= {
      reason: SESSION_FORGOTTEN.test(errorTextOf(reply)) ? 'session-expired' : 'protocol',
      description: `failed ${MAX_FAILURES} checks in a row: ${oneLine(ports.mask(errorTextOf(reply)), 300)}`,
      remedy: 'If it is a bridge to a remote server, look at that server.',
    };
    restarts.betweenCalls(this.#planned);
  }

  /** A dead bridge fails calls as it fails checks, so the next check is brought forward. */
  callFailed(): void {
    if (this.#hasPassed && this.#failures === 0) this.#parts.recheck();
  }

  interrupted(): void {
    this.#stopRecheck?.();
    this.#failures = 0;
    this.#planned = undefined;
    this.#currentProcessPassed = false;
  }

  #passed(): void {
    const planned = this.#planned;
    this.#hasPassed = true;
    this.#currentProcessPassed = true;
    this.#failures = 0;
    this.#planned = undefined;
    this.#parts.evidence.checkPassed();
    if (planned) this.#parts.restarts.cancel(planned);
  }
}
