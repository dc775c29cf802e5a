import type { LogRecord } from '../../clients/adapter.js';
import type { LoggedConnection } from '../../model/connection.js';

const MAX_STDERR_LENGTH = 8192;
const MAX_PAST_CONNECTIONS = 20;

const NO_STALL = { timeouts: 0, reminders: 0, stall: undefined };

export const NO_CONNECTION: LoggedConnection = {
  state: 'none',
  since: 0,
  heardAt: 0,
  past: [],
  stderr: '',
  callsInFlight: 0,
  ...NO_STALL,
};

/** False for a log line that may quote a tool's result, which must be neither believed nor stored. */
export function isTrustworthy({ callsInFlight, state }: LoggedConnection, { quoted, kind }: LogRecord): boolean {
  return !quoted || (callsInFlight === 0 && !(kind === 'connect-failed' && state === 'connected'));
}

/** The state of a connection after one more record of its client's log. */
export function advance(before: LoggedConnection, { kind, at, text }: LogRecord): LoggedConnection {
  const enter = (state: LoggedConnection['state']): LoggedConnection => ({
    ...before,
    state,
    since: before.state === state ? before.since : at,
    connectedAt: before.connectedAt ?? (state === 'connected' ? at : undefined),
  });
  // A log that is read from part-way has no "connected" line, so a call counts as proof of a connection.
  const joined = before.state === 'none' ? enter('connected') : before;
  const callsInFlight = Math.max(0, before.callsInFlight - 1);
  switch (kind) {
    case 'connecting': {
      const { dialledAt, connectedAt } = before;
      const replaced = connectedAt === undefined ? [] : [{ dialledAt, connectedAt, replacedAt: at }];
      const past = [...before.past, ...replaced].slice(-MAX_PAST_CONNECTIONS);
      return {
        ...enter('connecting'),
        ...NO_STALL,
        callsInFlight: 0,
        dialledAt: at,
        connectedAt: undefined,
        past,
        stderr: '',
      };
    }
    case 'connected':
      return { ...enter('connected'), ...NO_STALL, heardAt: at, error: undefined };
    case 'connect-failed':
      return { ...enter('failed'), error: text };
    case 'gave-up':
      return { ...enter('failed'), error: before.error ?? text };
    case 'closing':
      // The client also ends a server that never finished its handshake; that stays a failure.
      return before.state === 'failed' ? before : { ...enter('released'), ...NO_STALL, releasedAt: at };
    case 'closed':
      return joined.state === 'connected' ? enter('dropped') : before;
    case 'call-started':
      return { ...before, callsInFlight: before.callsInFlight + 1 };
    case 'call-answered':
      return { ...(before.state === 'failed' ? enter('connected') : joined), ...NO_STALL, callsInFlight, heardAt: at };
    case 'call-failed':
      return { ...joined, ...NO_STALL, callsInFlight };
    case 'call-hanging':
      return { ...joined, reminders: before.reminders + 1, stall: { at, text } };
    case 'call-timed-out':
      return { ...joined, timeouts: before.timeouts + 1, reminders: 0, callsInFlight, stall: { at, text } };
    case 'stderr': {
      const all = `${before.stderr}${text}\n`;
      return {
        ...before,
        stderr: all.length > MAX_STDERR_LENGTH ? all.slice(all.indexOf('\n', all.length - MAX_STDERR_LENGTH) + 1) : all,
      };
    }
    case 'transport-error':
    case 'stdout-noise':
      return before;
  }
}
