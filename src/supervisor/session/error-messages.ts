// What the agent and the log are told. An agent acts on these sentences, so each says what is known and what to do.
import { formatDuration, formatSize } from '../../model/amounts.js';
import type { Cause, Diagnosis } from '../../model/cause.js';
import { abridged, oneLine } from '../../model/text.js';
import type { Upstream, UpstreamExit } from '../upstream.js';

const UNKNOWN_OUTCOME =
  'The outcome is unknown: the call may or may not have taken effect, and it was not repeated. Check before calling again.';

const PLANNED_REASONS = ['requested', 'max-rss', 'reload', 'idle'] as const;

/** Why we stop a server that has not failed. */
type PlannedReason = (typeof PLANNED_REASONS)[number];

export function isPlanned(reason: Death['reason']): reason is PlannedReason {
  return PLANNED_REASONS.some((planned) => planned === reason);
}

/** Why a server process ended, or is being stopped. */
export type Death = {
  /** Restarts are counted by this. */
  readonly reason: Cause | PlannedReason;
  /** Lower case, masked, and fit to stand inside a sentence. */
  readonly description: string;
  readonly remedy?: string;
};

export function tooSlowToStart(timeout: number): Death {
  return {
    reason: 'startup-timeout',
    description: `no handshake within ${formatDuration(timeout)}`,
    remedy: 'Find what it waits for at start, or raise --start-timeout.',
  };
}

export function deathOfExit(exit: UpstreamExit, diagnosis: Diagnosis, mask: (text: string) => string): Death {
  if (exit.closed) {
    const remedy = `Its ${exit.closed} carries the protocol, and must stay open for as long as it runs.`;
    return { reason: 'broken-pipe', description: `closed its ${exit.closed}`, remedy };
  }
  const { cause, summary, evidence, remedy } = diagnosis;
  const status = exit.signal ?? (typeof exit.code === 'number' ? `code ${exit.code}` : '');
  const detail = summary.includes(status) ? '' : ` (${exit.signal ?? `exit ${status}`})`;
  const shown = evidence ? `: ${abridged(mask(evidence))}` : '';
  return { reason: cause, description: summary + detail + shown, remedy: oneLine(mask(remedy)) };
}

export function startFailure({ isRemote }: Upstream): string {
  return isRemote ? 'could not connect' : 'could not start';
}

/** What to add to the report of a silence when a child of the server, such as "cat (process 412)", holds its stdin. */
export function describeStdinSharer(upstream: Upstream & { findStdinSharer?(): string | undefined }): {
  readonly detail: string;
  readonly remedy: string;
} {
  const child = upstream.findStdinSharer?.();
  if (child === undefined) return { detail: '', remedy: '' };
  return {
    detail: `; its child ${oneLine(child, 60)} inherited its stdin and can take its requests`,
    remedy: "Start the server's children without its stdin (stdin=subprocess.DEVNULL, or stdio 'ignore' in Node). ",
  };
}

/** The errors with which the wrapper answers a request in the server's place. */
export class ErrorMessages {
  readonly #server: string;
  readonly #upstream: Upstream;

  constructor(name: string, upstream: Upstream) {
    this.#upstream = upstream;
    this.#server = `MCP server "${name}"`;
  }

  /** For a call that was running when the server died. `outlook` is a sentence on where the server stands now. */
  lost(death: Death, outlook: string): string {
    const what = this.#upstream.isRemote ? 'was cut off' : 'ended';
    return `${this.#server} ${what} during this call (${death.description}). ${UNKNOWN_OUTCOME} ${outlook}`;
  }

  /** For a request that failed by itself, on a connection that goes on. */
  failed(death: Death, mayHaveRun: boolean): string {
    const outcome = mayHaveRun ? UNKNOWN_OUTCOME : `The request was not run. ${death.remedy}`;
    return `The request to ${this.#server} failed (${death.description}). ${outcome}`;
  }

  back(hasServed: boolean): string {
    if (this.#upstream.isRemote) return hasServed ? 'The server is back.' : 'mcptether is connecting again.';
    return `The server ${hasServed ? 'is back' : 'has been restarted'}, without what it held in memory.`;
  }

  retrying(delay: number, hasFailed: boolean): string {
    const [later, now] = this.#upstream.isRemote
      ? ['will connect again', 'is connecting again']
      : ['will restart it', 'is restarting it'];
    return `mcptether ${delay > 0 ? `${later} in ${formatDuration(delay)}` : now}${hasFailed ? ', and keeps trying' : ''}.`;
  }

  unavailable(death: Death, neverStarted: boolean, outlook: string): string {
    const state = neverStarted && !this.#upstream.isRemote ? 'could not start' : 'is down';
    return [`${this.#server} ${state} (${death.description}).`, 'The request was not run.', death.remedy, outlook]
      .filter(Boolean)
      .join(' ');
  }

  keepsDying(death: Death, attempts: number): string {
    return `${this.#server} ended ${attempts} times while it had this request (${death.description}), so the request is not tried again.`;
  }

  exitedOnDiscover(death: Death): string {
    return `Method not found: ${this.#server} ended on server/discover (${death.description}). Use initialize.`;
  }

  timedOut(ms: number, detail = ''): string {
    return `${this.#server} did not answer within ${formatDuration(ms)} (mcptether wrap --call-timeout), so the call was cancelled${detail}. The outcome is unknown: it may or may not have taken effect.`;
  }

  replyTooLarge(bytes: number, limit: number): string {
    return `${this.#server} ran the request, but its reply of ${formatSize(bytes)} is over the limit of ${formatSize(limit)} and was dropped. Ask for less at a time. The server is still running.`;
  }

  tooLarge(bytes: number, limit: number): string {
    return `This message of ${formatSize(bytes)} is over the limit of ${formatSize(limit)} for ${this.#server} (mcptether wrap --max-message), and was not delivered.`;
  }

  malformed(): string {
    return `${this.#server} ran the request, but its reply was cut short or is not valid JSON, and was dropped. The outcome is unknown: check before calling again.`;
  }
}
