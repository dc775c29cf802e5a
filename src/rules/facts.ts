// What the rules judge. The monitor gathers it; no rule reads a file, a clock or a process.
import type { ConfigEntry, FileIssue, LiveAgent } from '../clients/adapter.js';
import type { RegisteredServer } from '../clients/discovery.js';
import type { LoggedConnection } from '../monitor/logged-connection.js';
import type { Cause } from '../model/cause.js';
import type { WrapperStatus } from '../model/journal.js';
import type { Rule, Severity } from '../model/rules.js';
import type { Event, Server, Snapshot, Supervisor } from '../model/snapshot.js';
import type { RuleSettings } from '../files/settings/schema.js';
import type { SourceIssue } from '../analysis/source/inspect.js';

/** A finding that an event raised clears after this long. */
export const QUIET_MS = 10 * 60_000;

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
  readonly twins?: readonly string[];
};

/** An agent's instance that ended while a second instance of ours ran. */
export type Harm = {
  readonly serverId: string;
  /** When ours started. */
  readonly at: number;
  readonly pid: number;
  readonly agentPid: number;
  /** Why later runs could not be told of it. */
  readonly unsaved?: string;
};

export type MissingCommand = {
  readonly word: string;
  /** It is our wrapper, and not the server, that has gone. */
  readonly wrapper: boolean;
  /** Where our own PATH has it, when the client's does not. */
  readonly inOurShell?: string;
};

/** A whitelist as it applies to one server. */
type WhitelistAudit = {
  readonly label: string;
  readonly file: string;
  /** One list for every server: an entry is stale only if it matches in none of them. */
  readonly shared: boolean;
  readonly unmatched: readonly string[];
};

export type Audit = {
  readonly whitelist?: WhitelistAudit;
  /** Why the tools cannot be held against the whitelist, as a phrase. */
  readonly blind?: string;
  /** Whitelisted, but left out by a server that applies the whitelist itself. */
  readonly withheld: readonly string[];
  readonly duplicates: readonly string[];
};

export type ServerObservations = {
  readonly registered: RegisteredServer;
  readonly server: Server;
  readonly rules: RuleSettings;
  readonly supervisors: ReadonlyMap<ConfigEntry, Supervisor>;
  readonly missing?: MissingCommand;
  readonly vanished?: { readonly at: number; readonly file: string };
  readonly missingInstances: readonly MissingInstance[];
  readonly harms: readonly Harm[];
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
  readonly audit: Audit;
  /** From the latest probe; masked. */
  readonly probed: { readonly remedy?: string; readonly noise: readonly string[]; readonly incomplete?: string };
  readonly sourceIssues: readonly SourceIssue[];
};

export type Observations = {
  readonly now: number;
  readonly home: string;
  readonly project: string;
  readonly production: boolean;
  readonly gate: boolean;
  /** The names given with `--server`. */
  readonly named: readonly string[];
  /** Names that must be registered, each with who asks for it. */
  readonly required: readonly { readonly name: string; readonly by: string }[];
  /** The file of a whitelist for every server: `--whitelist`, or a project's settings. */
  readonly whitelist?: string;
  readonly baseline?: Snapshot;
  readonly rules: RuleSettings;
  readonly issues: readonly FileIssue[];
  readonly servers: readonly ServerObservations[];
};

/** A finding before it has its server and its final severity. Outside text in it must be masked already. */
export type DraftFinding = {
  readonly rule: Rule;
  readonly severity?: Severity;
  readonly message: string;
  readonly fix: string;
  readonly file?: string;
  readonly line?: number;
  readonly tools?: readonly string[];
  readonly cause?: Cause;
};

export type ServerRule = (subject: ServerObservations, observations: Observations) => DraftFinding[];

/** A rule about files, or about several servers at once. */
export type SetupRule = (
  observations: Observations,
) => (DraftFinding & { readonly name?: string; readonly subject?: ServerObservations })[];
