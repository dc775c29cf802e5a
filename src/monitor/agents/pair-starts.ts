// Which child process a client started for which server, when no entry gives a command to compare. A client logs each
// start just before it spawns the process, so both come in one order, even when their times are too close to tell apart.
import { byStart, type ProcessRow, START_TIME_TOLERANCE_MS } from '../../model/process.js';

/** A client's latest start of one stdio server. */
export type LoggedStart = {
  readonly name: string;
  readonly spawnedAt: number;
  /** When its handshake ended, well or badly. */
  readonly settledAt?: number;
  /** The log says that the connection is over, so it has a process only if one is left over. */
  readonly isClosed: boolean;
  /** The process that it was paired with before. */
  readonly earlierPid?: number;
};

/** How early a process can seem to have started, as its start time is counted in clock ticks. */
const TICK_ERROR_MS = 25;
const TOO_EARLY_FACTOR = 10;
/** A server's name in a command line outweighs this much time. */
const NAME_BONUS_MS = 100;
/** An earlier pairing, made while more of the processes lived, stands unless the times speak against it. */
const EARLIER_BONUS_MS = 1;
/** One more pair outweighs any difference in time, and a pair for an open connection outweighs all closed ones. */
const CLOSED_SCORE = 1e7;
const OPEN_SCORE = 1e11;

function scoreOf(
  { name, spawnedAt, settledAt = Infinity, isClosed, earlierPid }: LoggedStart,
  row: ProcessRow,
): number {
  const late = row.startedAt - spawnedAt;
  if (late < -START_TIME_TOLERANCE_MS || row.startedAt > settledAt + START_TIME_TOLERANCE_MS) return -Infinity;
  // On macOS a start time is a whole second, and every moment in that second fits equally well.
  const early = Math.max(0, -late - row.startStepMs);
  const distance = Math.max(late, early) + Math.max(0, early - TICK_ERROR_MS) * TOO_EARLY_FACTOR;
  const bonus = row.argv.some((word) => word.includes(name)) ? NAME_BONUS_MS : 0;
  return (isClosed ? CLOSED_SCORE : OPEN_SCORE) - distance + bonus + (row.pid === earlierPid ? EARLIER_BONUS_MS : 0);
}

type Pairing = { readonly score: number; readonly pairs: readonly (readonly [string, ProcessRow])[] };
const NO_PAIRS: Pairing = { score: 0, pairs: [] };

/** The best pairing that keeps both orders, as in a longest common subsequence. Returns each process by server name. */
export function pairStarts(starts: readonly LoggedStart[], children: readonly ProcessRow[]): Map<string, ProcessRow> {
  const rows = children.toSorted(byStart);
  // `best[n]` is the best pairing of the starts so far with the first n rows.
  let best: Pairing[] = [];
  for (const start of starts.toSorted((a, b) => a.spawnedAt - b.spawnedAt)) {
    const next = [NO_PAIRS];
    for (const [at, row] of rows.entries()) {
      const { score, pairs } = best[at] ?? NO_PAIRS;
      const paired: Pairing = { score: score + scoreOf(start, row), pairs: [...pairs, [start.name, row]] };
      const options = [next[at] ?? NO_PAIRS, best[at + 1] ?? NO_PAIRS, paired];
      next.push(options.reduce((a, b) => (b.score > a.score ? b : a)));
    }
    best = next;
  }
  return new Map(best.at(-1)?.pairs);
}
