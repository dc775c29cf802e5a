/** One process in the process table. */
export type ProcessRow = {
  readonly pid: number;
  readonly parentPid: number;
  /** Milliseconds since the epoch, good to about a second. */
  readonly startedAt: number;
  /** `startedAt` is rounded down to this many milliseconds. */
  readonly startStepMs: number;
  /** The start time as the system gives it. With the pid it names one process, even after the pid is reused. */
  readonly startKey: string;
  /** The short name: `comm`. */
  readonly name: string;
  /** An argument with spaces may be split into several when it comes from `ps`, or the program has changed its title. */
  readonly argv: readonly string[];
  /** Suspended, as by SIGSTOP. */
  readonly stopped: boolean;
  readonly hasTerminal: boolean;
};

export function processKey(row: Pick<ProcessRow, 'pid' | 'startKey'>): string {
  return `${row.pid}@${row.startKey}`;
}

/** The margin for comparing a process's start time, which is known only to the second, with another time. */
export const START_TIME_TOLERANCE_MS = 1500;

/** macOS gives out pids in order up to 99999 and then starts again, so a gap this large means that it just has. */
const PID_WRAP = 50_000;

/** Sorts processes oldest first. Of two with the same start time, which on macOS is a whole second, the pids tell. */
export function byStart(a: ProcessRow, b: ProcessRow): number {
  const gap = a.pid - b.pid;
  return a.startedAt - b.startedAt || (Math.abs(gap) > PID_WRAP ? -gap : gap);
}
