// What each client's adapter provides. Adding a client is one adapter and one line in `adapters.ts`.
import type { Files } from '../files/files.js';
import type { AgentTraits, LiveAgent } from '../model/agent.js';
import type { ClientBehaviour } from '../model/client-behaviour.js';
import type { ConfigEntry, EntryLocation, FileIssue } from '../model/config-entry.js';
import type { Environment, Host } from '../model/host.js';
import type { HttpBehaviour } from '../model/probe-facts.js';
import type { ProcessRow } from '../model/process.js';
import type { UnknownRecord } from '../model/record.js';
import type { HiddenTool, Tools } from '../model/snapshot.js';
import type { Tool } from '../model/tool.js';
import type { ClientUsage } from './tool-usage.js';
import type { EntryForm } from './shared/entry-form.js';

export type { AgentTraits, LiveAgent } from '../model/agent.js';
export type { ConfigEntry, ConfigIssue, EntryLocation, FileIssue, WrittenLaunch } from '../model/config-entry.js';

type ToolView = Pick<Tools, 'subagents'> & { readonly hidden: readonly HiddenTool[] };

/** The setting that keeps a server from running, and the file that has it. */
export type Blocker = { readonly key: string; readonly file: string };

/** What one client makes of its config files, for one project. */
export type ResolvedConfig = {
  /** In order of precedence, with at most one active entry for each name. */
  readonly entries: readonly ConfigEntry[];
  readonly issues: readonly FileIssue[];
  /** The files that the client really reads for servers, whether or not they exist. */
  readonly sources: readonly string[];
  /** The project is marked as trusted in the user's own config for this client, or `--trust-project` covers it. */
  readonly trusted: boolean;
  /** The names of the servers that subagents start for themselves, in addition to the session's servers. */
  readonly subagentServers?: readonly string[];
  /** Which accepted tools the client hides from the model, and why. It reads no file, because it is called at every poll. */
  readonly viewTools: (entry: ConfigEntry, tools: readonly Tool[]) => ToolView;
  /** The client's own environment, where its settings add to the one that it was started with. */
  readonly env?: Environment;
  /** The administrator's or user's policy setting that forbids this entry, whatever the entry's state. */
  readonly blocker?: (entry: ConfigEntry) => Blocker | undefined;
  /** Names the policy, if any, that matches this entry by its exact command. Wrapping would break that match. */
  readonly commandPolicy?: (entry: ConfigEntry) => string | undefined;
  /** What the user must do in the client after a repair has changed this entry's command, as a sentence. */
  readonly editWarning?: (entry: ConfigEntry) => string | undefined;
};

/** A running session that the client has recorded in the user's home. */
export type RecordedSession = Pick<AgentTraits, 'mode' | 'startedFromCode'> & {
  readonly pid: number;
  readonly startKey?: string;
  readonly project: string;
  readonly session?: string;
  /** The name that the user gave the session. */
  readonly name?: string;
};

/** The project, and optionally the running agent, for which to read a client's config. */
export type ConfigQuery = {
  readonly host: Host;
  /** Read every file through this, so that edits show up live. */
  readonly files: Files;
  /** A real, absolute path. */
  readonly project: string;
  readonly trustProject: boolean;
  /** The agent whose command-line flags apply. Without one, the result is that of a new interactive session. */
  readonly agent?: LiveAgent;
};

/** A line of a client's log, in terms that hold for every client. */
export type LogRecord = {
  readonly at: number;
  /**
   * `closing`: the client is ending the server on purpose. `closed`: the connection ended.
   * `gave-up`: the client stopped retrying a remote server. `stderr`: the server's own words, not an error.
   * `retrying`: it will try again after a failed start. `no-tools`: the handshake declared none. `offers-nothing`: nor
   * prompts or resources. `listing`: it fetches the tools again. `call-broke`: the call never reached its tool.
   * `call-failed`: any other JSON-RPC error. `call-cancelled`: it ended, and says nothing about the connection.
   * `tool-error`: a line that may be a tool's own error, with no text.
   */
  readonly kind:
    | 'connecting'
    | 'connected'
    | 'connect-failed'
    | 'closing'
    | 'closed'
    | 'gave-up'
    | 'retrying'
    | 'no-tools'
    | 'offers-nothing'
    | 'listing'
    | 'list-failed'
    | 'tool-skipped'
    | 'tool-error'
    | 'call-started'
    | 'call-answered'
    | 'call-failed'
    | 'call-broke'
    | 'call-cancelled'
    | 'call-hanging'
    | 'call-timed-out'
    | 'transport-error'
    | 'stdout-noise'
    | 'stderr';
  /** Unmasked. Never a tool's arguments or result. */
  readonly text: string;
  /** The line may be a tool's own error text, which the client logs in the same form. Ignore it during a call. */
  readonly quoted?: boolean;
  /** The line ends a call with an error, which is the tool's own if a `tool-error` comes just before it. */
  readonly endsCall?: boolean;
  /** The tool that the line names: one that was skipped, or one whose call began, ended or broke. */
  readonly tool?: string;
  /** The server that the line is about. Set only for a log file that all servers share. */
  readonly server?: string;
};

