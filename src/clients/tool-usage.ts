// The part of an adapter that says what its tools cost, and how they were used.
import type { ConfigEntry } from '../model/config-entry.js';
import type { Environment, Host } from '../model/host.js';
import type { DefinitionSummary } from '../model/tool-definition.js';

/**
 * When a client gives its model a tool's definition. `on-demand`: only the name, until the model asks for more.
 * `varies`: either, depending on the model or on how many tools there are.
 */
export type DefinitionLoading = 'always' | 'on-demand' | 'varies';

/** One tool call in a client's log or saved session. Its names are not masked, and may be in the client's spelling. */
export type LoggedCall = {
  /** Equal for copies of one call, as in a session that was forked. */
  readonly id: string;
  readonly server: string;
  readonly tool: string;
  readonly startedAt: number;
  /** Missing while the log shows no end. */
  readonly endedAt?: number;
  readonly failed: boolean;
  /** Missing where the client's times include the wait for a person's approval. */
  readonly ms?: number;
};

export type LoggedSession = {
  readonly startedAt: number;
  /** Set for a log that is about one server. Any other covers them all. */
  readonly server?: string;
  readonly calls: readonly LoggedCall[];
};

export type CallLogQuery = {
  readonly project: string;
  /** Sessions that were last written before this time are left out. */
  readonly since: number;
  /** The servers that are registered there. A log may name others too. */
  readonly servers: readonly string[];
};

/** Reads the sessions that a client has logged, live or ended. It remembers what it has read, and never rejects. */
export type CallLog = {
  readonly projects: (since: number) => Promise<readonly string[]>;
  readonly sessions: (query: CallLogQuery) => Promise<readonly LoggedSession[]>;
};

export type ClientUsage = {
  /** Without it, `always`. `env` is the client's own environment, as far as it is known. */
  readonly loading?: (entry: ConfigEntry, env: Environment, tool: DefinitionSummary | undefined) => DefinitionLoading;
  /** For a client whose logs name each call. It imports its reader, which `status` and `hook` never need. */
  readonly openCallLog?: (host: Host) => Promise<CallLog>;
};
