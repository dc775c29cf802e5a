// The input of the rules: all that the monitor's collectors saw in one poll. No rule reads a file, a clock or a process.
import type { DroppedTool, Refusal } from './acceptance.js';
import type { LiveAgent } from './agent.js';
import type { Baseline } from './baseline.js';
import type { ClientBehaviour } from './client-behaviour.js';
import type { ClientId } from './client.js';
import type { ConfigEntry, FileIssue } from './config-entry.js';
import type { LoggedConnection } from './connection.js';
import type { ServiceManager } from './host.js';
import type { HistoryRecord } from './history.js';
import type { ReportedStatus } from './journal.js';
import type { Masker } from './mask.js';
import type { RuleSettings } from './rules.js';
import type { Agent, Event, Server, Supervisor } from './snapshot.js';

/** How long an event counts as recent. A finding that it raised clears after this time. */
export const RECENT_MS = 10 * 60_000;

/** An event as a collector reports it, before repeats are counted. Its text is already masked. */
export type RawEvent = Omit<Event, 'at' | 'count'> &
  Pick<HistoryRecord, 'agentKey' | 'client' | 'stderr' | 'isFoundLate'> & {
    readonly at: number;
    /** The agent or wrapper that it happened to. The event raises a finding only while that process runs. */
    readonly owner?: string;
    readonly remedy?: string;
    /** A server process ended although nobody asked it to, and `at` is the time of that. */
    readonly death?: boolean;
    /** What it is about, in words that every monitor would use: a process's key, or a log line. It is only ever hashed. */
    readonly identity?: string;
  };

/** The latest of several equal events, and how many there were. */
export type RepeatedEvent = RawEvent & { readonly count: number };

/** A live agent that has no process for one of its servers, although it had or wanted one. */
export type MissingInstance = {
  /**
   * `lost`: the process ran and ended. `failed`: it never started. `starting`: the agent is still starting it.
   * `unclear`: the agent's processes cannot be matched to its servers.
   */
  readonly kind: 'lost' | 'failed' | 'starting' | 'unclear';
  readonly agentPid: number;
  /** Undefined when only our wrapper's journal knows of the agent. */
  readonly agent?: LiveAgent;
  /** Undefined when it happened before mcptether started. */
  readonly at?: number;
  /** Servers with the very same command, any one of which may be the missing one. */
  readonly sameCommandServers?: readonly string[];
};

/** An unwrapped instance whose first process runs, although the agent's server does not, or cannot answer. */
export type InstanceFault = {
  /** `replaced`: its shell loop has started another server. `server-ended`: only its launch script is left. */
  readonly kind: 'replaced' | 'server-ended' | 'stdout-closed';
  readonly pid: number;
  readonly at?: number;
};

/** An agent's instance that ended while our probe or drill of the same server ran. */
export type EndedByProbe = {
  readonly serverId: string;
  /** When the probe started. */
  readonly at: number;
  readonly pid: number;
  readonly agentPid: number;
  /** Why this could not be stored. Later runs then do not know to avoid the probe. */
  readonly saveError?: string;
};

/** The program that an entry starts cannot be found. */
export type MissingCommand = {
  /** The program as the entry names it. Not masked. */
  readonly word: string;
  /** The missing program is mcptether itself, in a `wrap` line, and not the server. */
  readonly wrapper: boolean;
  /** Where our own PATH has it, when the client's does not. */
  readonly pathInOurShell?: string;
};

/** A whitelist as it applies to one server. */
type WhitelistAudit = {
  /** What messages call the list. */
  readonly label: string;
  readonly file: string;
  /** One list for every server: an entry is stale only if it matches in none of them. */
  readonly shared: boolean;
  /** What `fix --whitelist-add` needs in order to find the list. Undefined if it cannot add to it. */
  readonly fixArguments?: readonly string[];
  /** The other files that the list takes names from. */
  readonly writtenIn?: readonly string[];
  /** The entries that match none of this server's tools. */
  readonly unmatched: readonly string[];
};

/** Why one client takes none of a server's tools. Masked. */
export type ClientRefusal = Refusal & { readonly client: ClientId };

/** The result of comparing a server's tools with its whitelist, and with what its clients accept. */
export type ToolAudit = {
  readonly whitelist?: WhitelistAudit;
  /** Why the tools cannot be compared with the whitelist, as a phrase. */
  readonly skipReason?: string;
  /** The reason is that the server may strip tools itself, and which it registers is not known. */
  readonly mayFilter?: boolean;
  /** Whitelisted, but left out by a server that applies the whitelist itself. */
  readonly withheld: readonly string[];
  /** Names that the server gives to more than one tool. */
  readonly duplicates: readonly string[];
  readonly refusals?: readonly ClientRefusal[];
  /** Tools on a page of the list that the client does not read. */
  readonly unreadPages?: readonly string[];
  /** How long a client waits for the server to start. */
  readonly startMs?: number;
};

