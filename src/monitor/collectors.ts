// One round of looking: wrappers, processes, agents, files, logs and probes, each only as far as something changed.
import { Files } from '../files/files.js';
import type { WrapperEvent, WrapperIdentity } from '../model/journal.js';
import { agentName } from '../model/agent-name.js';
import type { Event } from '../model/snapshot.js';
import { ProcessTable } from '../os/process-table.js';
import { UsageMeter } from '../os/usage.js';
import type { RawEvent } from '../model/observations.js';
import { type Wrapper, Wrappers } from '../supervisor/reader/wrappers.js';
import { AgentLogs } from './agent-logs.js';
import { AgentFinder, type FoundAgent } from './agents.js';
import { type WatchScope, watchScopeOf } from './watch-scope.js';
import { InstanceTracker } from './instances/tracker.js';
import { rawEventOf, serverOfWrapper } from './instances/wrapped.js';
import type { MonitorOptions } from './options.js';
import { type ConfiguredServer, type LoadedConfig, ConfigLoader } from './config-loader.js';
import { SourceInspector } from './source-inspector.js';
import { timeSlice } from './time-slice.js';
import { Timeline } from './timeline.js';
import { ProbeScheduler } from './tools/probe-scheduler.js';
import { ProbePermissions } from './tools/permissions.js';
import { ProgramUse } from './tools/program-use.js';
import { SurvivalCheck } from './tools/survival.js';
import { ToolLists } from './tools/tool-lists.js';

/** PATH can gain or lose a command, and time can pass, without any watched file changing. */
const REREAD_MS = { waiting: 10_000, calm: 300_000 };
/** A huge file that a client keeps rewriting gets at most this share of our time. */
const READING_SHARE = 0.2;

export type PollOptions = {
  /** Read every process and file again, whatever seems unchanged. */
  readonly thorough?: boolean;
  /** No second round will follow, so nothing can wait out a grace. */
  readonly skipGracePeriod?: boolean;
};

export class Collectors {
  readonly table: ProcessTable;
  readonly wrappers: Wrappers;
  readonly logs: AgentLogs;
  readonly tracker: InstanceTracker;
  readonly listings: ProbeScheduler;
  readonly permissions: ProbePermissions;
  readonly survival: SurvivalCheck;
  readonly sources: SourceInspector;
  readonly timeline: Timeline;
  readonly usage: UsageMeter;
  config: LoadedConfig = {
    configuredServers: [],
    clientConfigs: [],
    projects: [],
    issues: [],
    required: [],
    rules: {},
    found: new Set(),
    bell: true,
  };
  /** The members that `--server` leaves in. */
  shown: readonly ConfiguredServer[] = [];

  readonly #options: MonitorOptions;
  readonly #report: (rawEvent: RawEvent) => void;
  readonly #finder: AgentFinder;
  readonly #configLoader: ConfigLoader;
  /** Session files and log folders. They change all the time, and must not make us read the configs again. */
  readonly #liveFiles = new Files();
  readonly #reading = new AbortController();
  readonly #lists: ToolLists;
  readonly #exclusive = new Set<string>();
  #wrapperEvents: (readonly [WrapperIdentity, WrapperEvent])[] = [];
  #found: readonly FoundAgent[] = [];
  #seenWrappers: readonly Wrapper[] | undefined;
  #inspected: readonly ConfiguredServer[] | undefined;
  #watchScope: WatchScope = { projects: [], agents: [], unregisteredWrappers: [], key: '' };
  #read = { at: Number.NEGATIVE_INFINITY, tookMs: 0, stale: false };

