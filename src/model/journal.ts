// What a wrapper tells the monitor, through its journal and its control socket. Types only: `wrap` loads no package.
import type { Cause } from './cause.js';
import type { EventOrigin } from './history.js';
import type { Severity } from './rules.js';

/** Upper bounds, in seconds, of the buckets in `WrapperStatus.calls.buckets`. */
export const LATENCY_BOUNDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60] as const;

export const WRAPPER_STATES = ['starting', 'up', 'restarting', 'unresponsive'] as const;
export const WRAPPER_EVENT_KINDS = [
  'started',
  'exited',
  'start-failed',
  'stopped',
  'restarted',
  'unresponsive',
  'responsive',
  'stdout-noise',
  'dropped',
  'oversize',
  'asleep',
  'woke',
  'reload-failed',
  'definition-changed',
  'ended',
] as const;

export const WRAPPER_EVENT_SEVERITIES: Readonly<Record<WrapperEvent['kind'], Severity>> = {
  started: 'info',
  exited: 'warning',
  'start-failed': 'error',
  stopped: 'info',
  restarted: 'info',
  unresponsive: 'error',
  responsive: 'info',
  'stdout-noise': 'warning',
  dropped: 'info',
  oversize: 'warning',
  asleep: 'info',
  woke: 'info',
  'reload-failed': 'warning',
  'definition-changed': 'info',
  ended: 'info',
};

/** What identifies a running wrapper. All times are milliseconds since the epoch, and all text is masked. */
export type WrapperIdentity = {
  /** Unique on this machine, even after the pid is reused. */
  readonly id: string;
  readonly name: string;
  readonly pid: number;
  readonly parentPid: number;
  readonly cwd: string;
  readonly startedAt: number;
};

export type WrapperEvent = {
  readonly at: number;
  /**
   * `exited`: the server ended although nobody asked it to. `restarted`: it is back in service. `start-failed`: it ended before its
   * handshake. `stopped`: we ended it, on request or over a limit. `responsive`: it answers again after
   * `unresponsive`. `asleep` and `woke`: it was stopped or left unstarted for want of calls; a request has started it.
   * `reload-failed`: its files changed, and the old process still serves. `definition-changed`: a tool's definition
   * differs from the last one seen under that name. `ended`: the client left.
   */
  readonly kind: (typeof WRAPPER_EVENT_KINDS)[number];
  /** A short phrase for the transport log, without the server's name. */
  readonly message: string;
  readonly cause?: Cause;
  readonly remedy?: string;
  /** The tools that were being called when the server ended or fell silent, oldest first. */
  readonly tools?: readonly string[];
};

/** What the client was told in answer to `initialize` or `server/discover`. */
export type WrapperHandshake = {
  readonly at: number;
  /** From the wrapper's start to the answer. */
  readonly ms: number;
  readonly clientName?: string;
  /** Missing after an error. */
  readonly protocolVersion?: string;
  /** The names of the server's capabilities. Missing if it stated none, as in a stateless session with no discovery. */
  readonly capabilities?: readonly string[];
  readonly error?: string;
};

/** The client's last `tools/list`, over all its pages. */
export type FetchedTools = {
  readonly at: number;
  /** From the wrapper's start to the end of the client's first listing. */
  readonly ms: number;
  readonly names: readonly string[];
  /** False if the last page that the client asked for failed, or pointed to another. */
  readonly isComplete: boolean;
  readonly error?: string;
  /** Set while the server's tools differ from these. With no name added or removed, a definition has changed. */
  readonly changed?: { readonly at: number; readonly added: readonly string[]; readonly removed: readonly string[] };
};

/** What the traffic shows of the client's connection. A part is missing until it has happened. */
export type WrapperEvidence = {
  readonly handshake?: WrapperHandshake;
  readonly tools?: FetchedTools;
  /** When the server last gave a result for a tool call. A tool's own `isError` is a result. */
  readonly workedAt?: number;
  /** When the oldest tool call that is still unanswered arrived. Calls that have reported progress are left out. */
  readonly callSince?: number;
  /**
   * What has failed in a row. `calls`: tool calls that got a JSON-RPC error, other than for their arguments, or timed out; only a result clears them, or
   * a new server process. `checks`: liveness checks that got an error from a server that used to pass them.
   */
  readonly failures?: {
    readonly calls: number;
    readonly checks: number;
    readonly since: number;
    /** The latest failure: when, and its error. */
    readonly at: number;
    readonly message: string;
  };
};

