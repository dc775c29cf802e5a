import type { LogRecord } from '../../clients/adapter.js';

const MAX_CALLS = 20;
/** A log that has only the ends of calls shows that one was in flight by its breaking as the death was noticed. */
const BROKE_WITHIN_MS = { before: 2000, after: 500 };
const CALL_ENDS: ReadonlySet<LogRecord['kind']> = new Set([
  'call-answered',
  'call-failed',
  'call-cancelled',
  'call-timed-out',
]);

/** The tool calls on one connection that its client's log shows to have had no answer. */
export class CallsInFlight {
  #running: string[] = [];
  /** Calls that ended with their connection. A client logs that before or after the death itself. */
  #lost: { readonly tool: string; readonly brokeAt?: number }[] = [];

  /** `tool` is the record's own, masked. */
  take({ kind, at, endsCall }: LogRecord, tool: string | undefined): void {
    if (kind === 'connecting') this.#running = [];
    if (kind === 'connecting' || kind === 'call-answered') this.#lost = [];
    if (kind === 'call-started' && tool) this.#running = [...this.#running, tool].slice(-MAX_CALLS);
    const isLost = kind === 'call-broke' || (kind === 'transport-error' && endsCall);
    if (tool === undefined || !(isLost || CALL_ENDS.has(kind))) return;
    const index = this.#running.indexOf(tool);
    if (index >= 0) this.#running.splice(index, 1);
    if (isLost && this.#lost.length < MAX_CALLS)
      this.#lost.push({ tool, brokeAt: kind === 'call-broke' ? at : undefined });
  }

  /** The tools that were being called when the server died at this time. */
  at(deathAt: number): string[] {
    const lost = this.#lost.filter(
      ({ brokeAt = deathAt }) =>
        brokeAt >= deathAt - BROKE_WITHIN_MS.before && brokeAt <= deathAt + BROKE_WITHIN_MS.after,
    );
    return [...lost.map(({ tool }) => tool), ...this.#running];
  }
}
