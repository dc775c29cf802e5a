/** A connection that worked, until the client started another to the same server. */
export type PastConnection = { readonly dialledAt?: number; readonly connectedAt: number; readonly replacedAt: number };

/** What a client's log says about its connection to one server. */
export type LoggedConnection = {
  /** `released`: the client ended it on purpose. `dropped`: it ended although the client did not ask. */
  readonly state: 'none' | 'connecting' | 'connected' | 'failed' | 'released' | 'dropped';
  /** When that state began, and when the log last showed the server alive. */
  readonly since: number;
  readonly heardAt: number;
  /** When the client began to connect, and when it succeeded. */
  readonly dialledAt?: number;
  readonly connectedAt?: number;
  /** When the client last ended the server on purpose. A reconnect does not clear it. */
  readonly releasedAt?: number;
  /** Oldest first. */
  readonly past: readonly PastConnection[];
  /** `error` and `stderr` are not masked. */
  readonly error?: string;
  readonly stderr: string;
  readonly callsInFlight: number;
  /** Since the last answer: calls that timed out, and how often the client has said that one is still running. */
  readonly timeouts: number;
  readonly reminders: number;
  /** The latest log line about a call that hung or timed out. Not masked. */
  readonly stall?: { readonly at: number; readonly text: string };
};
