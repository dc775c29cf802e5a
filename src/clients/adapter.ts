// What each client's adapter provides. Adding a client is one adapter and one line in `adapters.ts`.
import type { Files } from '../files/files.js';
import type { Host } from '../model/host.js';
import type { ProcessRow } from '../model/process.js';
import type { UnknownRecord } from '../model/record.js';
import type { HiddenTool, Tools } from '../model/snapshot.js';
import type { Tool } from '../model/tool.js';
import type { AgentTraits, LiveAgent } from '../model/agent.js';
import type { ClientBehaviour } from '../model/client-behaviour.js';
import type { ConfigEntry, FileIssue } from '../model/config-entry.js';

export type { AgentTraits, LiveAgent } from '../model/agent.js';
export type { ConfigEntry, ConfigIssue, EntryLocation, FileIssue, WrittenLaunch } from '../model/config-entry.js';

type ToolView = Pick<Tools, 'subagents'> & { readonly hidden: readonly HiddenTool[] };

/** The setting that keeps a server from running, and the file that has it. */
export type Blocker = { readonly key: string; readonly file: string };

export type ResolvedConfig = {
  /** In order of precedence, with at most one active entry for each name. */
  readonly entries: readonly ConfigEntry[];
  readonly issues: readonly FileIssue[];
  /** The files that the client really reads for servers, whether or not they exist. */
  readonly sources: readonly string[];
  /** The user's own client file trusts this project, or `--trust-project` covers it. */
  readonly trusted: boolean;
  /** The names under which subagents start servers of their own, beside the session's. */
  readonly subagentServers?: readonly string[];
  /** Which tools the client keeps from the model, and by which rule. Reads no file: it is called later, and often. */
  readonly viewTools: (entry: ConfigEntry, tools: readonly Tool[]) => ToolView;
  /** The policy's verdict on any entry, whatever its state. */
  readonly blocker?: (entry: ConfigEntry) => Blocker | undefined;
  /** Where a policy admits or bans this entry by its exact command, which wrapping changes. */
  readonly commandPolicy?: (entry: ConfigEntry) => string | undefined;
};

/** A live session that the client itself wrote down in this home. */
export type RecordedSession = Pick<AgentTraits, 'mode'> & {
  readonly pid: number;
  readonly startKey?: string;
  readonly project: string;
  readonly session?: string;
  /** The name that the user gave the session. */
  readonly name?: string;
};

export type ConfigQuery = {
  readonly host: Host;
  /** Read every file through this, so that edits show up live. */
  readonly files: Files;
  /** A real, absolute path. */
  readonly project: string;
  readonly trustProject: boolean;
  /** Resolve as this agent does, with its flags. Without one, as a new interactive session would. */
  readonly agent?: LiveAgent;
};

/** A line of a client's log, in terms that hold for every client. */
export type LogRecord = {
  readonly at: number;
  /**
   * `closing`: the client is ending the server on purpose. `closed`: the connection ended.
   * `gave-up`: the client stopped retrying a remote server. `stderr`: the server's own words, not an error.
   */
  readonly kind:
    | 'connecting'
    | 'connected'
    | 'connect-failed'
    | 'closing'
    | 'closed'
    | 'gave-up'
    | 'call-started'
    | 'call-answered'
    | 'call-failed'
    | 'call-hanging'
    | 'call-timed-out'
    | 'transport-error'
    | 'stdout-noise'
    | 'stderr';
  /** Unmasked. Never a tool's arguments or result. */
  readonly text: string;
  /** The client logs a tool's own error text in the same way as this line, so during a call it cannot be believed. */
  readonly quoted?: boolean;
  /** For a log that all servers share. */
  readonly server?: string;
};

export type LogQuery = {
  readonly host: Host;
  readonly files: Files;
  readonly agent: LiveAgent;
  /** The other live agents of this client, whose logs may lie in the same folder. */
  readonly others: readonly LiveAgent[];
  readonly servers: readonly string[];
};

export type ClientLogs = {
  /** The logs of this live agent, oldest first. Lines from before it started are skipped for you. */
  readonly find: (query: LogQuery) => readonly { readonly file: string; readonly server?: string }[];
  /** Undefined for a line that says nothing about the transport. */
  readonly parse: (line: string) => LogRecord | undefined;
  /** Whether it logs every connection, so that we need not announce a server's start ourselves. */
  readonly namesConnections: boolean;
};

export type Adapter = ClientBehaviour & {
  /** Whether this home or machine shows any sign of the client. One that does not adds no rows. */
  readonly installed: (query: ConfigQuery) => boolean;
  /** Never throws for a bad file. */
  readonly resolve: (query: ConfigQuery) => ResolvedConfig;
  /** The folders that the user's own file lists as projects. */
  readonly knownProjects?: (query: ConfigQuery) => readonly string[];
  /** The process that is the parent, or a near ancestor, of the client's stdio servers. */
  readonly recognise: (process: ProcessRow) => AgentTraits | undefined;
  readonly sessions?: (host: Host, files: Files) => readonly RecordedSession[];
  readonly logs?: ClientLogs;
  /** What it declares in `initialize`: servers offer tools by these. */
  readonly capabilities: UnknownRecord;
  /** How an entry is written: `command` with `args`, or one `command` array; and the key of its variables. */
  readonly fields: { readonly command: 'split' | 'array'; readonly env: string };
};
