// Linux gives a process's start as time since boot. That is too late by however much the clock has been set forward
// since, as it is in WSL or any virtual machine after the computer has slept. The agent's logs would then seem too old.
import { byStart, type ProcessRow, START_TIME_TOLERANCE_MS } from '../../model/process.js';

/**
 * Moves back each start time that is later than the time at which the process was first seen, by pid.
 * The same step of the clock lies after the start of every older process, so those are moved with it.
 */
export function correctStartTimes(rows: readonly ProcessRow[], firstSeenAt: ReadonlyMap<number, number>): ProcessRow[] {
  const corrected = new Map<number, ProcessRow>();
  let step = 0;
  for (const row of rows.filter(({ pid }) => firstSeenAt.has(pid)).sort((a, b) => byStart(b, a))) {
    step = Math.max(step, row.startedAt - (firstSeenAt.get(row.pid) ?? Infinity));
    if (step > START_TIME_TOLERANCE_MS) corrected.set(row.pid, { ...row, startedAt: Math.round(row.startedAt - step) });
  }
  return rows.map((row) => corrected.get(row.pid) ?? row);
}
