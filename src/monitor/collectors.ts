// One round of looking: wrappers, processes, agents, files, logs and probes, each only as far as something changed.
import { Files } from '../files/files.js';
import type { WrapperEvent, WrapperIdentity } from '../model/journal.js';
import type { Event } from '../model/snapshot.js';
import { ProcessTable } from '../processes/table.js';
import { UsageMeter } from '../processes/usage.js';
import type { Happening } from '../rules/facts.js';
import { type Wrapper, Wrappers } from '../wrappers/wrappers.js';
import { AgentLogs } from './agent-logs.js';
import { AgentFinder, type FoundAgent } from './agents.js';
import { type Cast, castOf } from './cast.js';
import { Tracker } from './instances/tracker.js';
import { happeningOf, memberOf } from './instances/wrapped.js';
import type { MonitorOptions } from './options.js';
import { type Member, type Roll, Roster } from './roster.js';
import { Sources } from './sources.js';
import { timeSlice } from './time-slice.js';
import { Timeline } from './timeline.js';
import { Listings } from './tools/listings.js';
import { ProbePermissions } from './tools/permissions.js';
import { ProgramUse } from './tools/program-use.js';
import { SurvivalCheck } from './tools/survival.js';
import { ToolLists } from './tools/tool-lists.js';

/** PATH can gain or lose a command, and time can pass, without any watched file changing. */
const REREAD_MS = { waiting: 10_000, calm: 300_000 };
/** A huge file that a client keeps rewriting gets at most this share of our time. */
const READING_SHARE = 0.2;

export type Depth = {
  /** Read every process and file again, whatever seems unchanged. */
  readonly thorough?: boolean;
  /** No second round will follow, so nothing can wait out a grace. */
  readonly hasty?: boolean;
};

export class Collectors {
  readonly table: ProcessTable;
  readonly wrappers: Wrappers;
  readonly logs: AgentLogs;
  readonly tracker: Tracker;
  readonly listings: Listings;
  readonly permissions: ProbePermissions;
  readonly survival: SurvivalCheck;
  readonly sources: Sources;
  readonly timeline: Timeline;
  readonly usage = new UsageMeter();
  roll: Roll = {
    members: [],
    views: [],
    projects: [],
    slips: [],
    required: [],
    rules: {},
    found: new Set(),
    bell: true,
  };
  /** The members that `--server` leaves in. */
  shown: readonly Member[] = [];

