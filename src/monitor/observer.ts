// Gathers what the collectors hold into the observations that the rules judge.
import { relative } from 'node:path';
import { groupBy } from '../model/group-by.js';
import { isInside } from '../model/paths.js';
import { processKey } from '../model/process.js';
import { iso } from '../model/time.js';
import { osOf } from '../os/index.js';
import type { Server, Tools } from '../model/snapshot.js';
import {
  type DrillObservation,
  type Observations,
  type RepeatedEvent,
  type RawEvent,
  type EndedByProbe,
  RECENT_MS,
  type ServerObservations,
} from '../model/observations.js';
import { inBaseline } from '../rules/whitelist.js';
import type { Collectors } from './collectors.js';
import { faultOf } from './instances/instance-faults.js';
import { DescriptionCache, describeAgent, describeServer } from './describe.js';
import { unseenWrapperOf } from './instances/unseen-wrapper.js';
import type { TrackedServer } from './instances/tracked-server.js';
import type { MonitorOptions } from './options.js';
import type { ConfiguredServer } from './config/configured-server.js';
import { type AuditResult, Auditor } from './tools/audit.js';
import { LostTools } from './tools/lost-tools.js';
import type { ServerListing } from './tools/probe-scheduler.js';
import type { UsageTracker } from './usage/usage-tracker.js';

export class Observer {
  readonly #options: MonitorOptions;
  readonly #collectors: Collectors;
  readonly #descriptions = new DescriptionCache();
  readonly #auditor = new Auditor();
  readonly #lostTools = new LostTools();
  /** By server id. */
  readonly drills = new Map<string, DrillObservation>();

  /** Set by the first reading of calls. `status` and `hook` never make one. */
  toolUsage: UsageTracker | undefined;

  constructor(options: MonitorOptions, collectors: Collectors) {
    this.#options = options;
    this.#collectors = collectors;
  }

  observe(): Observations {
    const { host, production, gate, servers: selectedServers, whitelists, baseline } = this.#options;
    const { config, agents, timeline, wrappers } = this.#collectors;
    const { shown } = config;
    const now = host.now();
    const liveOwners = new Set([
      ...agents.map(({ process }) => processKey(process)),
      ...wrappers.list().flatMap(({ alive, id }) => (alive ? id : [])),
    ]);
    const isCurrent = ({ at, owner }: RawEvent): boolean =>
      now - at < RECENT_MS && (owner === undefined || liveOwners.has(owner));
    const recentEvents = groupBy(timeline.recentEvents().filter(isCurrent), ({ serverId }) => serverId);
    const deaths = groupBy(timeline.deaths().filter(isCurrent), ({ serverId }) => serverId);
    const servers = shown.map((configured) =>
      this.#observationsOf(
        configured,
        recentEvents.get(configured.registered.id) ?? [],
        deaths.get(configured.registered.id) ?? [],
        now,
      ),
    );
    this.#lostTools.keepOnly(new Set(shown.map(({ registered }) => registered.id)));

    const { issues, required, rules, projects } = config;
    return {
      now,
      home: host.home,
      project: projects[0] ?? host.cwd,
      serviceManager: osOf(host).serviceManager,
      production,
      gate,
      selectedServers,
      agents: agents.map(describeAgent),
      required,
      baseline,
      rules,
      issues,
      servers,
      whitelist: whitelists?.[0]?.file ?? config.whitelist,
    };
  }

  #observationsOf(
    configured: ConfiguredServer,
    recentEvents: readonly RepeatedEvent[],
    deaths: readonly RawEvent[],
    now: number,
  ): ServerObservations {
    const { tracker, probes, logs, usage, sources, timeline, survival } = this.#collectors;
    const { registered, supervisors, isRemote, missingCommand, missingWrapper, removedEntry, settings } = configured;
    const { id, name } = registered;
    const tracked = tracker.of(id);
    const agents = new Set(registered.configs.flatMap(({ agent, winner }) => (agent && winner ? agent : [])));
    const connections = [...agents].map((agent) => ({ agent, connection: logs.connection(agent, name) }));
    const isConnected = connections.some(({ connection }) => connection.state === 'connected');
    const listed = probes.listingOf(configured, tracked, isConnected);
    const audited = this.#auditor.of(configured, listed);
    const tools = this.#toolsOf({ id, name, client: registered.adapter.id }, listed, audited, now);
    return {
      registered,
      server: describeServer(
        configured,
        {
          tracked,
          connections,
          tools,
          usage: this.toolUsage?.of(configured, listed, audited.tools),
          probe: listed.probe,
          usageOf: (top) => usage.of(top),
        },
        this.#descriptions,
      ),
      rules: settings.rules,
      supervisors,
      isRemote,
      missingCommand,
      missingWrapper,
      removedEntry,
      missingInstances: tracked.missingInstances,
      instanceFaults: tracked.instances.flatMap((instance) => {
        const log = connections.find(({ agent }) => agent.process.pid === instance.agentPid)?.connection;
        return faultOf(instance, log, this.#options.host) ?? [];
      }),
      endedByProbe: survival.ended().filter((ended) => ended.serverId === id && !this.#isOver(ended, tracked, now)),
      connections,
      wrappers: tracked.instances.flatMap(({ wrapper }) => wrapper ?? []),
      unseenWrappers: tracked.instances.flatMap((instance) => unseenWrapperOf(instance, now) ?? []),
      recentEvents,
      deaths,
      diedWith: (at) => timeline.diedWith(id, at),
      audit: audited.audit,
      lastProbe: listed,
      sourceIssues: sources.of(id),
      drill: this.drills.get(id),
      fixFlags: this.#fixFlagsOf(configured),
    };
  }

  #fixFlagsOf({ registered: { entries } }: ConfiguredServer): string[] {
    const { host, trustProject } = this.#options;
    const given = entries.find((entry) => entry.given === 'file');
    if (given) return ['--mcp-config', isInside(host.cwd, given.file) ? relative(host.cwd, given.file) : given.file];
    return trustProject && entries.some(({ scope }) => scope === 'project') ? ['--trust-project', '--shared'] : [];
  }

  /** A one-shot command reports each instance that its probes ended. A live view stops once the agent has the server back, or has gone. */
  #isOver({ at, agentPid }: EndedByProbe, { instances, missingInstances }: TrackedServer, now: number): boolean {
    if (this.#options.probing !== 'paced') return false;
    if (!this.#collectors.table.get(agentPid)) return true;
    if (missingInstances.some((missingInstance) => missingInstance.agentPid === agentPid)) return false;
    const back = instances.some(
      (instance) => instance.agentPid === agentPid && instance.state === 'up' && instance.startedAt > at,
    );
    return back || now - at > RECENT_MS;
  }

  #toolsOf(
    server: Pick<Server, 'id' | 'name' | 'client'>,
    { list, incomplete }: ServerListing,
    { tools }: AuditResult,
    now: number,
  ): Tools | null {
    if (!list || !tools) return null;
    const { source } = list;
    const saved = inBaseline(server, this.#options.baseline)?.tools;
    const present = saved && new Set(tools.offered);
    const sinceBaseline = present ? (saved?.offered.filter((tool) => !present.has(tool)) ?? []) : [];
    // A one-shot command could only compare with the cached list, which may be weeks old. An incomplete list proves no loss.
    const watched =
      this.#options.probing === 'paced' && !incomplete
        ? this.#lostTools.lost(server.id, source, tools.offered, now)
        : [];
    return { ...tools, source, at: iso(list.at), lost: incomplete ? [] : [...new Set([...sinceBaseline, ...watched])] };
  }
}
