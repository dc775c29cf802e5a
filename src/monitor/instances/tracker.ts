import type { Files } from '../../files/files.js';
import type { Host } from '../../model/host.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { RawEvent } from '../../model/observations.js';
import type { Wrapper } from '../../supervisor/reader/wrappers.js';
import type { AgentLogs } from '../agents/logs.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import { ConnectionTracker } from './connection-tracker.js';
import { ListenerTracker } from './listeners.js';
import { OrphanTracker } from './orphans.js';
import { ProcessMatcher } from './process-matcher.js';
import { type TrackedInstance, NO_INSTANCES, type TrackedServer } from './tracked-server.js';
import type { TrackingPass } from './tracking-pass.js';
import { trackUnmatchedWrappers } from './wrapped.js';
import type { FoundAgent } from '../agents/finder.js';

type TrackerDependencies = {
  readonly host: Host;
  readonly table: ProcessTable;
  readonly files: Files;
  readonly logs: AgentLogs;
  readonly report: (rawEvent: RawEvent) => void;
};

/** Finds each server's instances: under an agent, under a wrapper, listening on a local port, or orphaned. */
export class InstanceTracker {
  readonly #deps: TrackerDependencies;
  readonly #connections: ConnectionTracker;
  readonly #listeners: ListenerTracker;
  readonly #orphans: OrphanTracker;
  #tracked = new Map<string, TrackedServer>();
  /** When the next grace period ends. A poll is due then, even if nothing has changed. */
  dueAt: number | undefined;

  constructor(deps: TrackerDependencies) {
    const { host, table, files, logs } = deps;
    const matcher = new ProcessMatcher(table, files);
    this.#deps = deps;
    this.#connections = new ConnectionTracker(table, matcher, logs);
    this.#listeners = new ListenerTracker(host, table, files);
    this.#orphans = new OrphanTracker(host, table, matcher);
  }

  get searching(): boolean {
    return this.#listeners.searching;
  }

  of(serverId: string): TrackedServer {
    return this.#tracked.get(serverId) ?? NO_INSTANCES;
  }

  instances(): TrackedInstance[] {
    return [...this.#tracked.values()].flatMap(({ instances }) => instances);
  }

  /** The processes to read again at every poll. A wrapper that answers reports on its own tree. */
  pids(): number[] {
    return this.instances().flatMap(({ top, tree, wrapper }) => [
      top.parentPid,
      ...(wrapper?.answering ? [] : tree.map(({ row }) => row.pid)),
    ]);
  }

  async track(
    agents: readonly FoundAgent[],
    allAgents: readonly FoundAgent[],
    configuredServers: readonly ConfiguredServer[],
    wrappers: readonly Wrapper[],
    skipGracePeriod: boolean,
  ): Promise<void> {
    const { host, table, report } = this.#deps;
    const tracked = new Map<string, TrackedServer>();
    const deadlines: number[] = [];
    const pass: TrackingPass = {
      now: host.now(),
      skipGracePeriod,
      agents,
      agentPids: new Set(allAgents.map(({ process }) => process.pid)),
      wrappers: new Map(wrappers.filter(({ alive }) => alive).map((wrapper) => [wrapper.pid, wrapper])),
      resultFor: ({ registered: { id } }) => {
        const found = tracked.get(id) ?? { instances: [], missingInstances: [] };
        tracked.set(id, found);
        return found;
      },
      wakeAt: (time) => deadlines.push(time),
      report,
    };
    this.#connections.track(configuredServers, pass);
    trackUnmatchedWrappers(configuredServers, table, pass);
    await this.#listeners.track(configuredServers, pass);
    await this.#orphans.track(configuredServers, pass);
    this.#tracked = tracked;
    this.dueAt = deadlines.length > 0 ? Math.min(...deadlines) : undefined;
  }
}
