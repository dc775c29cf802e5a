// Whether a server, or a whole snapshot, has earned a tick. The lack of a finding is not enough: a tick needs evidence.
import type { Connection, Server, Snapshot } from './snapshot.js';
import { count } from './text.js';
import { withFallback } from './with-fallback.js';

/** The part of a snapshot that its totals come from. */
export type Diagnosed = Pick<Snapshot, 'servers' | 'findings' | 'stale'> & {
  /** In the totals of several snapshots: the servers of those that are stale. */
  readonly staleServerIds?: ReadonlySet<string>;
};

export type Caveat = 'broken' | 'unverified' | 'not checked';

/** A state from a later release ranks as unverified. */
const RANKS = withFallback<Connection['state'], number>({ broken: 0, unverified: 1, ok: 2 }, () => 1);

function notJudged(agentPid: number): Connection {
  return {
    agentPid,
    state: 'unverified',
    evidence: 'This snapshot has no verdict on the connection.',
    next: 'Run mcptether check on that machine.',
  };
}

/** Worst first. A snapshot saved by release 0.1.0 has no connections, so each agent that ran the server is unverified. */
export function connectionsOf({ connections, instances }: Server): Connection[] {
  if (connections.length > 0) return connections.toSorted((a, b) => RANKS[a.state] - RANKS[b.state]);
  return [...new Set(instances.flatMap(({ agentPid, state }) => (state === 'up' ? (agentPid ?? []) : [])))].map(
    notJudged,
  );
}

/** The state of the server's worst connection. Undefined when no agent has the server. */
export function connectionState(server: Server): Connection['state'] | undefined {
  const state = connectionsOf(server)[0]?.state;
  return state && RANKS[state] === RANKS.unverified ? 'unverified' : state;
}

/** What keeps a tick from a server, apart from its findings. With no agent to ask, only a probe can vouch for it. */
export function caveatOf(server: Server): Caveat | undefined {
  const connection = connectionState(server);
  if (connection === 'broken' || connection === 'unverified') return connection;
  if (server.state === 'off') return undefined;
  if (!server.tools) return 'not checked';
  if (connection === 'ok') return undefined;
  const { state, probe } = server;
  const vouchedFor = ['up', 'idle', 'reachable'].includes(state) && !['failed', 'needs-login'].includes(probe.state);
  return vouchedFor ? undefined : 'not checked';
}

/**
 * What the counts of errors and warnings leave unsaid, such as "2 unverified". A snapshot with no error, no warning
 * and none of these has earned a tick.
 */
export function caveatsOf({ servers, findings, stale }: Diagnosed): string[] {
  if (stale) return ['out of date'];
  const flagged = new Set(findings.flatMap(({ severity, serverId }) => (severity === 'info' ? [] : serverId)));
  const caveats = servers.flatMap((server) => {
    const caveat = caveatOf(server);
    return caveat === 'unverified' || (caveat && !flagged.has(server.id)) ? caveat : [];
  });
  if (caveats.length === 0 && servers.every(({ state }) => state === 'off')) return ['nothing to check'];
  return (['broken', 'unverified', 'not checked'] as const).flatMap((caveat) => {
    const amount = caveats.filter((one) => one === caveat).length;
    return amount > 0 ? count(amount, caveat, caveat) : [];
  });
}

/** 1 with an error finding, and otherwise 0. */
export function exitCodeOf({ findings }: Diagnosed): number {
  return Number(findings.some(({ severity }) => severity === 'error'));
}
