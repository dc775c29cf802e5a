import { groupBy } from '../model/group-by.js';
import type { Host } from '../model/host.js';
import type { ProcessRow } from '../model/process.js';
import { bootTime, isOwnProcess, procArgv, procPids, procStat, readProcLink } from './proc-table.js';
import { outputOf, psRows } from './ps-table.js';

/** A young process may still exec or retitle itself. */
const YOUNG_MS = 5000;
/** Catches what the cheap pass cannot: an unwatched process whose pid was reused between two refreshes. */
const FULL_PASS_MS = 300_000;
/** Boot time that has moved by more than this means that the clock was set. */
const CLOCK_STEP_MS = 500;

function sameRow(a: ProcessRow, b: ProcessRow): boolean {
  return (
    a.startKey === b.startKey &&
    a.parentPid === b.parentPid &&
    a.stopped === b.stopped &&
    a.name === b.name &&
    a.argv.join('\0') === b.argv.join('\0')
  );
}

/** This user's processes. On Linux a refresh rereads only those that are new, young, watched or bereft of their parent. */
export class ProcessTable {
  readonly #host: Host;
  #rows = new Map<number, ProcessRow>();
  #foreign = new Set<number>();
  #children: Map<number, ProcessRow[]> | undefined;
  #fullPassAt = Number.NEGATIVE_INFINITY;
  #bootedAt = Number.NEGATIVE_INFINITY;

  constructor(host: Host) {
    this.#host = host;
  }

  /** Resolves to whether anything changed. With no `watched` set, every process is read again. */
  async refresh(watched?: ReadonlySet<number>): Promise<boolean> {
    const read = this.#host.platform === 'linux' ? this.#readProc(watched) : await psRows();
    // We are always in our own table. An empty one means that `ps` failed, not that every server died.
    if (read.length === 0) return false;
    const rows = new Map<number, ProcessRow>();
    let changed = read.length !== this.#rows.size;
    for (const row of read) {
      const before = this.#rows.get(row.pid);
      const same = before === row || (before !== undefined && sameRow(before, row));
      rows.set(row.pid, same ? before : row);
      changed ||= !same;
    }
    if (changed) {
      this.#rows = rows;
      this.#children = undefined;
    }
    return changed;
  }

  #readProc(watched: ReadonlySet<number> | undefined): ProcessRow[] {
    const now = this.#host.now();
    const full = !watched || Math.abs(now - this.#fullPassAt) > FULL_PASS_MS;
    if (full) {
      this.#fullPassAt = now;
      this.#foreign = new Set();
    }
    const pids = procPids();
    const present = new Set(pids);
    const rows: ProcessRow[] = [];
    let bootedAt: number | undefined;
    for (const pid of pids) {
      const before = this.#rows.get(pid);
      const settled = watched !== undefined && before !== undefined && now - before.startedAt > YOUNG_MS;
      const adopted = before !== undefined && before.parentPid > 1 && !present.has(before.parentPid);
      if (settled && !full && !adopted && !watched.has(pid)) rows.push(before);
      else if (!before && (this.#foreign.has(pid) || !isOwnProcess(pid))) this.#foreign.add(pid);
      else {
        bootedAt ??= this.#steadyBootTime(now);
        const stat = procStat(pid, bootedAt);
        if (!stat) continue;
        const same = before?.startKey === stat.startKey;
        const argv = same && settled && before.name === stat.name ? before.argv : procArgv(pid);
        rows.push({ ...stat, argv, startedAt: same ? before.startedAt : stat.startedAt });
      }
    }
    return rows;
  }

  /** Each reading differs by a tick or so, which could make a process seem older than one that started before it. */
  #steadyBootTime(now: number): number {
    const read = bootTime(now);
    if (Math.abs(read - this.#bootedAt) > CLOCK_STEP_MS) this.#bootedAt = read;
    return this.#bootedAt;
  }

  get(pid: number): ProcessRow | undefined {
    return this.#rows.get(pid);
  }

  /** Whether this very process still runs, and not another with its pid. */
  has(row: ProcessRow): boolean {
    return this.#rows.get(row.pid)?.startKey === row.startKey;
  }

  all(): ProcessRow[] {
    return [...this.#rows.values()];
  }

  childrenOf(pid: number): readonly ProcessRow[] {
    this.#children ??= groupBy(this.#rows.values(), ({ parentPid }) => parentPid);
    return this.#children.get(pid) ?? [];
  }

  /** The process and all below it, each parent before its children. */
  tree(row: ProcessRow, depth = 0): { readonly row: ProcessRow; readonly depth: number }[] {
    // Rows are read one after another, so a reused pid can close a loop that no kernel ever had.
    const below = depth < 64 ? this.childrenOf(row.pid).filter((child) => child.pid !== row.pid) : [];
    return [{ row, depth }, ...below.flatMap((child) => this.tree(child, depth + 1))];
  }

  /** The nearest first. */
  ancestors(row: ProcessRow): ProcessRow[] {
    const found: ProcessRow[] = [];
    for (let at = this.get(row.parentPid); at && !found.includes(at); at = this.get(at.parentPid)) found.push(at);
    return found;
  }

  async workingFolder(pid: number): Promise<string | undefined> {
    if (this.#host.platform === 'linux') return readProcLink(`${pid}/cwd`);
    return /^n(.+)$/m.exec(await outputOf('lsof', ['-a', '-p', String(pid), '-d', 'cwd', '-Fn']))?.[1];
  }
}
