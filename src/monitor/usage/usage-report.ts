// Gathers the servers that `mcptether tools` reports.
import { ADAPTERS } from '../../clients/adapters.js';
import type { SkippedRecords } from '../../files/records/reader.js';
import type { Server } from '../../model/snapshot.js';
import { oneLine } from '../../model/text.js';
import type { ReportedServer } from '../../model/tool-usage.js';
import { answersTo } from '../config/configured-server.js';
import { safePath } from '../describe.js';
import { Monitor } from '../monitor.js';
import type { MonitorOptions } from '../options.js';
import type { CollectedUsage, UnregisteredUsage } from './call-collector.js';
import { costsWithoutEntry, describeUsage } from './describe-usage.js';

export type UsageQuery = {
  /** Only the servers that go by this name. */
  readonly name?: string;
  /** The report covers every folder, and not only `projects`. */
  readonly isEverywhere: boolean;
};

export type UsageReport = {
  readonly servers: readonly ReportedServer[];
  /** The name of every server in those projects, asked for or not. */
  readonly allNames: readonly string[];
  readonly skipped: SkippedRecords;
};

function serversAskedFor(monitor: Monitor, { name }: UsageQuery): Server[] {
  const named = monitor.servers().filter(({ registered }) => name === undefined || answersTo(registered, name));
  const ids = new Set(named.map(({ registered }) => registered.id));
  return monitor.snapshot().servers.filter(({ id }) => ids.has(id));
}

/** One with no active entry is left out, unless it was called or waits for approval. */
function reportRegistered(server: Server, { registered }: CollectedUsage): ReportedServer[] {
  const { id, name, client, project, state, probe, usage } = server;
  const { projects = [], samples = [] } = registered.get(id) ?? {};
  const isWaiting = server.registrations.some((entry) => entry.state === 'unapproved');
  if (!usage || (state === 'off' && samples.length === 0 && !isWaiting)) return [];
  const whyUnlisted = usage.listed ? undefined : probe.message;
  const places = projects.length > 0 ? projects.map(safePath) : [project];
  return [{ name, client, projects: places, registered: true, whyUnlisted, usage }];
}

function reportUnregistered({ name, client, project, recorded }: UnregisteredUsage): ReportedServer {
  const adapter = ADAPTERS.find(({ id }) => id === client);
  const usage = describeUsage(recorded.list && costsWithoutEntry(recorded.list.tools, adapter), recorded, adapter);
  return { name, client, projects: [safePath(project)], registered: false, usage };
}

function isSelected(server: UnregisteredUsage, options: MonitorOptions, { isEverywhere, name }: UsageQuery): boolean {
  const { projects, clients, servers, given = [], usageSince = 0 } = options;
  const { samples, list } = server.recorded;
  return (
    given.length === 0 &&
    (isEverywhere || projects.includes(server.project)) &&
    (clients.length === 0 || clients.includes(server.client)) &&
    (servers.length === 0 || servers.includes(server.name)) &&
    (samples.length > 0 || (list?.at ?? -1) >= usageSince || server.name === name)
  );
}

/** It probes as `check` does. A report on every project spares the servers that have been listed before. */
export async function gatherUsage(options: MonitorOptions, query: UsageQuery): Promise<UsageReport> {
  const toProbe = new Set<string>();
  const monitor = new Monitor({ ...options, shouldProbe: (id) => toProbe.has(id) });
  const sparesListed = query.isEverywhere && query.name === undefined;
  try {
    await monitor.poll({ thorough: true });
    for (const { id, tools } of serversAskedFor(monitor, query)) if (!tools || !sparesListed) toProbe.add(id);
    await monitor.settle();
    const collected = await monitor.readUsage();
    await monitor.poll();
    const others = collected.unregistered.filter((server) => isSelected(server, options, query));
    const servers = [
      ...serversAskedFor(monitor, query).flatMap((server) => reportRegistered(server, collected)),
      ...others.filter(({ name }) => (query.name ?? name) === name).map(reportUnregistered),
    ];
    const entries = monitor.clientConfigs().flatMap(({ resolution }) => resolution.entries);
    return {
      servers: servers.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true })),
      allNames: [...new Set([...entries, ...others].map(({ name }) => oneLine(name)))],
      skipped: collected.skipped,
    };
  } finally {
    await monitor.close();
  }
}
