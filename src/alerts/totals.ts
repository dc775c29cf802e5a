import { LATENCY_BOUNDS } from '../model/journal.js';
import type { Copy } from '../monitor/instances/presence.js';

/** Counts by name: `calls`, `failed`, `seconds`, `le:BOUND` and `restart:CAUSE`. */
type Counts = Map<string, number>;

function countsOf({ wrapper, restarts }: Copy): Counts {
  const status = wrapper?.status;
  if (!status) return new Map(wrapper ? [] : [['restart:unknown', restarts]]);
  const { total, failed, seconds, buckets } = status.calls;
  return new Map([
    ['calls', total],
    ['failed', failed],
    ['seconds', seconds],
    ['restart:crashed', 0],
    ...LATENCY_BOUNDS.map((bound, index): [string, number] => [`le:${bound}`, buckets[index] ?? 0]),
    ...Object.entries(status.restartsByCause).map(([cause, count]): [string, number] => [`restart:${cause}`, count]),
  ]);
}

/** A server's counters. Instances come and go with agents, and a Prometheus counter must never go down. */
export class Totals {
  readonly counts: Counts = new Map();
  #instances = new Map<string, Counts>();

  update(copies: readonly Copy[]): void {
    // An unwrapped instance's restarts are counted for its agent, across its processes; that count outlasts a gap.
    const keyOf = ({ wrapper, agentPid }: Copy): string => wrapper?.id ?? `agent ${agentPid}`;
    const gaps = copies.length === 0 ? [...this.#instances].filter(([key]) => key.startsWith('agent ')) : [];
    const instances = new Map(gaps);
    for (const copy of copies) {
      const counts = new Map(instances.get(keyOf(copy)) ?? this.#instances.get(keyOf(copy)));
      for (const [name, value] of countsOf(copy)) {
        this.counts.set(name, (this.counts.get(name) ?? 0) + Math.max(0, value - (counts.get(name) ?? 0)));
        counts.set(name, value);
      }
      instances.set(keyOf(copy), counts);
    }
    this.#instances = instances;
  }
}
