import { type ProcessRow, processKey } from '../model/process.js';
import type { Instance } from '../model/snapshot.js';

const HISTORY = 12;
/** An idle server's memory wanders by less than this. Following that would cost a frame every ten seconds, for ever. */
const STEADY = 0.03;

export type Usage = Pick<Instance, 'cpu' | 'memory' | 'history'>;

export const UNMEASURED: Usage = { cpu: null, memory: null, history: [] };

/** CPU and memory of whole trees, by the process at the top of each. */
export class UsageMeter {
  #usage = new Map<string, Usage>();

  of(top: ProcessRow): Usage {
    return this.#usage.get(processKey(top)) ?? UNMEASURED;
  }

  /** Await each call before the next: overlapping calls make pidusage open every file twice. */
  async sample(trees: readonly (readonly ProcessRow[])[]): Promise<void> {
    const pids = trees.flatMap((tree) => tree.map(({ pid }) => pid));
    const next = new Map<string, Usage>();
    if (pids.length > 0) {
      // It would otherwise warn on the console, over the screen. Its `clear` leaks descriptors, so we let entries expire.
      process.env.PIDUSAGE_SILENT = '1';
      const { default: pidusage } = await import('pidusage');
      const stats = await pidusage(pids).catch(() => undefined);
      for (const tree of trees) {
        const [top] = tree;
        const found = tree.flatMap(({ pid }) => stats?.[pid] ?? []);
        if (!top || found.length === 0) continue;
        const before = this.of(top);
        const cpu = Math.round(found.reduce((sum, one) => sum + (one.cpu > 0 ? one.cpu : 0), 0));
        const measured = found.reduce((sum, one) => sum + one.memory, 0);
        const memory = before.memory && Math.abs(measured / before.memory - 1) < STEADY ? before.memory : measured;
        // CPU is a difference between two samples, so the first has none.
        next.set(processKey(top), {
          cpu: before === UNMEASURED ? null : cpu,
          memory,
          history: [...before.history, { cpu, memory }].slice(-HISTORY),
        });
      }
    }
    this.#usage = next;
  }
}
