// What each client's adapter provides. Adding a client is one adapter and one line in `adapters.ts`.
import type { KeyPath } from '../files/document.js';
import type { Files } from '../files/files.js';
import type { ClientId } from '../model/client.js';
import type { Host } from '../model/host.js';
import type { Launch } from '../model/launch.js';
import type { ProcessRow } from '../model/process.js';
import type { UnknownRecord } from '../model/record.js';
import type { Rule, Severity } from '../model/rules.js';
import type { Agent, HiddenTool, Registration, Scope, Tools } from '../model/snapshot.js';
import type { Tool } from '../model/tool.js';

/** Where an entry stands, or would stand. */
export type EntryLocation = { readonly file: string; readonly path: KeyPath; readonly scope: Scope };

/** An entry's invocation as its file has it, variables and all. */
export type WrittenLaunch =
  | { readonly transport: 'stdio'; readonly words: readonly string[]; readonly env: Readonly<Record<string, string>> }
  | { readonly transport: 'http' | 'sse'; readonly url: string; readonly headers: Readonly<Record<string, string>> };

/** A mistake in an entry or a file, in words that hold no value from it. It becomes a finding. */
export type ConfigIssue = {
  readonly rule: Rule;
  /** Where it is not the rule's own: what is unconfirmed about a client never raises an error. */
  readonly severity?: Severity;
  readonly message: string;
  readonly fix: string;
};

export type FileIssue = ConfigIssue & { readonly file: string; readonly line?: number; readonly column?: number };

/** One registration of one server. Holds secrets: the snapshot gets a masked digest of it. */
export type ConfigEntry = EntryLocation & {
  readonly name: string;
  readonly line?: number;
  readonly state: Registration['state'];
  /** Why it is not active, as a phrase. */
  readonly reason?: string;
  /** This file's own fields. */
  readonly raw: UnknownRecord;
  /** Both are missing when the entry is too malformed to say. Where a client merges layers, the winner has the sum. */
  readonly written?: WrittenLaunch;
  readonly launch?: Launch;
  /** Values to mask wherever this server's output is shown. */
  readonly secrets: readonly string[];
  readonly issues: readonly ConfigIssue[];
  /** A project had a hand in it, so it is never launched or contacted unless that project is trusted. */
  readonly fromProject: boolean;
  /** Why we cannot, or may not, probe it, as a phrase. */
  readonly skipProbe?: string;
  /** For an ignored entry, the place that the client does read. */
  readonly belongs?: EntryLocation;
  /** Shadowed, but the client lays the winner's fields over this one's instead of replacing it. */
  readonly merged?: boolean;
  /** Why a repair must not write it (managed, a plugin's, a command-line flag), as a phrase. */
  readonly locked?: string;
};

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

export type AgentTraits = {
  readonly mode: Agent['mode'];
  /** A desktop app or an editor: one process for every folder, so its working directory says nothing. */
  readonly servesAllFolders?: boolean;
};

export type LiveAgent = AgentTraits & {
  readonly client: ClientId;
  readonly process: ProcessRow;
  /** Its real working directory; the home for an agent that is `everywhere`. */
  readonly project: string;
  /** Every session id that we have seen it record. */
  readonly sessions: readonly string[];
};

/** A live session that the client itself wrote down in this home. */
export type RecordedSession = Pick<AgentTraits, 'mode'> & {
  readonly pid: number;
  readonly startKey?: string;
  readonly project: string;
  readonly session?: string;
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

/** `firm`: more is known to fail. Otherwise the client may get round it, or has since raised it. */
export type ToolLimit = { readonly tools: number; readonly firm: boolean };

export type Adapter = {
  readonly id: ClientId;
  /** Whether this home or machine shows any sign of the client. One that does not adds no rows. */
  readonly installed: (query: ConfigQuery) => boolean;
  /** Loads a package that `resolve` will need for this query, and that most set-ups do not. */
  readonly prepare?: (query: ConfigQuery) => Promise<void>;
  /** Never throws for a bad file. */
  readonly resolve: (query: ConfigQuery) => ResolvedConfig;
  /** The folders that the user's own file lists as projects. */
  readonly knownProjects?: (query: ConfigQuery) => readonly string[];
  /** The process that is the parent, or a near ancestor, of the client's stdio servers. */
  readonly recognise: (process: ProcessRow) => AgentTraits | undefined;
  readonly sessions?: (host: Host, files: Files) => readonly RecordedSession[];
  readonly logs?: ClientLogs;
  /** The PATH that we give its servers is taken from users' reports, and the real one may hold more. */
  readonly pathIsGuessed?: boolean;
  /** What it declares in `initialize`: servers offer tools by these. */
  readonly capabilities: UnknownRecord;
  /** The names by which its model and its filters know a tool, the usual one first. */
  readonly qualify: (server: string, tool: string) => readonly string[];
  readonly toolLimit?: ToolLimit;
  /** What it does when a stdio server dies. `unknown` never raises an error. */
  readonly afterDeath: (mode: Agent['mode']) => 'stays-dead' | 'respawns' | 'unknown';
  /** An imperative phrase that makes a running agent start the server again from the files: "run /mcp reload". */
  readonly reconnect: (server: string) => string;
  /** How an entry is written: `command` with `args`, or one `command` array; and the key of its variables. */
  readonly fields: { readonly command: 'split' | 'array'; readonly env: string };
};