  /** `changed` is called when something has happened between rounds, and `look` runs a round. */
  constructor(
    options: MonitorOptions,
    changed: () => void,
    onEvent: (event: Event) => void,
    look: () => Promise<void>,
  ) {
    const { host } = options;
    this.#options = options;
    this.timeline = new Timeline(onEvent);
    const report = (rawEvent: RawEvent): void => {
      if (rawEvent.cause === 'port-or-lock' && rawEvent.serverId) this.#exclusive.add(rawEvent.serverId);
      if (options.servers.length === 0 || options.servers.includes(rawEvent.server ?? '')) this.timeline.add(rawEvent);
    };
    const event = (wrapper: WrapperIdentity, news: WrapperEvent): void => {
      this.#wrapperEvents.push([wrapper, news]);
      changed();
    };
    this.table = new ProcessTable(host);
    this.usage = new UsageMeter(host);
    this.wrappers = new Wrappers(host, { changed, event });
    this.#finder = new AgentFinder(host, this.table);
    const files = new Files();
    this.#lists = new ToolLists(options, files, this.#reading.signal);
    this.#configLoader = new ConfigLoader(options, files, this.#lists);
    this.logs = new AgentLogs(host, report);
    this.tracker = new InstanceTracker({
      host,
      table: this.table,
      files: this.#configLoader.files,
      logs: this.logs,
      report,
    });
    const { table, tracker, logs, wrappers } = this;
    const use = new ProgramUse({
      host,
      table,
      tracker,
      files: this.#configLoader.files,
      agents: () => this.#found,
      configuredServersRunning: (program) =>
        this.listings.configuredServersRunning(program, this.config.configuredServers),
    });
    const permissions = new ProbePermissions(host);
    const survival = new SurvivalCheck({
      host,
      table,
      logs,
      use,
      permissions,
      poll: look,
      report,
      agentName: (pid) =>
        agentName(
          this.#found.map(({ process, label }) => ({ pid: process.pid, label })),
          pid,
        ),
    });
    this.permissions = permissions;
    this.survival = survival;
    this.listings = new ProbeScheduler(options, { wrappers, use, permissions, survival, report, changed });
    this.sources = new SourceInspector(this.#configLoader.files, changed, this.#reading.signal);
    this.#report = report;
  }

  get agents(): readonly FoundAgent[] {
    return this.#watchScope.agents;
  }

  /** Resolves to whether anything may look different. */
  async collect({ thorough = false, skipGracePeriod = false }: PollOptions): Promise<boolean> {
    const { tracker } = this;
    const pause = timeSlice();
    const decided = this.#options.probing !== 'never' && (await this.permissions.refresh());
    await this.wrappers.poll();
    const wrappers = this.wrappers.list();
    // A dead wrapper stays in /proc until its agent reaps it.
    const dead = wrappers.flatMap(({ alive, pid }) => (alive ? [] : pid));
    const watched = new Set([...tracker.pids(), ...this.#found.map(({ process }) => process.pid), ...dead]);
    const moved = (await this.table.refresh(thorough ? undefined : watched)) || wrappers !== this.#seenWrappers;
    this.#seenWrappers = wrappers;

    await pause();
    const recorded = this.#liveFiles.changed();
    if (moved || recorded || thorough) this.#found = await this.#finder.find(this.#liveFiles, thorough);
    const reread = await this.#readFiles(wrappers, moved || recorded || thorough, thorough);
    await pause();
    if (reread || recorded) {
      // Only a search for agents marks the session files as still wanted.
      if (!moved && !recorded) await this.#finder.find(this.#liveFiles);
      this.logs.follow(
        this.#liveFiles,
        this.agents,
        this.config.clientConfigs,
        this.config.configuredServers.map(({ registered }) => registered),
      );
      this.#liveFiles.forgetUnused();
    }
    const logged = await this.logs.read();
    await pause();
    const due = tracker.dueAt !== undefined && this.#options.host.now() >= tracker.dueAt;
    const changed = moved || reread || logged || due;
    const before = tracker.instances().length;
    if (changed || tracker.searching)
      await tracker.track(this.agents, this.config.configuredServers, wrappers, skipGracePeriod);
    await pause();
    return this.#placeWrapperEvents() || decided || changed || tracker.instances().length !== before;
  }

  /** Starts the slow work that is due. Kept apart from `collect`, so that the first frame need not wait for it. */
  startProbes(): void {
    this.listings.plan(
      this.shown,
      (id) => this.tracker.of(id),
      (id) => this.#exclusive.delete(id),
    );
    if (this.#inspected !== this.shown) this.sources.update(this.shown);
    this.#inspected = this.shown;
  }

  /** Ends the parsers that are still at work on lists and source. */
  stopReading(): void {
    this.#reading.abort();
  }

  async #readFiles(wrappers: readonly Wrapper[], recast: boolean, thorough: boolean): Promise<boolean> {
    const { host, servers } = this.#options;
    const started = host.now();
    const before = this.#watchScope;
    if (recast) this.#watchScope = watchScopeOf(this.#options, this.table, this.#found, wrappers);
    const { projects, agents, unregisteredWrappers, key } = this.#watchScope;
    const age = Math.abs(started - this.#read.at);
    if (this.#configLoader.files.changed() || this.#lists.takeLateArrival()) this.#read.stale = true;
    const waiting = this.config.configuredServers.some(
      ({ missingCommand: missing, removedEntry: vanished }) => missing ?? vanished,
    );
    const affordable = age * READING_SHARE >= this.#read.tookMs - 100;
    if (
      !thorough &&
      key === before.key &&
      !(this.#read.stale && affordable) &&
      age < REREAD_MS[waiting ? 'waiting' : 'calm']
    )
      return false;
    this.config = await this.#configLoader.read(
      projects,
      agents,
      unregisteredWrappers,
      (id) => this.tracker.of(id).instances.length > 0,
    );
    this.shown = this.config.configuredServers.filter(
      ({ registered }) => servers.length === 0 || servers.includes(registered.name),
    );
    this.#read = { at: host.now(), tookMs: host.now() - started, stale: false };
    return true;
  }

  #placeWrapperEvents(): boolean {
    const events = this.#wrapperEvents;
    if (events.length === 0) return false;
    this.#wrapperEvents = [];
    const { configuredServers } = this.config;
    const owners = new Map(
      configuredServers.flatMap((configured) =>
        this.tracker.of(configured.registered.id).instances.map(({ wrapper }) => [wrapper?.id, configured] as const),
      ),
    );
    for (const [wrapper, event] of events.sort(([, a], [, b]) => a.at - b.at)) {
      const configured = owners.get(wrapper.id) ?? serverOfWrapper(wrapper, configuredServers);
      if (configured) this.#report(rawEventOf(wrapper, event, configured));
    }
    return true;
  }

  async measure(): Promise<void> {
    await this.usage.sample(this.tracker.instances().map(({ tree }) => tree.map(({ row }) => row)));
  }
}
