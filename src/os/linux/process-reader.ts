import { type ProcessRow, START_TIME_TOLERANCE_MS } from '../../model/process.js';
import type { ProcessReader, ProcessUsage } from '../types.js';
import { correctStartTimes } from './clock-steps.js';
import { listPids, readArgv, readFirstSeenAt, readMemory, readProcFile, readStat, TICK_MS } from './proc.js';

/** A process younger than this may still exec or change its title. */
const YOUNG_MS = 5000;
/** Every process is read this often, to notice an unwatched one whose pid was reused between two reads. */
const FULL_READ_MS = 300_000;
/** If the boot time has moved by more than this, the clock was set. */
const CLOCK_STEP_MS = 500;

function usageOf(pid: number): ProcessUsage | undefined {
  const stat = readStat(pid);
  return stat && { cpuMs: stat.cpuMs, memory: readMemory(pid) };
}

/** To keep an idle monitor cheap, it reads only processes that are new, young or watched, or whose parent has ended. */
export function createProcReader(clock: () => number): ProcessReader {
  let otherUsersPids = new Set<number>();
  let fullReadAt = Number.NEGATIVE_INFINITY;
  let bootedAt = Number.NEGATIVE_INFINITY;
  // A sandbox that imitates /proc may give its folders any time.
  const trustsFirstSeen = (readFirstSeenAt(process.pid) ?? 0) > performance.timeOrigin - START_TIME_TOLERANCE_MS;

  /**
   * From the uptime, since /proc/stat has the boot time only to the second. Readings differ by a tick or so, which
   * could swap the order of two start times, so the first is kept until the clock is set.
   */
  function updateBootTime(now: number): void {
    const reading = now - Number.parseFloat(readProcFile('uptime') || '0') * 1000;
    if (Math.abs(reading - bootedAt) > CLOCK_STEP_MS) bootedAt = reading;
  }

  function readRow(pid: number, before: ProcessRow | undefined, isSettled: boolean): ProcessRow | undefined {
    const stat = readStat(pid);
    if (!stat) return undefined;
    const { parentPid, name, startKey, stopped, hasTerminal } = stat;
    const isSameProcess = before?.startKey === startKey;
    const argv = isSameProcess && isSettled && before.name === name ? before.argv : readArgv(pid);
    const startedAt = isSameProcess ? before.startedAt : Math.round(bootedAt + Number(startKey) * TICK_MS);
    return { pid, parentPid, name, startKey, startedAt, startStepMs: TICK_MS, stopped, hasTerminal, argv };
  }

  const list: ProcessReader['list'] = async (previous, watched) => {
    const now = clock();
    const isFullRead = !watched || Math.abs(now - fullReadAt) > FULL_READ_MS;
    if (isFullRead) {
      fullReadAt = now;
      otherUsersPids = new Set();
    }
    updateBootTime(now);
    const pids = new Set(listPids());
    const rows: ProcessRow[] = [];
    const firstSeenAt = new Map<number, number>();
    for (const pid of pids) {
      const before = previous.get(pid);
      const seenAt = before || otherUsersPids.has(pid) ? undefined : readFirstSeenAt(pid);
      if (seenAt !== undefined) firstSeenAt.set(pid, seenAt);
      const isSettled = watched !== undefined && before !== undefined && now - before.startedAt > YOUNG_MS;
      const lostParent = before !== undefined && before.parentPid > 1 && !pids.has(before.parentPid);
      if (isSettled && !isFullRead && !lostParent && !watched.has(pid)) rows.push(before);
      else if (!before && seenAt === undefined) otherUsersPids.add(pid);
      else {
        const row = readRow(pid, before, isSettled);
        if (row) rows.push(row);
      }
    }
    return trustsFirstSeen ? correctStartTimes(rows, firstSeenAt) : rows;
  };
  return { list, usageOf };
}
