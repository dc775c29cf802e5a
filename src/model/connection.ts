/** A connection that worked, until the client started another to the same server. */
export type PastConnection = { readonly dialledAt?: number; readonly connectedAt: number; readonly replacedAt: number };

/** Not masked. */
type LoggedText = { readonly at: number; readonly text: string };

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
  /** Why the last attempt to connect failed. It stays during the next attempt. Neither it nor `stderr` is masked. */
  readonly error?: string;
  /** How often the client has begun to connect since it last succeeded. */
  readonly dials?: number;
  /** The client has said that it will try again. */
  readonly retrying?: boolean;
  readonly stderr: string;
  /** The handshake declared no tools, so the client asked for none. `offersOther`: it declared prompts or resources. */
  readonly noTools?: { readonly offersOther: boolean };
  /** Why the client could not fetch the tools. */
  readonly listFailure?: LoggedText;
  /** The tools that the client keeps from its model, each with the reason. Not masked. */
  readonly skippedTools: readonly { readonly name: string; readonly reason: string }[];
  readonly callsInFlight: number;
  /** When the latest call began. */
  readonly calledAt?: number;
  /** When a call last got an answer from its tool. The tool's own error is an answer. */
  readonly workedAt?: number;
  /** The previous line may have been a tool's own error, which the line that ends the call then repeats. */
  readonly afterToolError?: boolean;
  /** Since the last answer: calls that timed out, and how often the client has said that one is still running. */
  readonly timeouts: number;
  readonly reminders: number;
  /** The latest log line about a call that hung or timed out. */
  readonly stall?: LoggedText;
  /** The calls that have failed in a row. `link` has the client's words if one of them never reached its tool. */
  readonly failures?: { readonly count: number; readonly at: number; readonly link?: string };
  /**
   * Calls in a row that timed out or found no session, with no sign of life between them. Calls that ran side by side
   * count as one try. `since` and `at` are when the first and the last try ended.
   */
  readonly stuck?: { readonly tries: number; readonly since: number; readonly at: number };
};
