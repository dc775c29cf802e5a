// A monitor that cannot look must not go on showing what it last saw as if it were true.
import type { Connection, Server, Snapshot } from '../model/snapshot.js';
import { PROBE_FAULT_PREFIX } from './tools/prober.js';

/** These claim that nothing is wrong. A bad state stays, since it is the best that we know. */
const REASSURING_STATES: readonly Server['state'][] = ['up', 'reachable', 'idle'];

function withoutClaims(server: Server, since: string): Server {
  const unverified = ({ agentPid }: Connection): Connection => ({
    agentPid,
    state: 'unverified',
    evidence: 'mcptether itself is failing, so it cannot tell.',
    since,
    next: 'Restart mcptether.',
  });
  return {
    ...server,
    ...(REASSURING_STATES.includes(server.state) && { state: 'unknown', since }),
    connections: server.connections.map((one) => (one.state === 'ok' ? unverified(one) : one)),
  };
}

/** The snapshot with its findings and events, but with no claim that anything works. */
export function markedStale(snapshot: Snapshot, stale: NonNullable<Snapshot['stale']>): Snapshot {
  return { ...snapshot, stale, servers: snapshot.servers.map((server) => withoutClaims(server, stale.since)) };
}

/** Why mcptether itself could not run a probe. An `earlier` reason stands until the probes under way have ended. */
export function probeFault({ servers }: Snapshot, earlier: string | undefined): string | undefined {
  const failed = servers.find(
    ({ probe }) => probe.state === 'skipped' && probe.message?.startsWith(PROBE_FAULT_PREFIX),
  );
  return failed?.probe.message ?? (servers.some(({ probe }) => probe.state === 'running') ? earlier : undefined);
}
