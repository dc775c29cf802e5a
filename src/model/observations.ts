// What the rules judge. The monitor gathers it; no rule reads a file, a clock or a process.
import type { LiveAgent } from './agent.js';
import type { ClientBehaviour } from './client-behaviour.js';
import type { ConfigEntry, FileIssue } from './config-entry.js';
import type { LoggedConnection } from './connection.js';
import type { WrapperStatus } from './journal.js';
import type { Masker } from './mask.js';
import type { RuleSettings } from './rules.js';
import type { Agent, Event, Server, Snapshot, Supervisor } from './snapshot.js';

/** A finding that an event raised clears after this long. */
export const RECENT_MS = 10 * 60_000;

/** Its text is masked already. */
export type RawEvent = Omit<Event, 'at' | 'count'> & {
  readonly at: number;
  /** The agent or wrapper that it befell. It raises a finding only while that one lives. */
  readonly owner?: string;
  readonly remedy?: string;
  /** A server process ended unasked, and we know when. */
  readonly death?: boolean;
};

export type RepeatedEvent = RawEvent & { readonly count: number };

/** A live agent that has no process for one of its servers, although it had or wanted one. */
export type MissingInstance = {
  /** `unclear`: we cannot yet, or cannot ever, tell which process is whose. */
  readonly kind: 'lost' | 'failed' | 'starting' | 'unclear';
  readonly agentPid: number;
  /** Undefined when only our wrapper's journal knows of the agent. */
  readonly agent?: LiveAgent;
  /** Undefined when it happened before we were looking. */
  readonly at?: number;
  /** Servers with the very same command, any one of which may be the missing one. */
  readonly sameCommandServers?: readonly string[];
};

/** An agent's instance that ended while a second instance of ours ran. */
export type EndedByProbe = {
  readonly serverId: string;
  /** When ours started. */
  readonly at: number;
  readonly pid: number;
  readonly agentPid: number;
  /** Why later runs could not be told of it. */
  readonly saveError?: string;
};

export type MissingCommand = {
  readonly word: string;
  /** It is our wrapper, and not the server, that has gone. */
  readonly wrapper: boolean;
  /** Where our own PATH has it, when the client's does not. */
  readonly pathInOurShell?: string;
};

/** A whitelist as it applies to one server. */
type WhitelistAudit = {
  readonly label: string;
  readonly file: string;
  /** One list for every server: an entry is stale only if it matches in none of them. */
  readonly shared: boolean;
  readonly unmatched: readonly string[];
};

export type ToolAudit = {
  readonly whitelist?: WhitelistAudit;
  /** Why the tools cannot be held against the whitelist, as a phrase. */
  readonly skipReason?: string;
  /** Whitelisted, but left out by a server that applies the whitelist itself. */
  readonly withheld: readonly string[];
  readonly duplicates: readonly string[];
};

/** A place in a server's own Python source that breaks a rule. */
export type SourceIssue = {
  readonly rule: 'hard-exit' | 'unhandled-disconnect';
  readonly file: string;
  readonly line: number;
  readonly detail: string;
};

/** A server's entries as one client reads them in one project. `winner` is the entry that it runs. */
export type ClientEntries = {
  readonly adapter: ClientBehaviour;
  readonly project: string;
  readonly entries: readonly ConfigEntry[];
  readonly winner?: ConfigEntry;
};

/** What the config files say about one server. */
export type ServerEntries = {
  readonly name: string;
  readonly adapter: ClientBehaviour;
  /** One for each client, project and running agent that sees the server. */
  readonly configs: readonly ClientEntries[];
  /** The one of `configs` that is probed. */
  readonly main: ClientEntries;
  /** The entries of all `configs`, each once. */
  readonly entries: readonly ConfigEntry[];
  readonly masker: Masker;
};

export type ServerObservations = {
  readonly registered: ServerEntries;
  readonly server: Server;
  readonly rules: RuleSettings;
  readonly supervisors: ReadonlyMap<ConfigEntry, Supervisor>;
  readonly missingCommand?: MissingCommand;
  readonly removedEntry?: { readonly at: number; readonly file: string };
  readonly missingInstances: readonly MissingInstance[];
  readonly endedByProbe: readonly EndedByProbe[];
  readonly connections: readonly { readonly agent: LiveAgent; readonly connection: LoggedConnection }[];
  readonly wrappers: readonly {
    readonly pid: number;
    readonly status: WrapperStatus | null;
    readonly answering: boolean;
  }[];
  /** Of the last ten minutes, and only of agents and wrappers that still live. */
  readonly recentEvents: readonly RepeatedEvent[];
  readonly deaths: readonly RawEvent[];
  readonly diedWith: (at: number) => readonly string[];
  readonly audit: ToolAudit;
  /** From the latest probe; masked. */
  readonly lastProbe: { readonly remedy?: string; readonly noise: readonly string[]; readonly incomplete?: string };
  readonly sourceIssues: readonly SourceIssue[];
};

export type Observations = {
  readonly now: number;
  readonly home: string;
  readonly project: string;
  readonly production: boolean;
  readonly gate: boolean;
  /** The names given with `--server`. */
  readonly selectedServers: readonly string[];
  /** Names that must be registered, each with who asks for it. */
  readonly required: readonly { readonly name: string; readonly by: string }[];
  /** The file of a whitelist for every server: `--whitelist`, or a project's settings. */
  readonly whitelist?: string;
  readonly baseline?: Snapshot;
  readonly rules: RuleSettings;
  readonly issues: readonly FileIssue[];
  readonly agents: readonly Agent[];
  readonly servers: readonly ServerObservations[];
  /** Equal for the same entry of the same file, even when links give that file several paths. */
  readonly entryKey: (entry: ConfigEntry) => string;
};
