import { LATENCY_BOUNDS } from '../model/journal.js';
import type { TrackedInstance } from '../monitor/instances/tracked-server.js';

/** Counts by name: `calls`, `failed`, `seconds`, `le:BOUND` and `restart:CAUSE`. */
type Counts = Map<string, number>;

function countsOf({ wrapper, restarts }: TrackedInstance): Counts {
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
export class ServerCounters {
  readonly counts: Counts = new Map();
  #instances = new Map<string, Counts>();

  update(instances: readonly TrackedInstance[]): void {
    // An unwrapped server's restarts are counted for each agent. Keep those counts while no instance is running,
    // or they would be added again when one comes back.
    const keyOf = ({ wrapper, agentPid }: TrackedInstance): string => wrapper?.id ?? `agent ${agentPid}`;
    const kept = instances.length === 0 ? [...this.#instances].filter(([key]) => key.startsWith('agent ')) : [];
    const latest = new Map(kept);
    for (const instance of instances) {
      const counts = new Map(latest.get(keyOf(instance)) ?? this.#instances.get(keyOf(instance)));
      for (const [name, value] of countsOf(instance)) {
        this.counts.set(name, (this.counts.get(name) ?? 0) + Math.max(0, value - (counts.get(name) ?? 0)));
        counts.set(name, value);
      }
      latest.set(keyOf(instance), counts);
    }
    this.#instances = latest;
  }
}
