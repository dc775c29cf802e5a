import { isDeepStrictEqual } from 'node:util';
import { age } from '../../model/age.js';
import type { Server, Snapshot } from '../../model/snapshot.js';

/** A server as far as the panes show it: times as ages, no history of memory, and no evidence for a connection that works. */
function asShown({ tools, probe, instances, connections, ...rest }: Server, now: number): unknown {
  return {
    ...rest,
    connections: connections.map((one) => (one.state === 'ok' ? one.agentPid : { ...one, since: undefined })),
    tools: tools && { ...tools, at: age(tools.at, now) },
    probe: { ...probe, at: probe.at && age(probe.at, now) },
    instances: instances.map((instance) => ({ ...instance, history: instance.history.map(({ cpu }) => cpu) })),
  };
}

/**
 * Whether the panes would show two snapshots alike. A quiet server is listed and measured every ten seconds, which
 * makes a new snapshot each time, and rendering those would be most of an idle monitor's CPU.
 */
export function looksTheSame(a: Snapshot, b: Snapshot, now: number): boolean {
  const [first, second] = [a, b].map((snapshot) => ({
    ...snapshot,
    takenAt: undefined,
    servers: snapshot.servers.map((server) => asShown(server, now)),
  }));
  return isDeepStrictEqual(first, second);
}
