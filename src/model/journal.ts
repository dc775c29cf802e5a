// What a wrapper tells the monitor, through its journal and its control socket. Types only: `wrap` loads no package.
import type { Cause } from './cause.js';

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
  'ended',
] as const;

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
   * `unresponsive`. `ended`: the client left.
   */
  readonly kind: (typeof WRAPPER_EVENT_KINDS)[number];
  /** A short phrase for the transport log, without the server's name. */
  readonly message: string;
  readonly cause?: Cause;
  readonly remedy?: string;
};

export type WrapperStatus = {
  readonly state: (typeof WRAPPER_STATES)[number];
  /** When that state began. */
  readonly since: number;
  readonly serverPid: number | null;
  readonly restarts: number;
  /** By `Cause`, or `requested` or `max-rss`. */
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
};

/** A status as a monitor reads it. `state` is missing if the wrapper is of a later release and in a state unknown here. */
export type ReportedStatus = Omit<WrapperStatus, 'state'> & Partial<Pick<WrapperStatus, 'state'>>;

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
export type JournalEntry = WrapperEvent & { readonly seq: number };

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
  | { readonly type: 'status'; readonly status: WrapperStatus }
  | { readonly type: 'answer'; readonly ask: number; readonly answer: RestartResult | ToolsAnswer | null };
