// What the panes list: the servers that pass the filter, in order, with their findings and events.
import { CLIENT_IDS, CLIENT_TITLES, type ClientId } from '../model/client.js';
import { groupBy } from '../model/group-by.js';
import { shortPath } from '../model/paths.js';
import { bySeverity } from '../model/rules.js';
import type { Event, Finding, Server, Snapshot } from '../model/snapshot.js';

export type Listing =
  { readonly kind: 'server'; readonly server: Server } | { readonly kind: 'client'; readonly client: ClientId };

export type Lineup = {
  readonly servers: readonly Server[];
  /** The servers, under a heading for each client when there are several. */
  readonly listings: readonly Listing[];
  /** Every client that has a server, whatever the filter. */
  readonly clients: readonly ClientId[];
  readonly severalProjects: boolean;
  /** Worst first. */
  readonly findingsOf: (server: Server) => readonly Finding[];
  /** Findings that no row carries, such as a config file that does not parse. */
  readonly general: readonly Finding[];
  /** Newest first. */
  readonly events: readonly Event[];
};

/** The servers in the order of `earlier`, with new ones at the end. */
export function heldOrder(servers: readonly Server[], earlier: readonly Server[]): Server[] {
  const places = new Map(earlier.map(({ id }, index) => [id, index]));
  const place = ({ id }: Server): number => places.get(id) ?? earlier.length;
  return servers.toSorted((a, b) => place(a) - place(b));
}

const clientsOf = (server: Server): ClientId[] => [server.client, ...server.sharedWith];

export function lineupOf(snapshot: Snapshot, ordered: readonly Server[], filter: string, client?: ClientId): Lineup {
  const words = filter.toLowerCase().split(' ').filter(Boolean);
  const matches = (texts: readonly string[]): boolean =>
    words.every((word) => texts.some((text) => text.toLowerCase().includes(word)));
  const clients = CLIENT_IDS.filter((id) => ordered.some((server) => clientsOf(server).includes(id)));
  const severalProjects = new Set(ordered.map(({ project }) => project)).size > 1;
  // What every row has in common is not searched: in ~/code/api, `api` would otherwise match them all.
  const searched = (server: Server): string[] => [
    server.name,
    ...(clients.length > 1 ? clientsOf(server).flatMap((id) => [id, CLIENT_TITLES[id]]) : []),
    ...(severalProjects ? [shortPath(server.project, snapshot.home)] : []),
  ];
  const narrowed = words.length > 0 || client !== undefined;
  const shown = narrowed
    ? ordered.filter((server) => (!client || clientsOf(server).includes(client)) && matches(searched(server)))
    : ordered;

  const groups = [...groupBy(shown, (server) => client ?? server.client)];
  const listings = groups.flatMap(([id, servers]): Listing[] => [
    ...(groups.length > 1 ? [{ kind: 'client', client: id } as const] : []),
    ...servers.map((server) => ({ kind: 'server', server }) as const),
  ]);

  const known = new Set<string | null>(ordered.map(({ id }) => id));
  const visible = new Set<string | null>(shown.map(({ id }) => id));
  const findings = snapshot.findings.toSorted(bySeverity);
  const byServer = groupBy(findings, ({ serverId }) => serverId);
  const passes = ({ serverId, server, message }: Event): boolean =>
    known.has(serverId) ? visible.has(serverId) : !client && matches([server ?? message]);

  return {
    servers: groups.flatMap(([, servers]) => servers),
    listings,
    clients,
    severalProjects,
    findingsOf: ({ id }) => byServer.get(id) ?? [],
    general: findings.filter(({ serverId }) => !known.has(serverId)),
    events: (narrowed ? snapshot.events.filter(passes) : snapshot.events).toReversed(),
  };
}
