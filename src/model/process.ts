export type ProcessRow = {
  readonly pid: number;
  readonly parentPid: number;
  /** Milliseconds since the epoch, good to about a second. */
  readonly startedAt: number;
  /** The start time as the system gives it. With the pid it names one process, even after the pid is reused. */
  readonly startKey: string;
  /** The short name: `comm`. */
  readonly name: string;
  /** From `ps`, and from a program that retitles itself, words with spaces in them come apart. */
  readonly argv: readonly string[];
  readonly stopped: boolean;
  readonly hasTerminal: boolean;
};

export function processKey(row: Pick<ProcessRow, 'pid' | 'startKey'>): string {
  return `${row.pid}@${row.startKey}`;
}

/** A process's start time is known only to the second. */
export const START_TIME_TOLERANCE_MS = 1500;
