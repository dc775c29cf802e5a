// Everything that looks at the machine. A poll runs them in order: wrappers, processes, agents, configs, logs, instances.
// Each does only as much as has changed. Probes are slow, so they run in the background between polls.
import { Files } from '../files/files.js';
import { agentName } from '../model/agent-name.js';
import type { Event } from '../model/snapshot.js';
import { processKey } from '../model/process.js';
import { ProcessTable } from '../os/process-table.js';
import { UsageMeter } from '../os/usage.js';
import type { RawEvent } from '../model/observations.js';
import { recordOfKill } from '../model/wrapper-history.js';
import { type Wrapper, Wrappers } from '../supervisor/reader/wrappers.js';
import { CodeServerFinder } from './agents/code-servers.js';
import { AgentLogs } from './agents/logs.js';
import { AgentFinder, type FoundAgent } from './agents/finder.js';
import { type WatchScope, watchScopeOf } from './config/watch-scope.js';
import { EventReporter } from './event-reporter.js';
import { InstanceTracker } from './instances/tracker.js';
import type { MonitorOptions } from './options.js';
import type { LoadedConfig } from './config/loader.js';
import { ConfigWatcher } from './config/watcher.js';
import { SourceInspector } from './source-inspector.js';
import { timeSlice } from './time-slice.js';
import type { Timeline } from './timeline.js';
import { ProbeScheduler } from './tools/probe-scheduler.js';
import { ProbePermissions } from './tools/permissions.js';
import { ProgramUse } from './tools/program-use.js';
import { SurvivalCheck } from './tools/survival.js';
import { ProbePlans } from './tools/probe-plans.js';
import { WrapperEventQueue } from './instances/wrapper-events.js';

export type PollOptions = {
  /** Read every process and file again, whatever seems unchanged. */
  readonly thorough?: boolean;
  /** Report a missing process at once: a one-shot command has no later poll. */
  readonly skipGracePeriod?: boolean;
};

export class Collectors {
  readonly table: ProcessTable;
  readonly wrappers: Wrappers;
  readonly logs: AgentLogs;
  readonly tracker: InstanceTracker;
  readonly plans: ProbePlans;
  readonly probes: ProbeScheduler;
  readonly permissions: ProbePermissions;
  readonly survival: SurvivalCheck;
  readonly sources: SourceInspector;
  readonly events: EventReporter;
  readonly timeline: Timeline;
  readonly usage: UsageMeter;

  readonly #options: MonitorOptions;
  readonly #agentFinder: AgentFinder;
  readonly #codeServers: CodeServerFinder;
  readonly #configWatcher: ConfigWatcher;
  readonly #wrapperEvents = new WrapperEventQueue();
  /** Session files and log folders. They change all the time, so they are watched apart from the configs. */
  readonly #sessionFiles = new Files();
  readonly #parsing = new AbortController();
  /** The ids of the servers that have failed on a lock or a port since the scheduler last asked. */
  readonly #hitLock = new Set<string>();
  /** Every live agent, in the watch scope or not: as found, and with the servers that it was given in code. */
  #foundAgents: readonly FoundAgent[] = [];
  #allAgents: readonly FoundAgent[] = [];
  #lastWrappers: readonly Wrapper[] | undefined;
  #inspectedConfig: LoadedConfig | undefined;
  #scope: WatchScope = { projects: [], agents: [], key: '' };

