import { groupBy } from '../model/group-by.js';
import type { Host } from '../model/host.js';
import type { ProcessRow } from '../model/process.js';
import { osOf } from './index.js';
import type { OperatingSystem, ProcessReader, ProcessUsage } from './types.js';

const MAX_DEPTH = 64;

function sameRow(a: ProcessRow, b: ProcessRow): boolean {
  return (
    a.startKey === b.startKey &&
    a.parentPid === b.parentPid &&
    a.stopped === b.stopped &&
    a.name === b.name &&
    a.argv.join('\0') === b.argv.join('\0')
  );
}

/** This user's processes as of the last refresh. A row that has not changed stays the same object. */
export class ProcessTable {
  readonly #os: OperatingSystem;
  readonly #reader: ProcessReader;
  #rows = new Map<number, ProcessRow>();
  #children: Map<number, ProcessRow[]> | undefined;

  constructor(host: Host) {
    this.#os = osOf(host);
    this.#reader = this.#os.createProcessReader();
  }

  /** Resolves to whether anything changed. Given `watched` pids, it may miss a change in another long-running process. */
  async refresh(watched?: ReadonlySet<number>): Promise<boolean> {
    const read = await this.#reader.list(this.#rows, watched);
    // The list always has our own process. An empty one means that the read failed, not that every server died.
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

  get(pid: number): ProcessRow | undefined {
    return this.#rows.get(pid);
  }

  /** Whether this process still runs. A later one with the same pid does not count. */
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
    // Rows are read one after another, so a reused pid can make a process seem to be its own ancestor.
    const below = depth < MAX_DEPTH ? this.childrenOf(row.pid).filter((child) => child.pid !== row.pid) : [];
    return [{ row, depth }, ...below.flatMap((child) => this.tree(child, depth + 1))];
  }

  /** The nearest first. */
  ancestors(row: ProcessRow): ProcessRow[] {
    const found: ProcessRow[] = [];
    for (let at = this.get(row.parentPid); at && !found.includes(at); at = this.get(at.parentPid)) found.push(at);
    return found;
  }

  /** Now, or as of the last refresh where reading it would take a run of `ps`. */
  usageOf(pid: number): ProcessUsage | undefined {
    return this.#reader.usageOf(pid);
  }

  async workingFolder(pid: number): Promise<string | undefined> {
    return (await this.#os.workingFolders([pid])).get(pid);
  }
}
