// What a wrapper tells the monitor, through its journal and its control socket. Types only: `wrap` loads no package.
import type { Cause } from './cause.js';

/** Upper bounds, in seconds, of the buckets in `WrapperStatus.calls.buckets`. */
export const LATENCY_BOUNDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60] as const;

/** Who a wrapper is. All times are milliseconds since the epoch, and all text is masked. */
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
   * `exited`: the server ended unasked. `restarted`: it is back in service. `start-failed`: it ended before its
   * handshake. `stopped`: we ended it, on request or over a limit. `ended`: the client left.
   */
  readonly kind:
    | 'started'
    | 'exited'
    | 'start-failed'
    | 'stopped'
    | 'restarted'
    | 'unresponsive'
    | 'stdout-noise'
    | 'dropped'
    | 'oversize'
    | 'ended';
  /** A short phrase for the transport log, without the server's name. */
  readonly message: string;
  readonly cause?: Cause;
  readonly remedy?: string;
};

export type WrapperStatus = {
  readonly state: 'starting' | 'up' | 'restarting' | 'unresponsive';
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
  /** The last lines, masked. */
  readonly stderr: readonly string[];
};