export type WrapperStatus = {
  readonly state: (typeof WRAPPER_STATES)[number];
  /** There is no process, and the next call starts one. The state is then `up`, which every release reads as healthy. */
  readonly asleep?: boolean;
  /** Why the last change to its watched files is not in service. */
  readonly reloadError?: string;
  /** When that state began. */
  readonly since: number;
  readonly serverPid: number | null;
  readonly restarts: number;
  /** By `Cause`, or `requested`, `max-rss` or `reload`. */
  readonly restartsByCause: Readonly<Record<string, number>>;
  /** Starts in a row that ended before the server was in service. */
  readonly failedStarts: number;
  readonly calls: {
    readonly inFlight: number;
    readonly total: number;
    readonly failed: number;
    /** The median of recent tool calls. */
    readonly latencyMs: number | null;
    readonly seconds: number;
    /** Cumulative counts, one for each of `LATENCY_BOUNDS`. */
    readonly buckets: readonly number[];
  };
  /** How much was kept from the client: `noise` counts text that was not JSON-RPC, `dropped` counts messages. */
  readonly noise: number;
  readonly dropped: number;
  /** The last lines, masked. */
  readonly stderr: readonly string[];
  /** Missing from a wrapper of release 0.1.0. */
  readonly evidence?: WrapperEvidence;
};

/** A status as a monitor reads it. `state` is missing if the wrapper is of a later release and in a state unknown here. */
export type ReportedStatus = Omit<WrapperStatus, 'state'> &
  Partial<Pick<WrapperStatus, 'state'>> & {
    /** The raw, unmasked definitions behind `evidence.tools`, by page. */
    readonly toolPages?: readonly (readonly unknown[])[];
  };

export type RestartResult = { readonly ok: boolean; readonly message: string; readonly lostCalls: number };

/** The version of the journal's format and of the control socket's. Raised only by a change that an older monitor would misread. */
export const JOURNAL_VERSION = 1;

/** The first line of a journal. Every later line is a `JournalEntry`. */
export type JournalHeader = {
  readonly version: number;
  readonly wrapper: WrapperIdentity;
  /** The start time in /proc/PID/stat, which tells this wrapper from a later process with its pid. */
  readonly procStart: string | null;
};

/** `seq` counts from 1, so that an event read from both the journal and the socket is shown once. */
export type JournalEntry = WrapperEvent & {
  readonly seq: number;
  /** Missing from a wrapper of release 0.1.0. */
  readonly agent?: EventOrigin;
  /** The wrapper has written it to the history, so no monitor need do that. */
  readonly isKept?: boolean;
};

/**
 * A line from a monitor. `ask` is a request id, which the answer repeats. `known` is the `edition` of the tool list
 * that the monitor already has; a wrapper raises that number whenever the list changes.
 */
export type ControlRequest = { readonly ask: number } & (
  | { readonly type: 'ping' }
  | { readonly type: 'restart' }
  | { readonly type: 'tools'; readonly timeoutMs: number; readonly known: number }
);

export type ToolsAnswer =
  | { readonly kind: 'listed'; readonly edition: number; readonly tools: readonly unknown[] }
  | { readonly kind: 'unchanged' }
  | { readonly kind: 'failed'; readonly message: string };

/** A line to a monitor. A connection opens with `hello`, the recent events, and a status. */
export type ControlMessage =
  | { readonly type: 'hello'; readonly header: JournalHeader }
  | { readonly type: 'event'; readonly entry: JournalEntry }
  /** The pages of the client's last `tools/list`. They are large, so they precede a status only when they change. */
  | { readonly type: 'fetched'; readonly pages: readonly (readonly unknown[])[] }
  | { readonly type: 'status'; readonly status: WrapperStatus }
  | { readonly type: 'answer'; readonly ask: number; readonly answer: RestartResult | ToolsAnswer | null };
