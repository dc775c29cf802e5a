import type { LogRecord } from '../clients/adapter.js';
import type { LoggedConnection } from '../model/connection.js';

const STDERR_KEPT = 8192;
const PAST_KEPT = 20;

const CALM = { timeouts: 0, reminders: 0, stall: undefined };

export const NO_CONNECTION: LoggedConnection = {
  state: 'none',
  since: 0,
  heardAt: 0,
  past: [],
  stderr: '',
  callsInFlight: 0,
  ...CALM,
};

/** False for what may be a tool's own words: those must neither be believed nor kept. */
export function isClients({ callsInFlight, state }: LoggedConnection, { quoted, kind }: LogRecord): boolean {
  return !quoted || (callsInFlight === 0 && !(kind === 'connect-failed' && state === 'connected'));
}

export function advance(before: LoggedConnection, { kind, at, text }: LogRecord): LoggedConnection {
  const enter = (state: LoggedConnection['state']): LoggedConnection => ({
    ...before,
    state,
    since: before.state === state ? before.since : at,
    connectedAt: before.connectedAt ?? (state === 'connected' ? at : undefined),
  });
  // A log that we joined part-way shows its connection only through its calls.
  const joined = before.state === 'none' ? enter('connected') : before;
  const callsInFlight = Math.max(0, before.callsInFlight - 1);
  switch (kind) {
    case 'connecting': {
      const { dialledAt, connectedAt } = before;
      const replaced = connectedAt === undefined ? [] : [{ dialledAt, connectedAt, replacedAt: at }];
      const past = [...before.past, ...replaced].slice(-PAST_KEPT);
      return {
        ...enter('connecting'),
        ...CALM,
        callsInFlight: 0,
        dialledAt: at,
        connectedAt: undefined,
        past,
        stderr: '',
      };
    }
    case 'connected':
      return { ...enter('connected'), ...CALM, heardAt: at, error: undefined };
    case 'connect-failed':
      return { ...enter('failed'), error: text };
    case 'gave-up':
      return { ...enter('failed'), error: before.error ?? text };
    case 'closing':
      // The client also ends a server that never finished its handshake; that stays a failure.
      return before.state === 'failed' ? before : { ...enter('released'), ...CALM, releasedAt: at };
    case 'closed':
      return joined.state === 'connected' ? enter('dropped') : before;
    case 'call-started':
      return { ...before, callsInFlight: before.callsInFlight + 1 };
    case 'call-answered':
      return { ...(before.state === 'failed' ? enter('connected') : joined), ...CALM, callsInFlight, heardAt: at };
    case 'call-failed':
      return { ...joined, ...CALM, callsInFlight };
    case 'call-hanging':
      return { ...joined, reminders: before.reminders + 1, stall: { at, text } };
    case 'call-timed-out':
      return { ...joined, timeouts: before.timeouts + 1, reminders: 0, callsInFlight, stall: { at, text } };
    case 'stderr': {
      const all = `${before.stderr}${text}\n`;
      return {
        ...before,
        stderr: all.length > STDERR_KEPT ? all.slice(all.indexOf('\n', all.length - STDERR_KEPT) + 1) : all,
      };
    }
    case 'transport-error':
    case 'stdout-noise':
      return before;
  }
}
