import type { LogRecord } from '../../clients/adapter.js';
import { isLateMessage, showsNoSession } from '../../model/call-error.js';
import type { LoggedConnection } from '../../model/connection.js';

const MAX_STDERR_LENGTH = 8192;
const MAX_PAST_CONNECTIONS = 20;
const MAX_SKIPPED_TOOLS = 200;

const NO_FAILED_CALLS = { timeouts: 0, reminders: 0, stall: undefined, failures: undefined, stuck: undefined };
const NOT_LISTED = { listFailure: undefined, skippedTools: [] };

export const NO_CONNECTION: LoggedConnection = {
  state: 'none',
  since: 0,
  heardAt: 0,
  past: [],
  stderr: '',
  callsInFlight: 0,
  ...NOT_LISTED,
  ...NO_FAILED_CALLS,
};

/** What a record means where it stands. A line that may quote a tool's result must be neither believed nor stored. */
export function inContext({ callsInFlight, state, afterToolError }: LoggedConnection, record: LogRecord): LogRecord {
  const { at, kind, quoted, endsCall } = record;
  if (endsCall && afterToolError) return { at, kind: 'call-answered', text: '' };
  const isSuspect = quoted && (callsInFlight > 0 || (kind === 'connect-failed' && state === 'connected'));
  return isSuspect ? { at, kind: 'tool-error', text: '' } : record;
}

/** The state of a connection after one more record of its client's log. */
export function advance(before: LoggedConnection, record: LogRecord): LoggedConnection {
  return { ...apply(before, record), afterToolError: record.kind === 'tool-error' };
}

function stuckAgain({ stuck, calledAt = 0 }: LoggedConnection, at: number): LoggedConnection['stuck'] {
  if (!stuck) return { tries: 1, since: at, at };
  return calledAt >= stuck.at ? { ...stuck, tries: stuck.tries + 1, at } : stuck;
}

function apply(before: LoggedConnection, { kind, at, text, tool, endsCall }: LogRecord): LoggedConnection {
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
        ...NO_FAILED_CALLS,
        ...NOT_LISTED,
        noTools: undefined,
        callsInFlight: 0,
        dialledAt: at,
        dials: (before.dials ?? 0) + 1,
        connectedAt: undefined,
        past,
        stderr: '',
      };
    }
    case 'connected':
      return { ...enter('connected'), ...NO_FAILED_CALLS, heardAt: at, error: undefined, retrying: false, dials: 0 };
    case 'connect-failed':
      return { ...enter('failed'), error: text, retrying: false };
    case 'gave-up':
      return { ...enter('failed'), error: before.error ?? text, retrying: false };
    case 'retrying':
      return { ...before, retrying: true };
    case 'no-tools':
    case 'offers-nothing':
      return { ...before, noTools: { offersOther: kind === 'no-tools' } };
    case 'listing':
      return { ...before, ...NOT_LISTED };
    case 'list-failed':
      return { ...joined, listFailure: { at, text } };
    case 'tool-skipped': {
      const others = before.skippedTools.filter(({ name }) => name !== tool).slice(-MAX_SKIPPED_TOOLS);
      return { ...before, skippedTools: [...others, { name: tool ?? '', reason: text }] };
    }
    case 'closing':
      // The client also ends a server that never finished its handshake; that stays a failure.
      return before.state === 'failed' ? before : { ...enter('released'), ...NO_FAILED_CALLS, releasedAt: at };
    case 'closed':
      return joined.state === 'connected' ? enter('dropped') : before;
    case 'call-started':
      return { ...before, callsInFlight: before.callsInFlight + 1, calledAt: at };
    case 'call-answered':
      return {
        ...(before.state === 'failed' ? enter('connected') : joined),
        ...NO_FAILED_CALLS,
        callsInFlight,
        heardAt: at,
        workedAt: at,
        error: undefined,
      };
    case 'call-failed':
    case 'call-broke': {
      const link = kind === 'call-broke' ? text : before.failures?.link;
      const failures = { count: (before.failures?.count ?? 0) + 1, at, link };
      const stuck = kind === 'call-broke' && showsNoSession(text) ? stuckAgain(before, at) : undefined;
      return { ...joined, ...NO_FAILED_CALLS, callsInFlight, failures, stuck };
    }
    case 'call-cancelled':
      return { ...joined, reminders: 0, callsInFlight };
    case 'call-hanging':
      return { ...joined, reminders: before.reminders + 1, stall: { at, text } };
    case 'call-timed-out':
      return {
        ...joined,
        timeouts: before.timeouts + 1,
        reminders: 0,
        callsInFlight,
        stall: { at, text },
        stuck: stuckAgain(before, at),
      };
    case 'stderr': {
      const all = `${before.stderr}${text}\n`;
      return {
        ...before,
        stderr: all.length > MAX_STDERR_LENGTH ? all.slice(all.indexOf('\n', all.length - MAX_STDERR_LENGTH) + 1) : all,
      };
    }
    case 'transport-error':
      if (isLateMessage(text)) return { ...before, stuck: undefined };
      return endsCall ? { ...before, reminders: 0, callsInFlight } : before;
    case 'tool-error':
    case 'stdout-noise':
      return before;
  }
}
