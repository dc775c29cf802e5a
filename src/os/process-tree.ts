import { setTimeout as delay } from 'node:timers/promises';
import type { Host } from '../model/host.js';
import type { ProcessRow } from '../model/process.js';
import { processControlOf } from './process-control.js';
import { sendSignal } from './signals.js';
import type { ProcessControl, ProcessView } from './types.js';

/** How often to check whether a tree has ended, by whether that needs a run of `ps`. */
const POLL_MS = { fast: 25, slow: 100 };

/**
 * Processes that are ended together. Each pid is checked against its start time just before each signal, so a later
 * process that has the same pid is never hit.
 */
export class ProcessTree {
  readonly #os: ProcessControl;
  readonly #startedByUs: boolean;
  /** Each process's start key, by pid. */
  #members = new Map<number, string>();
  /** The process groups that hold only our descendants, each with its leader's start key if the leader was seen. */
  readonly #groups = new Map<number, string | undefined>();

  private constructor(host: Host, startedByUs: boolean) {
    this.#os = processControlOf(host);
    this.#startedByUs = startedByUs;
  }

  /**
   * A child that we spawned with `detached`, and everything that it starts. Its process group covers most of that. A
   * descendant that leaves the group, as a browser does, can be found only while its parent lives, so `scan` often.
   */
  static ofChild(host: Host, pid: number): ProcessTree {
    const tree = new ProcessTree(host, true);
    tree.#groups.set(pid, undefined);
    return tree;
  }

  /** Exactly these processes, which someone else started. Their group is never signalled: an agent may be in it. */
  static ofRows(host: Host, rows: readonly ProcessRow[]): ProcessTree {
    const tree = new ProcessTree(host, false);
    tree.#members = new Map(rows.map(({ pid, startKey }) => [pid, startKey]));
    return tree;
  }

  get groups(): number[] {
    return [...this.#groups.keys()];
  }

  /** Whether any of the groups still has a process, if only a zombie. It reads nothing, so it is cheap everywhere. */
  get hasLiveGroup(): boolean {
    // An empty group is forgotten at once, since an unrelated process may take its number.
    for (const group of this.#groups.keys()) if (!sendSignal(-group, 0)) this.#groups.delete(group);
    return this.#groups.size > 0;
  }

  /** Forgets the processes that have ended and adds new descendants. Changes nothing if it cannot read processes. */
  scan(): ProcessView | undefined {
    const view = this.#os.viewProcesses();
    if (view) this.#update(view);
    return view;
  }

  /** Like `scan`, but it does not block while `ps` runs. */
  async scanInBackground(): Promise<void> {
    const before = this.#members;
    const view = await this.#os.viewProcessesInBackground();
    // A scan that was made meanwhile may know of processes that this view is too old to have.
    if (view && this.#members === before) this.#update(view);
  }

  #update(view: ProcessView): void {
    for (const [group, startKey] of this.#groups) {
      const leader = view.get(group);
      if (startKey !== undefined && leader && leader.startKey !== startKey) this.#groups.delete(group);
    }
    this.#members = new Map([...this.#members].filter(([pid, startKey]) => view.get(pid)?.startKey === startKey));
    if (this.#startedByUs)
      this.#addWithDescendants(view, [...(this.hasLiveGroup ? this.groups : []), ...this.#members.keys()]);
  }

  #addWithDescendants(view: ProcessView, roots: readonly number[]): void {
    const pids = new Set(roots);
    for (const pid of pids) {
      const node = view.get(pid);
      if (!node) continue;
      this.#members.set(pid, node.startKey);
      // Our child has a session of its own, and no process can join a group in another session: this group is ours.
      this.#groups.set(node.group, this.#groups.get(node.group) ?? view.get(node.group)?.startKey);
      for (const child of view.childrenOf(pid)) pids.add(child);
    }
  }

  /** The pids that are still running. Unlike `scan`, it also finds members of the groups that have lost their parent. */
  survivors(): number[] {
    const view = this.scan();
    // That takes a read of every process, which is not worth it for the usual server: a leader with no children.
    const isLoneLeader = this.#members.size === 1 && this.groups.every((group) => this.#members.has(group));
    if (view && this.#groups.size > 0 && !isLoneLeader) {
      const inGroups = view.all().flatMap(({ pid, group }) => (this.#groups.has(group) ? pid : []));
      this.#addWithDescendants(view, inGroups);
    }
    return [...this.#members.keys()];
  }

  /** The first process, and those below it that have the same stdout. Empty where that is costly to find out. */
  stdoutWriters(): { pid: number; startKey: string }[] {
    const lookups = this.#os.fastLookups;
    if (!lookups || !this.scan()) return [];
    const members = [...this.#members].map(([pid, startKey]) => ({ pid, startKey, stdout: lookups.stdoutOf(pid) }));
    return members.filter(({ stdout }) => stdout === members[0]?.stdout);
  }

  /** The resident bytes of all its processes. */
  memory(): number {
    const view = this.scan();
    return [...this.#members.keys()].reduce((sum, pid) => sum + (view?.memoryOf(pid) ?? 0), 0);
  }

  signal(signal: 'SIGTERM' | 'SIGKILL'): void {
    for (const target of this.#targets()) {
      // A stopped process handles no signal until it is continued.
      if (sendSignal(target, signal)) sendSignal(target, 'SIGCONT');
    }
  }

  #targets(): number[] {
    const view = this.scan();
    if (this.#startedByUs) return this.hasLiveGroup ? this.groups.map((group) => -group) : [];
    return view ? [...this.#members.keys()] : [];
  }

  /** Resolves to the pids that are still running, as soon as there are none or the time is up. */
  async waitForExit(timeoutMs: number, abort?: AbortSignal): Promise<number[]> {
    const deadline = performance.now() + timeoutMs;
    let survivors = this.survivors();
    while (survivors.length > 0 && performance.now() < deadline && !abort?.aborted) {
      await delay(this.#os.fastLookups ? POLL_MS.fast : POLL_MS.slow);
      survivors = this.survivors();
    }
    return survivors;
  }

  /** Sends SIGTERM, then SIGKILL to what outlasts the grace period. Resolves to the pids that outlast that too. */
  async end(graceMs: number): Promise<number[]> {
    this.signal('SIGTERM');
    await this.waitForExit(graceMs);
    this.signal('SIGKILL');
    return this.waitForExit(graceMs);
  }
}
