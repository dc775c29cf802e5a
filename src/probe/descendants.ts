import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { type ProcessFacts, readAllStats, readStat, sendSignal } from '../os/signals.js';

/** The table where there is no /proc. */
export function readPs(): ProcessFacts[] {
  try {
    const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,pgid=,stat=,lstart='], {
      encoding: 'utf8',
      timeout: 5000,
    });
    return table.split('\n').flatMap((line) => {
      const [pid, parent, group, state, ...start] = line.trim().split(/\s+/);
      if (state === undefined || state.startsWith('Z')) return [];
      return [{ pid: Number(pid), parent: Number(parent), group: Number(group), start: start.join(' ') }];
    });
  } catch {
    return [];
  }
}

function hasNoChildren(pid: number): boolean {
  try {
    const threads = readdirSync(`/proc/${pid}/task`);
    return threads.every((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'latin1') === '');
  } catch {
    return false;
  }
}

/**
 * The live processes that a group leader is answerable for: its group, those known from an earlier look, and whatever
 * they started. Browsers and language servers are often started in a group of their own.
 */
export function treeOf(leader: number, known: readonly ProcessFacts[]): ProcessFacts[] {
  const others = known.some(({ pid }) => pid !== leader);
  if (!others && !sendSignal(-leader, 0)) return [];
  // Most servers are one process, and then the table need not be read.
  const alone = !others && hasNoChildren(leader) && readStat(leader);
  if (alone) return [alone];
  const table = existsSync('/proc/self/stat') ? readAllStats() : readPs();
  const tree = new Set(
    table.filter(
      (row) => row.group === leader || known.some(({ pid, start }) => pid === row.pid && start === row.start),
    ),
  );
  for (const member of tree) for (const row of table) if (row.parent === member.pid) tree.add(row);
  return [...tree];
}
