import type { Host } from '../model/host.js';
import { type ProcessRow, processKey } from '../model/process.js';
import type { Instance } from '../model/snapshot.js';
import type { ProcessTable } from './process-table.js';

const HISTORY_LENGTH = 12;
/** An idle server's memory drifts by less than this share. Reporting the drift would redraw the screen at every sample. */
const MEMORY_TOLERANCE = 0.03;

export type Usage = Pick<Instance, 'cpu' | 'memory' | 'history'>;

export const UNMEASURED: Usage = { cpu: null, memory: null, history: [] };

type CpuReading = { readonly at: number; readonly cpuMs: number };

/** In percent of one core. */
function cpuBetween(earlier: CpuReading, later: CpuReading): number {
  return later.at > earlier.at ? Math.max(0, (100 * (later.cpuMs - earlier.cpuMs)) / (later.at - earlier.at)) : 0;
}

function withSample(before: Usage, cpu: number, measuredMemory: number): Usage {
  const memory =
    before.memory && Math.abs(measuredMemory / before.memory - 1) < MEMORY_TOLERANCE ? before.memory : measuredMemory;
  return {
    // Current CPU use is the difference between two samples, so the first has none.
    cpu: before === UNMEASURED ? null : cpu,
    memory,
    history: [...before.history, { cpu, memory }].slice(-HISTORY_LENGTH),
  };
}

/** Measures the CPU and memory of whole process trees. A tree is looked up by its top process. */
export class UsageMeter {
  readonly #host: Host;
  readonly #table: ProcessTable;
  #usageByTree = new Map<string, Usage>();
  #cpuByProcess = new Map<string, CpuReading>();

  constructor(host: Host, table: ProcessTable) {
    this.#host = host;
    this.#table = table;
  }

  of(top: ProcessRow): Usage {
    return this.#usageByTree.get(processKey(top)) ?? UNMEASURED;
  }

  /** Call after a refresh of the table. Each tree lists its top process first. Trees that are not given are forgotten. */
  sample(trees: readonly (readonly ProcessRow[])[]): void {
    const at = this.#host.now();
    const usageByTree = new Map<string, Usage>();
    const cpuByProcess = new Map<string, CpuReading>();
    for (const tree of trees) {
      let cpu = 0;
      let memory: number | undefined;
      for (const row of tree) {
        const usage = this.#table.usageOf(row.pid);
        if (!usage) continue;
        const reading = { at, cpuMs: usage.cpuMs };
        cpu += cpuBetween(this.#cpuByProcess.get(processKey(row)) ?? { at: row.startedAt, cpuMs: 0 }, reading);
        memory = (memory ?? 0) + usage.memory;
        cpuByProcess.set(processKey(row), reading);
      }
      const [top] = tree;
      if (top && memory !== undefined)
        usageByTree.set(processKey(top), withSample(this.of(top), Math.round(cpu), memory));
    }
    this.#usageByTree = usageByTree;
    this.#cpuByProcess = cpuByProcess;
  }
}