/** A place in a server's own Python source that breaks a rule. */
export type SourceIssue = {
  readonly rule: 'hard-exit' | 'unhandled-disconnect';
  readonly file: string;
  readonly line: number;
  readonly detail: string;
  /** Advice for this place, where the rule's own would not work. */
  readonly fix?: string;
};

/** What `check --drill` found. Masked. */
export type DrillObservation =
  | {
      readonly kind: 'drilled';
      readonly trials: readonly { readonly trial: string; readonly outcome: string; readonly detail: string }[];
    }
  | { readonly kind: 'refused'; readonly reason: string };

/** A server's entries as one client reads them in one project. `winner` is the entry that it runs. */
export type ClientEntries = {
  readonly adapter: ClientBehaviour;
  readonly project: string;
  readonly agent?: LiveAgent;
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

/** All that is known about one server. */
export type ServerObservations = {
  readonly registered: ServerEntries;
  /** The server as the snapshot will show it. */
  readonly server: Server;
  /** The severities that the settings choose for this server. */
  readonly rules: RuleSettings;
  /** What would restart the server if that entry were the one to run. */
  readonly supervisors: ReadonlyMap<ConfigEntry, Supervisor>;
  /** The winning entry reaches it over HTTP, directly or through `wrap --url`. */
  readonly isRemote?: boolean;
  readonly missingCommand?: MissingCommand;
  /** The Node or mcptether that a wrapped entry names and that is not there, where the entry starts without it. */
  readonly missingWrapper?: string;
  /** Its last entry disappeared from a file while the monitor was running. */
  readonly removedEntry?: { readonly at: number; readonly file: string };
  readonly missingInstances: readonly MissingInstance[];
  readonly instanceFaults: readonly InstanceFault[];
  readonly endedByProbe: readonly EndedByProbe[];
  /** What each agent's log says about its connection to the server. */
  readonly connections: readonly { readonly agent: LiveAgent; readonly connection: LoggedConnection }[];
  /** The running `mcptether wrap` processes. `answering`: it replies on its control socket. */
  readonly wrappers: readonly {
    readonly id: string;
    readonly pid: number;
    readonly status: ReportedStatus | null;
    readonly answering: boolean;
  }[];
  /** The pids of agents' `mcptether wrap` processes that have neither a journal nor a socket where we look. */
  readonly unseenWrappers?: readonly number[];
  /** Oldest first. Only those within `RECENT_MS` whose owner is still running. */
  readonly recentEvents: readonly RepeatedEvent[];
  /** The recent events that are deaths, with every repeat listed. */
  readonly deaths: readonly RawEvent[];
  /** The names of other servers that died at about the same time. */
  readonly diedWith: (at: number) => readonly string[];
  readonly audit: ToolAudit;
  /** Masked. `noise`: lines on stdout that were not JSON-RPC. `incomplete`: why the tool list was cut short. */
  readonly lastProbe: {
    readonly remedy?: string;
    readonly noise: readonly string[];
    readonly incomplete?: string;
    /** The wrapper through which the agent's own instance failed to list its tools. */
    readonly wrapperPid?: number;
    /** For a server given in code, which has no list: the malformed tools that its bare command offered. Not masked. */
    readonly dropped?: readonly DroppedTool[];
  };
  readonly sourceIssues: readonly SourceIssue[];
  readonly drill?: DrillObservation;
  /** The flags with which `fix` finds its entries as this run did, and may edit them. */
  readonly fixFlags?: readonly string[];
};

export type Observations = {
  readonly now: number;
  readonly home: string;
  readonly project: string;
  readonly serviceManager?: ServiceManager;
  /** `--production`. */
  readonly production: boolean;
  /** This run is a pass-or-fail check, so tools that were asked about but could not be listed are an error. */
  readonly gate: boolean;
  /** The names given with `--server`. */
  readonly selectedServers: readonly string[];
  /** Names that must be registered, each with who asks for it. */
  readonly required: readonly { readonly name: string; readonly by: string }[];
  /** The file of a whitelist for every server: `--whitelist`, or a project's settings. */
  readonly whitelist?: string;
  readonly baseline?: Baseline;
  /** The severities that the settings choose for findings that belong to no one server. */
  readonly rules: RuleSettings;
  readonly issues: readonly FileIssue[];
  readonly agents: readonly Agent[];
  readonly servers: readonly ServerObservations[];
};
