// What the panes list: the servers that pass the filter, in order, with their findings.
import { CLIENT_IDS, CLIENT_TITLES, type ClientId } from '../../model/client.js';
import { groupBy } from '../../model/group-by.js';
import { shortPath } from '../../model/paths.js';
import { bySeverity } from '../../model/rules.js';
import type { Event, Finding, Server, Snapshot } from '../../model/snapshot.js';
import { type Scroll, scrollOf } from '../sizing/window.js';
import { clamp } from '../sizing/measure.js';

export type TableRow =
  { readonly kind: 'server'; readonly server: Server } | { readonly kind: 'heading'; readonly title: string };

export type ServerList = {
  /** Worst first. */
  readonly servers: readonly Server[];
  /** For the overview: one row for each server. */
  readonly flatRows: readonly TableRow[];
  /** For the panes: under a heading for each client, when there are several. */
  readonly groupedRows: readonly TableRow[];
  /** How many of those there are with no filter. The layout goes by this, so that typing does not change it. */
  readonly unfilteredRows: number;
  /** Every client that has a server, whatever the filter. */
  readonly clients: readonly ClientId[];
  readonly severalProjects: boolean;
  /** Worst first. */
  readonly findingsOf: (server: Server) => readonly Finding[];
  /** Findings that belong to no server, such as a config file that does not parse. Worst first. */
  readonly fileFindings: readonly Finding[];
  readonly passesFilter: (event: Event) => boolean;
};

/** The servers in the order of `earlier`, with new ones at the end. */
export function keepOrder(servers: readonly Server[], earlier: readonly Server[]): Server[] {
  const places = new Map(earlier.map(({ id }, index) => [id, index]));
  const place = ({ id }: Server): number => places.get(id) ?? earlier.length;
  return servers.toSorted((a, b) => place(a) - place(b));
}

export const clientsOf = (server: Server): ClientId[] => [server.client, ...server.sharedWith];

const rowOf = (server: Server): TableRow => ({ kind: 'server', server });

function grouped(servers: readonly Server[]): TableRow[] {
  const groups = [...groupBy(servers, ({ client }) => CLIENT_TITLES[client])];
  if (groups.length < 2) return servers.map(rowOf);
  return groups.flatMap(([title, members]): TableRow[] => [{ kind: 'heading', title }, ...members.map(rowOf)]);
}

export function listServers(
  snapshot: Snapshot,
  ordered: readonly Server[],
  filter: string,
  client?: ClientId,
): ServerList {
  const words = filter.toLowerCase().split(' ').filter(Boolean);
  const matches = (texts: readonly string[]): boolean =>
    words.every((word) => texts.some((text) => text.toLowerCase().includes(word)));
  const present = new Set(ordered.flatMap(clientsOf));
  const clients = [...new Set([...CLIENT_IDS, ...present])].filter((id) => present.has(id));
  const severalProjects = new Set(ordered.map(({ project }) => project)).size > 1;
  // What every row has in common is not searched: in ~/code/api, `api` would otherwise match them all.
  const searched = (server: Server): string[] => [
    server.name,
    ...(clients.length > 1 ? clientsOf(server).flatMap((id) => [id, CLIENT_TITLES[id]]) : []),
    ...(severalProjects ? [shortPath(server.project, snapshot.home)] : []),
  ];
  const servers = ordered.filter(
    (server) => (!client || clientsOf(server).includes(client)) && matches(searched(server)),
  );

  const known = new Set<string | null>(ordered.map(({ id }) => id));
  const listed = new Set<string | null>(servers.map(({ id }) => id));
  const findings = snapshot.findings.toSorted(bySeverity);
  const byServer = groupBy(findings, ({ serverId }) => serverId);
  const flatRows = servers.map(rowOf);

  return {
    servers,
    flatRows,
    groupedRows: client ? flatRows : grouped(servers),
    unfilteredRows: grouped(ordered).length,
    clients,
    severalProjects,
    findingsOf: ({ id }) => byServer.get(id) ?? [],
    fileFindings: findings.filter(({ serverId }) => !known.has(serverId)),
    passesFilter: ({ serverId, server, message }) =>
      known.has(serverId) ? listed.has(serverId) : !client && matches([server ?? message]),
  };
}

export function serversIn(rows: readonly TableRow[]): Server[] {
  return rows.flatMap((row) => (row.kind === 'server' ? row.server : []));
}

/** The window nearest to `top` that has the selected server in it, with its heading if it is the first under one. */
export function scrollToServer(rows: readonly TableRow[], id: string | undefined, top: number, page: number): Scroll {
  const at = rows.findIndex((row) => row.kind === 'server' && row.server.id === id);
  const first = rows[at - 1]?.kind === 'heading' && page > 1 ? at - 1 : at;
  return scrollOf(clamp(top, at - page + 1, first), rows.length, page);
}
