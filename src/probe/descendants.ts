import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** The start time tells a process from a later one that got its pid. */
export type Member = { readonly pid: number; readonly parent: number; readonly group: number; readonly start: string };

function readProc(pid: string): Member[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // proc(5): the name may hold spaces and brackets, so the fields start after the last ")".
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z') return [];
    return [{ pid: Number(pid), parent: Number(fields[1]), group: Number(fields[2]), start: fields[19] ?? '' }];
  } catch {
    return [];
  }
}

/** The table where there is no /proc. */
export function readPs(): Member[] {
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

function groupExists(leader: number): boolean {
  try {
    return process.kill(-leader, 0);
  } catch {
    return false;
  }
}

/**
 * The live processes that a group leader is answerable for: its group, those known from an earlier look, and whatever
 * they started. Browsers and language servers are often started in a group of their own.
 */
export function treeOf(leader: number, known: readonly Member[]): Member[] {
  const others = known.some(({ pid }) => pid !== leader);
  if (!others && !groupExists(leader)) return [];
  // Most servers are one process, and then the table need not be read.
  if (!others && hasNoChildren(leader) && readProc(String(leader)).length > 0) return readProc(String(leader));
  const table = existsSync('/proc/self/stat')
    ? readdirSync('/proc')
        .filter((name) => /^\d+$/.test(name))
        .flatMap(readProc)
    : readPs();
  const tree = new Set(
    table.filter(
      (row) => row.group === leader || known.some(({ pid, start }) => pid === row.pid && start === row.start),
    ),
  );
  for (const member of tree) for (const row of table) if (row.parent === member.pid) tree.add(row);
  return [...tree];
}
