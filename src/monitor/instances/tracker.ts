import type { LiveAgent } from '../../clients/adapter.js';
import type { Files } from '../../files/files.js';
import type { Host } from '../../model/host.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { RawEvent } from '../../model/observations.js';
import type { Wrapper } from '../../supervisor/reader/wrappers.js';
import type { AgentLogs } from '../agent-logs.js';
import type { ConfiguredServer } from '../config-loader.js';
import { AgentServers } from './agent-servers.js';
import { Listeners } from './listeners.js';
import { Orphans } from './orphans.js';
import { Owners } from './ownership.js';
import { type TrackedInstance, NOWHERE, type Presence } from './presence.js';
import type { Round } from './round.js';
import { trackLoneWrappers } from './wrapped.js';

type Sources = {
  readonly host: Host;
  readonly table: ProcessTable;
  readonly files: Files;
  readonly logs: AgentLogs;
  readonly report: (rawEvent: RawEvent) => void;
};

/** Places every process that belongs to a server. */
export class Tracker {
  readonly #sources: Sources;
  readonly #agentServers: AgentServers;
  readonly #listeners: Listeners;
  readonly #orphans: Orphans;
  #presence = new Map<string, Presence>();
  /** When a grace runs out, so that a round is due although nothing has changed. */
  dueAt: number | undefined;

  constructor(sources: Sources) {
    const { host, table, files, logs } = sources;
    const owners = new Owners(table, files);
    this.#sources = sources;
    this.#agentServers = new AgentServers(table, owners, logs);
    this.#listeners = new Listeners(host, table, files);
    this.#orphans = new Orphans(host, table, owners);
  }

  get searching(): boolean {
    return this.#listeners.searching;
  }

  of(serverId: string): Presence {
    return this.#presence.get(serverId) ?? NOWHERE;
  }

  instances(): TrackedInstance[] {
    return [...this.#presence.values()].flatMap(({ instances }) => instances);
  }

  /** The processes whose state we need at every round. A wrapper that answers speaks for its own tree. */
  pids(): number[] {
    return this.instances().flatMap(({ top, tree, wrapper }) => [
      top.parentPid,
      ...(wrapper?.answering ? [] : tree.map(({ row }) => row.pid)),
    ]);
  }

  async track(
    agents: readonly LiveAgent[],
    configuredServers: readonly ConfiguredServer[],
    wrappers: readonly Wrapper[],
    skipGracePeriod: boolean,
  ): Promise<void> {
    const { host, table, report } = this.#sources;
    const presence = new Map<string, Presence>();
    const deadlines: number[] = [];
    const round: Round = {
      now: host.now(),
      skipGracePeriod,
      wrappers: new Map(wrappers.filter(({ alive }) => alive).map((wrapper) => [wrapper.pid, wrapper])),
      presenceOf: ({ registered: { id } }) => {
        const found = presence.get(id) ?? { instances: [], missingInstances: [] };
        presence.set(id, found);
        return found;
      },
      wakeAt: (time) => deadlines.push(time),
      report,
    };
    this.#agentServers.track(agents, configuredServers, round);
    trackLoneWrappers(wrappers, new Set(agents.map(({ process }) => process.pid)), configuredServers, table, round);
    await this.#listeners.track(configuredServers, round);
    await this.#orphans.track(configuredServers, round);
    this.#presence = presence;
    this.dueAt = deadlines.length > 0 ? Math.min(...deadlines) : undefined;
  }
}