  /** `changed` is called when something happens between polls. `poll` runs one. */
  constructor(
    options: MonitorOptions,
    changed: () => void,
    onEvent: (event: Event) => void,
    poll: () => Promise<void>,
  ) {
    const { host } = options;
    const report = (event: RawEvent): void => this.#report(event);
    const files = new Files();
    this.#options = options;
    this.events = new EventReporter(options, onEvent, {
      agents: () => this.#allAgents,
      servers: () => this.config.configuredServers,
      logs: () => this.logs,
    });
    this.timeline = this.events.timeline;
    this.table = new ProcessTable(host);
    this.usage = new UsageMeter(host, this.table);
    this.wrappers = new Wrappers(host, {
      changed,
      event: (wrapper, event) => {
        this.#wrapperEvents.add(wrapper, event);
        changed();
      },
      killed: (wrapper, last) => this.events.history.add(recordOfKill(wrapper, last, host)),
    });
    this.logs = new AgentLogs(host, report);
    this.plans = new ProbePlans(host.home);
    this.permissions = new ProbePermissions(host);
    const { table, logs, wrappers, plans, permissions } = this;
    this.#agentFinder = new AgentFinder(host, table);
    this.#codeServers = new CodeServerFinder(host, table);
    this.#configWatcher = new ConfigWatcher(options, files, this.#parsing.signal);
    this.tracker = new InstanceTracker({ host, table, files, logs, report });
    const use = new ProgramUse({
      host,
      table,
      files,
      tracker: this.tracker,
      agents: () => this.#allAgents,
      serversRunning: (program) => plans.serversRunning(program, this.config.configuredServers),
    });
    const nameOf = (pid: number): string =>
      agentName(
        this.#allAgents.map(({ process, label }) => ({ pid: process.pid, label })),
        pid,
      );
    this.survival = new SurvivalCheck({ host, table, logs, use, permissions, poll, report, agentName: nameOf });
    this.probes = new ProbeScheduler(options, {
      wrappers,
      plans,
      use,
      permissions,
      survival: this.survival,
      report,
      changed,
    });
    this.sources = new SourceInspector(files, changed, this.#parsing.signal);
  }

  /** The live agents in the watch scope. */
  get agents(): readonly FoundAgent[] {
    return this.#scope.agents;
  }

  get config(): LoadedConfig {
    return this.#configWatcher.config;
  }

  /** One poll. Resolves to whether the snapshot may have changed. */
  async collect({ thorough = false, skipGracePeriod = false }: PollOptions): Promise<boolean> {
    const { tracker } = this;
    const pause = timeSlice();
    const permissionsChanged = this.#options.probing !== 'never' && this.permissions.refresh();
    await this.wrappers.poll();
    const wrappers = this.wrappers.list();
    const processesChanged = await this.#readProcesses(wrappers, thorough);
    await pause();

    const sessionsChanged = this.#sessionFiles.changed();
    const findAgents = processesChanged || sessionsChanged || thorough;
    if (findAgents) this.#foundAgents = await this.#agentFinder.find(this.#sessionFiles, wrappers, thorough);
    const allAgents = this.#codeServers.addTo(this.#foundAgents);
    if (allAgents !== this.#allAgents) await this.#finishEndedAgents(allAgents);
    if (allAgents !== this.#allAgents) this.#scope = watchScopeOf(this.#options, allAgents);
    this.#allAgents = allAgents;
    const isRunning = (id: string): boolean => tracker.of(id).instances.length > 0;
    const configLoaded = await this.#configWatcher.refresh(this.#scope, isRunning, thorough);
    const { configuredServers, clientConfigs } = this.config;
    await pause();

    if (configLoaded || sessionsChanged) {
      // `forgetUnused` stops watching whatever has not been read since its last call, and `find` reads the session files.
      if (!findAgents) await this.#agentFinder.find(this.#sessionFiles, wrappers);
      const servers = configuredServers.map(({ registered }) => registered);
      this.logs.follow(this.#sessionFiles, this.agents, clientConfigs, servers);
      this.#sessionFiles.forgetUnused();
    }
    const logsChanged = await this.logs.read();
    await pause();

    const graceEnded = tracker.dueAt !== undefined && this.#options.host.now() >= tracker.dueAt;
    const changed = processesChanged || configLoaded || logsChanged || graceEnded;
    const instanceCount = tracker.instances().length;
    if (changed || tracker.searching)
      await tracker.track(this.agents, allAgents, configuredServers, wrappers, skipGracePeriod);
    await pause();

    for (const event of this.#wrapperEvents.take(configuredServers, tracker, allAgents)) {
      this.#noteLock(event.entry.cause, event.server?.registered.id);
      this.events.reportWrapperEvent(event);
    }
    return changed || sessionsChanged || permissionsChanged || tracker.instances().length !== instanceCount;
  }

  /** Starts the slow work that is due. Kept apart from `collect`, so that the first frame need not wait for it. */
  startProbes(): void {
    const { config } = this;
    this.probes.startDue(
      config.shown,
      (id) => this.tracker.of(id),
      (id) => this.#hitLock.delete(id),
    );
    for (const id of this.#hitLock)
      if (!config.shown.some(({ registered }) => registered.id === id)) this.#hitLock.delete(id);
    if (this.#inspectedConfig !== config) this.sources.update(config.shown);
    this.#inspectedConfig = config;
  }

  /** Samples each instance's CPU and memory. */
  measure(): void {
    this.usage.sample(this.tracker.instances().map(({ tree }) => tree.map(({ row }) => row)));
  }

  /** Ends the parsers that are still at work on whitelists and source code. */
  stopParsing(): void {
    this.#parsing.abort();
  }

  /** Resolves to whether any process or wrapper has changed. */
  async #readProcesses(wrappers: readonly Wrapper[], thorough: boolean): Promise<boolean> {
    // A dead wrapper keeps its pid until its agent reaps it, so its state must be read again.
    const dead = wrappers.flatMap(({ alive, pid }) => (alive ? [] : pid));
    const watched = new Set([...this.tracker.pids(), ...this.#allAgents.map(({ process }) => process.pid), ...dead]);
    const changed = (await this.table.refresh(thorough ? undefined : watched)) || wrappers !== this.#lastWrappers;
    this.#lastWrappers = wrappers;
    return changed;
  }

  /** A server often dies moments before its agent quits, so the agent's log is read once more before it is let go. */
  async #finishEndedAgents(live: readonly FoundAgent[]): Promise<void> {
    const keys = new Set(live.map(({ process }) => processKey(process)));
    const ended = this.agents.filter(({ process }) => !keys.has(processKey(process)));
    if (ended.length === 0) return;
    await this.logs.read();
    this.events.agentsEnded(ended, this.tracker);
  }

  #report(event: RawEvent): void {
    this.#noteLock(event.cause, event.serverId);
    this.events.report(event);
  }

  #noteLock(cause: RawEvent['cause'], serverId: string | null | undefined): void {
    if (cause === 'port-or-lock' && serverId) this.#hitLock.add(serverId);
  }
}