export type LogQuery = {
  readonly host: Host;
  readonly files: Files;
  readonly agent: LiveAgent;
  /** The other agents of this client, live or seen to end, whose logs may lie in the same folder. */
  readonly others: readonly LiveAgent[];
  readonly servers: readonly string[];
};

/** What one line of a log shows of how a server is defined or started. */
export type LoggedDetails = {
  /** The client began to connect, or started a stdio server's process once more. */
  readonly spawnedAt?: number;
  readonly transport?: 'http' | 'sse';
  readonly url?: string;
  /** Nothing was left out of `url`, and the entry has no headers. */
  readonly isComplete?: boolean;
};

/** Undefined for a line that says nothing about the transport. */
export type LineParser = (line: string) => LogRecord | undefined;

export type ClientLogs = {
  /** This agent's log files, oldest first. The caller skips any lines from before the agent started. */
  readonly find: (query: LogQuery) => readonly { readonly file: string; readonly server?: string }[];
  readonly parse: LineParser;
  /** For a log in which a line's meaning depends on those before it: makes the parser that follows one file, in place of `parse`. */
  readonly createParser?: () => LineParser;
  /** Whether the client logs every connection. If not, the monitor adds its own event when a server starts. */
  readonly namesConnections: boolean;
  /** For an agent that is started from code: the servers that may have a log of its, which `find` then confirms. */
  readonly serverNames?: (query: Omit<LogQuery, 'servers'>) => readonly string[];
  readonly parseDetails?: (line: string) => LoggedDetails;
};

/** Resolves with the calls of one agent that have ended since it was last asked, oldest first. Each names its server. */
export type CallReader = (query: LogQuery) => Promise<readonly LogRecord[]>;

export type Adapter = ClientBehaviour & {
  /** The file of `--mcp-config`, or the command line, if it reads that in place of the client's own files. */
  readonly givenIn?: string;
  /** Whether the client seems to be installed. If it is not, and none of its agents runs, its files are not read. */
  readonly installed: (query: ConfigQuery) => boolean;
  /** Never throws for a bad file. */
  readonly resolve: (query: ConfigQuery) => ResolvedConfig;
  /** The project folders that the user's config for this client lists. */
  readonly knownProjects?: (query: ConfigQuery) => readonly string[];
  /** Where an entry goes that is one user's own in one project, and hides a shared file's. Few clients have such a scope. */
  readonly localEntry?: (query: ConfigQuery, name: string) => EntryLocation;
  /** Recognises an agent: the process that is the parent, or a near ancestor, of the client's stdio servers. */
  readonly recognise: (process: ProcessRow) => AgentTraits | undefined;
  readonly sessions?: (host: Host, files: Files) => readonly RecordedSession[];
  readonly logs?: ClientLogs;
  /** For a client whose log leaves calls out, and whose saved sessions have them. */
  readonly followCalls?: () => CallReader;
  readonly usage?: ClientUsage;
  /**
   * The capabilities that the client declares in `initialize`. Some servers offer different tools depending on them.
   */
  readonly capabilities: UnknownRecord;
  /** Where the way that it connects depends on how a remote entry is written, what differs from `accepts.http`. */
  readonly httpFor?: (entry: ConfigEntry) => Partial<HttpBehaviour>;
  /** Why the client may refuse a wrapped entry, where no file tells. Its servers are then wrapped only on request. */
  readonly wrapRisk?: string;
  /**
   * For repairs: whether an entry has `command` plus `args` or one `command` array, the key for its variables, and for a
   * client with several forms of entry, where each keeps those fields.
   */
  readonly fields: { readonly command: 'split' | 'array'; readonly env: string; readonly form?: EntryForm };
};