  readonly #options: MonitorOptions;
  readonly #report: (happening: Happening) => void;
  readonly #finder: AgentFinder;
  readonly #roster: Roster;
  /** Session files and log folders. They change all the time, and must not make us read the configs again. */
  readonly #liveFiles = new Files();
  readonly #reading = new AbortController();
  readonly #lists: ToolLists;
  readonly #exclusive = new Set<string>();
  #wrapperEvents: (readonly [WrapperIdentity, WrapperEvent])[] = [];
  #found: readonly FoundAgent[] = [];
  #seenWrappers: readonly Wrapper[] | undefined;
  #inspected: readonly Member[] | undefined;
  #cast: Cast = { projects: [], agents: [], strangers: [], key: '' };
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
    const report = (happening: Happening): void => {
      if (happening.cause === 'port-or-lock' && happening.serverId) this.#exclusive.add(happening.serverId);
      if (options.servers.length === 0 || options.servers.includes(happening.server ?? ''))
        this.timeline.add(happening);
    };
    const event = (wrapper: WrapperIdentity, news: WrapperEvent): void => {
      this.#wrapperEvents.push([wrapper, news]);
      changed();
    };
    this.table = new ProcessTable(host);
    this.wrappers = new Wrappers(host, { changed, event });
    this.#finder = new AgentFinder(host, this.table);
    const files = new Files();
    this.#lists = new ToolLists(options, files, this.#reading.signal);
    this.#roster = new Roster(options, files, this.#lists);
    this.logs = new AgentLogs(host, report);
    this.tracker = new Tracker({ host, table: this.table, files: this.#roster.files, logs: this.logs, report });
    const { table, tracker, logs, wrappers } = this;
    const use = new ProgramUse({
      host,
      table,
      tracker,
      files: this.#roster.files,
      agents: () => this.#found,
      membersRunning: (program) => this.listings.membersRunning(program, this.roll.members),
    });
    const permissions = new ProbePermissions(host);
    const survival = new SurvivalCheck({ host, table, logs, use, permissions, look, report });
    this.permissions = permissions;
    this.survival = survival;
    this.listings = new Listings(options, { wrappers, use, permissions, survival, report, changed });
    this.sources = new Sources(this.#roster.files, changed, this.#reading.signal);
    this.#report = report;
  }

  get agents(): readonly FoundAgent[] {
    return this.#cast.agents;
  }

  /** Resolves to whether anything may look different. */
  async collect({ thorough = false, hasty = false }: Depth): Promise<boolean> {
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
    if (moved || recorded) this.#found = await this.#finder.find(this.#liveFiles);
    const reread = await this.#readFiles(wrappers, moved || recorded, thorough);
    await pause();
    if (reread || recorded) {
      // Only a search for agents marks the session files as still wanted.
      if (!moved && !recorded) await this.#finder.find(this.#liveFiles);
      this.logs.follow(
        this.#liveFiles,
        this.agents,
        this.roll.views,
        this.roll.members.map(({ registered }) => registered),
      );
      this.#liveFiles.forgetUnused();
    }
    const logged = await this.logs.read();
    await pause();
    const due = tracker.dueAt !== undefined && this.#options.host.now() >= tracker.dueAt;
    const changed = moved || reread || logged || due;
    const before = tracker.copies().length;
    if (changed || tracker.searching) await tracker.track(this.agents, this.roll.members, wrappers, hasty);
    await pause();
    return this.#placeWrapperEvents() || decided || changed || tracker.copies().length !== before;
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
    const before = this.#cast;
    if (recast) this.#cast = castOf(this.#options, this.table, this.#found, wrappers);
    const { projects, agents, strangers, key } = this.#cast;
    const age = Math.abs(started - this.#read.at);
    if (this.#roster.files.changed() || this.#lists.takeLateArrival()) this.#read.stale = true;
    const waiting = this.roll.members.some(({ missing, vanished }) => missing ?? vanished);
    const affordable = age * READING_SHARE >= this.#read.tookMs - 100;
    if (
      !thorough &&
      key === before.key &&
      !(this.#read.stale && affordable) &&
      age < REREAD_MS[waiting ? 'waiting' : 'calm']
    )
      return false;
    this.roll = await this.#roster.read(projects, agents, strangers, (id) => this.tracker.of(id).copies.length > 0);
    this.shown = this.roll.members.filter(
      ({ registered }) => servers.length === 0 || servers.includes(registered.name),
    );
    this.#read = { at: host.now(), tookMs: host.now() - started, stale: false };
    return true;
  }

  #placeWrapperEvents(): boolean {
    const events = this.#wrapperEvents;
    if (events.length === 0) return false;
    this.#wrapperEvents = [];
    const { members } = this.roll;
    const owners = new Map(
      members.flatMap((member) =>
        this.tracker.of(member.registered.id).copies.map(({ wrapper }) => [wrapper?.id, member] as const),
      ),
    );
    for (const [wrapper, event] of events.sort(([, a], [, b]) => a.at - b.at)) {
      const member = owners.get(wrapper.id) ?? memberOf(wrapper, members);
      if (member) this.#report(happeningOf(wrapper, event, member));
    }
    return true;
  }

  async measure(): Promise<void> {
    await this.usage.sample(this.tracker.copies().map(({ tree }) => tree.map(({ row }) => row)));
  }
}
