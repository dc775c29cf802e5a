// The rows of the list of hosts: one for each snapshot file, with its servers under it.
import { CLIENT_TITLES } from '../../model/client.js';
import { type Fleet, type FleetEntry, projectsOf } from '../../model/fleet/fleet.js';
import { groupBy } from '../../model/group-by.js';
import { bySeverity } from '../../model/rules.js';
import type { Finding, Server } from '../../model/snapshot.js';
import { worstFirst } from '../../model/verdict.js';
import { clientsOf } from './server-list.js';

export type FleetRow = {
  readonly key: string;
  readonly entry: FleetEntry;
  /** Absent in the row of the file itself. */
  readonly server?: Server;
  /** Worst first. */
  readonly findings: readonly Finding[];
};

/** Which servers get a row: all, or those with an error or a warning. A server that the filter names always does. */
export type ServersShown = 'all' | 'troubled';

function serverRows(entry: FleetEntry): FleetRow[] {
  const { file, snapshot, state, findings } = entry;
  if (!snapshot || state === 'replaced') return [];
  const byServer = groupBy(findings.toSorted(bySeverity), ({ serverId }) => serverId);
  return worstFirst(snapshot).map((server) => ({
    key: `${file}\0${server.id}`,
    entry,
    server,
    findings: byServer.get(server.id) ?? [],
  }));
}

const isTroubled = ({ findings }: FleetRow): boolean => findings.some(({ severity }) => severity !== 'info');

/** Each word of the filter must be in the host's name or one of its projects, or else in a server's name or client. */
export function fleetRows(fleet: Fleet, filter: string, shown: ServersShown): FleetRow[] {
  const words = filter.toLowerCase().split(' ').filter(Boolean);
  const notIn = (some: readonly string[], texts: readonly string[]): string[] =>
    some.filter((word) => !texts.some((text) => text.toLowerCase().includes(word)));
  // What every row has in common is not searched: `code` would otherwise match all of Claude Code's servers.
  const entries = fleet.flat();
  const severalProjects = new Set(entries.flatMap(projectsOf)).size > 1;
  const severalClients =
    new Set(entries.flatMap(({ snapshot }) => snapshot?.servers.flatMap(clientsOf) ?? [])).size > 1;
  const serverTexts = (server: Server): string[] => [
    server.name,
    ...(severalClients ? clientsOf(server).flatMap((id) => [id, CLIENT_TITLES[id]]) : []),
  ];

  return entries.flatMap((entry) => {
    const { file, name, findings } = entry;
    const fileRow = { key: file, entry, findings: findings.toSorted(bySeverity) };
    const servers = serverRows(entry);
    const remaining = notIn(words, [name, ...(severalProjects ? projectsOf(entry) : [])]);
    if (remaining.length === 0) return [fileRow, ...(shown === 'all' ? servers : servers.filter(isTroubled))];
    const named = servers.filter(({ server }) => server && notIn(remaining, serverTexts(server)).length === 0);
    return named.length > 0 ? [fileRow, ...named] : [];
  });
}
