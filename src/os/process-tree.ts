import { sendSignal } from './signals.js';
import { type ProcessView, viewProcesses } from './process-view.js';

/**
 * A server and everything that it has started. The server leads a process group, which covers most of that; a child
 * that leaves the group, as a browser does, has to be seen while its parent lives, so the tree is looked over often.
 */
export class ProcessTree {
  readonly #platform: NodeJS.Platform;
  /** Each process's start time, by pid. */
  #members = new Map<number, string>();
  /** The start time of each group's leader, where it was seen. */
  readonly #groups = new Map<number, string | undefined>();

  constructor(leader: number, platform: NodeJS.Platform) {
    this.#platform = platform;
    this.#groups.set(leader, undefined);
  }

  get groups(): number[] {
    return [...this.#groups.keys()];
  }

  /** An empty group is forgotten at once, since its number is free for a stranger to take. */
  get isAlive(): boolean {
    for (const group of this.#groups.keys()) if (!sendSignal(-group, 0)) this.#groups.delete(group);
    return this.#groups.size > 0;
  }

  survey(): ProcessView {
    const view = viewProcesses(this.#platform);
    for (const [group, start] of this.#groups) {
      const current = view.get(group)?.start;
      if (start !== undefined && current !== undefined && current !== start) this.#groups.delete(group);
    }
    const survivors = [...this.#members].filter(([pid, start]) => view.get(pid)?.start === start).map(([pid]) => pid);
    const pids = new Set([...(this.isAlive ? this.groups : []), ...survivors]);
    this.#members = new Map();
    for (const pid of pids) {
      const facts = view.get(pid);
      if (!facts) continue;
      this.#members.set(pid, facts.start);
      // The server has a session of its own, and no process can join a group in another: every group here is ours.
      this.#groups.set(facts.group, this.#groups.get(facts.group) ?? view.get(facts.group)?.start);
      for (const child of view.childrenOf(pid)) pids.add(child);
    }
    return view;
  }

  memory(): number {
    const view = this.survey();
    return [...this.#members.keys()].reduce((sum, pid) => sum + view.memoryOf(pid), 0);
  }

  signal(signal: 'SIGTERM' | 'SIGKILL'): void {
    if (!this.isAlive) return;
    this.survey();
    for (const group of this.#groups.keys()) {
      // A stopped process handles no signal until it runs again.
      if (sendSignal(-group, signal)) sendSignal(-group, 'SIGCONT');
    }
  }
}
