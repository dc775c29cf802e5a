// What was last seen must not go on being shown as if it were true now.
import type { Connection, Server, Snapshot } from './snapshot.js';

export type Stale = NonNullable<Snapshot['stale']>;
/** What a connection that worked says once nothing vouches for it. */
type UnverifiedWording = Pick<Connection, 'evidence' | 'next'>;

/** These claim that nothing is wrong. A bad state stays, since it is the best that we know. */
const REASSURING_STATES: readonly Server['state'][] = ['up', 'reachable', 'idle'];

function withoutClaims(server: Server, since: string, wording: UnverifiedWording): Server {
  const unverified = ({ agentPid }: Connection): Connection => ({ agentPid, state: 'unverified', since, ...wording });
  return {
    ...server,
    ...(REASSURING_STATES.includes(server.state) && { state: 'unknown', since }),
    connections: server.connections.map((one) => (one.state === 'ok' ? unverified(one) : one)),
  };
}

/** The snapshot with its findings and events, but with no claim that anything works. */
export function withNothingVerified(snapshot: Snapshot, stale: Stale, wording: UnverifiedWording): Snapshot {
  return { ...snapshot, stale, servers: snapshot.servers.map((server) => withoutClaims(server, stale.since, wording)) };
}
