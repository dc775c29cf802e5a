import type { LogRecord } from '../clients/adapter.js';

const STDERR_KEPT = 8192;

/** What a client's log says about its connection to one server. */
export type Connection = {
  /** `released`: the client ended it on purpose. `dropped`: it ended unasked. */
  readonly state: 'none' | 'connecting' | 'connected' | 'failed' | 'released' | 'dropped';
  /** When that state began, and when the log last showed the server alive. */
  readonly since: number;
  readonly heardAt: number;
  readonly dialledAt?: number;
  /** Both unmasked. */
  readonly error?: string;
  readonly stderr: string;
  /** Calls that timed out or hung since the last answer. */
  readonly stalls: number;
  /** How often the client has said that the present call is still running, and in which words. */
  readonly reminders: number;
  readonly stall?: { readonly at: number; readonly text: string };
};

export const NO_CONNECTION: Connection = { state: 'none', since: 0, heardAt: 0, stderr: '', stalls: 0, reminders: 0 };

function secondsIn(text: string | undefined): number {
  return Number(/\((\d+)s elapsed/.exec(text ?? '')?.[1] ?? Number.POSITIVE_INFINITY);
}

export function advance(before: Connection, { kind, at, text }: LogRecord): Connection {
  const enter = (state: Connection['state']): Connection => ({
    ...before,
    state,
    since: before.state === state ? before.since : at,
  });
  const calm = { stalls: 0, reminders: 0, stall: undefined };
  // A log that we joined part-way shows its connection only through its calls.
  const joined = before.state === 'none' ? enter('connected') : before;
  switch (kind) {
    case 'connecting':
      return { ...enter('connecting'), ...calm, dialledAt: at, stderr: '' };
    case 'connected':
      return { ...enter('connected'), ...calm, heardAt: at, error: undefined };
    case 'connect-failed':
      return { ...enter('failed'), error: text };
    case 'gave-up':
      return { ...enter('failed'), error: before.error ?? text };
    case 'closing':
      // The client also ends a server that never finished its handshake; that stays a failure.
      return before.state === 'failed' ? before : { ...enter('released'), ...calm };
    case 'closed':
      return joined.state === 'connected' ? enter('dropped') : before;
    case 'call-answered':
      return { ...joined, ...calm, heardAt: at };
    case 'call-hanging': {
      const sameCall = before.reminders > 0 && secondsIn(text) > secondsIn(before.stall?.text);
      return {
        ...joined,
        stalls: before.stalls + (sameCall ? 0 : 1),
        reminders: sameCall ? before.reminders + 1 : 1,
        stall: { at, text },
      };
    }
    case 'call-timed-out':
      return { ...joined, stalls: before.stalls + (before.reminders > 0 ? 0 : 1), reminders: 0, stall: { at, text } };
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
