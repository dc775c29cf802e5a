import { setTimeout as delay } from 'node:timers/promises';
import type { Feed } from '../model/actions.js';
import type { Event, Snapshot } from '../model/snapshot.js';
import { createMasker, inheritedSecrets } from '../model/mask.js';
import { messageOf, oneLine } from '../model/text.js';
import { iso } from '../model/time.js';
import { UNMEASURED, type Usage } from '../os/usage.js';
import { buildSnapshot } from './build-snapshot.js';
import { keepUnchanged } from './keep-unchanged.js';
import { Observer } from './observer.js';
import { Collectors, type PollOptions } from './collectors.js';
import type { ClientConfig } from '../clients/discovery.js';
import type { DrillObservation, EndedByProbe } from '../model/observations.js';
import type { ProcessRow } from '../model/process.js';
import type { Wrappers } from '../supervisor/reader/wrappers.js';
import type { ConfiguredServer } from './config/configured-server.js';
import type { TrackedInstance } from './instances/tracked-server.js';
import { PollTimer } from './poll-timer.js';
import type { ProbePlan, ProbeTarget } from './tools/target.js';
import type { HistoryRecorder } from './history/recorder.js';
import type { Timeline } from './timeline.js';
import type { MonitorOptions } from './options.js';
import { markedStale, probeFault } from './own-health.js';
import { pruneProbeCache } from './tools/probe-cache.js';
import type { CollectedUsage } from './usage/call-collector.js';

/** A process table this old is read again before a probe may start. */
const MAX_TABLE_AGE_MS = 250;
/** A poll that takes this long has stalled, and the snapshot is marked stale until it ends. */
const STALL_MS = 15_000;
/** How often CPU and memory are sampled. CPU use takes two samples, so a new instance gets its second one sooner. */
const MEASURE_MS = 10_000;
const FIRST_MEASURE_MS = 1500;

/**
 * Polls the collectors and holds the current snapshot. Views and commands read the snapshot, and act through the
 * methods here. Unlike the snapshot, what those methods return is not masked.
 */
export class Monitor implements Feed {
  readonly options: MonitorOptions;
  readonly #collectors: Collectors;
  readonly #observer: Observer;
  readonly #timer: PollTimer;
  readonly #listeners = new Set<() => void>();
  readonly #eventListeners = new Set<(event: Event) => void>();
  #snapshot: Snapshot;
  /** The latest snapshot as it was built, before any marking as stale. */
  #built: Snapshot;
  /** Why polls are not working, and why probes are not. */
  #pollFault: string | undefined;
  #probeFault: string | undefined;
  #queue: Promise<void> = Promise.resolve();
  #state: 'open' | 'watching' | 'closing' | 'closed' = 'open';
  #dirty = true;
  #hasSkippedGrace = false;
  #lastGoodPollAt = Number.NEGATIVE_INFINITY;
  #measuredAt = Number.NEGATIVE_INFINITY;

  constructor(options: MonitorOptions) {
    this.options = options;
    this.#timer = new PollTimer(options.host, {
      tracker: () => this.#collectors.tracker,
      isDirty: () => this.#dirty,
      poll: () => this.poll(),
    });
    const changed = (): void => {
      this.#dirty = true;
      this.#timer.wakeSoon();
    };
    const onEvent = (event: Event): void => {
      this.#dirty = true;
      for (const listener of this.#eventListeners) listener(event);
    };
    this.#collectors = new Collectors(options, changed, onEvent, () => this.poll());
    this.#observer = new Observer(options, this.#collectors);
    this.#built = buildSnapshot(this.#observer.observe(), this.#collectors, options.host.name);
    this.#snapshot = this.#built;
  }

  readonly snapshot = (): Snapshot => this.#snapshot;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Calls the listener for each event as it happens, repeats included. */
  onEvent(listener: (event: Event) => void): void {
    this.#eventListeners.add(listener);
  }

  get timeline(): Timeline {
    return this.#collectors.timeline;
  }

  /** Why the history cannot be written, if so, and what is waiting for that. */
  get history(): Pick<HistoryRecorder, 'failure' | 'unsaved'> {
    return this.#collectors.events.history;
  }

  /** When the last poll that worked ended, by `performance.now()`. */
  get lastGoodPollAt(): number {
    return this.#lastGoodPollAt;
  }

  /** Polls once, after any poll that is under way. Starts no probe unless `watch` has been called. */
  poll(options: PollOptions = {}): Promise<void> {
    const done = this.#queue.then(() =>
      this.#state === 'watching' ? this.#pollWatched(options) : this.#pollNow(options),
    );
    this.#queue = done.catch(() => undefined);
    return done;
  }

  /** For a one-shot command: runs every probe, and waits out the grace period of any missing process. */
  async settle({ withUsage = false } = {}): Promise<void> {
    const collectors = this.#collectors;
    await this.poll({ thorough: true });
    collectors.startProbes();
    collectors.measure();
    await Promise.all([collectors.probes.idle(), collectors.sources.idle(), withUsage && this.readUsage()]);
    const { dueAt } = collectors.tracker;
    if (dueAt !== undefined) await delay(Math.max(0, dueAt - this.options.host.now()) + 1);
    this.#dirty = true;
    await this.poll();
  }

  /** Reads each server's calls from wrappers' records and clients' logs. The next snapshot has them. */
  async readUsage(): Promise<CollectedUsage> {
    const { UsageTracker } = await import('./usage/usage-tracker.js');
    const { host, usageSince } = this.options;
    const usage = (this.#observer.toolUsage ??= new UsageTracker(host, this.#collectors.tracker, usageSince));
    const { collected, hasChanged } = await usage.read(this.#collectors.config);
    if (hasChanged) {
      this.#dirty = true;
      this.#timer.wakeNow();
    }
    return collected;
  }

  /** The servers that the snapshot shows. */
  servers(): readonly ConfiguredServer[] {
    return this.#collectors.config.shown;
  }

  clientConfigs(): readonly ClientConfig[] {
    return this.#collectors.config.clientConfigs;
  }

  /** Whether the settings allow the terminal bell. */
  isBellEnabled(): boolean {
    return this.#collectors.config.bell;
  }

  instancesOf(serverId: string): readonly TrackedInstance[] {
    return this.#collectors.tracker.of(serverId).instances;
  }

  /** CPU and memory of the instance whose tree starts at this process. */
  usageOf(top: ProcessRow): Usage {
    return this.#collectors.usage.of(top);
  }

  /** Adds an event about mcptether itself to the log. The message must be masked already. */
  logWarning(kind: string, message: string): void {
    this.#collectors.events.reportOwn('warning', kind, message);
  }

  restartWrapped(wrapperId: string): ReturnType<Wrappers['restart']> {
    return this.#collectors.wrappers.restart(wrapperId);
  }

  /** What a probe or drill of this server would start or contact, or why it may not. */
  probePlanOf(server: ConfiguredServer): ProbePlan {
    return this.#collectors.plans.of(server);
  }

  /** Lists a server's tools now. `named` says that the user chose this very server, and did not ask for all. */
  recheck(server: ConfiguredServer, named: boolean): Promise<void> {
    const { probes, tracker } = this.#collectors;
    return probes.recheck(server, tracker.of(server.registered.id), named);
  }

  /** Gives the rules a drill's result, from the next poll on. */
  recordDrill(serverId: string, drill: DrillObservation): void {
    this.#observer.drills.set(serverId, drill);
    this.#dirty = true;
  }

  probesFinished(): Promise<void> {
    return this.#collectors.probes.idle();
  }

  /** Runs `work`, which starts the target's program, and records any agent's instance that ends meanwhile. */
  withSurvivalCheck<T>(server: ConfiguredServer, target: ProbeTarget, work: () => Promise<T>): Promise<T> {
    return this.#collectors.survival.around(server, target, work);
  }

  /** The agents' instances that this run's probes and drills have ended, oldest first. */
  endedByProbe(): readonly EndedByProbe[] {
    return this.#collectors.survival.ended();
  }

  /** Whether a probe of this program has ended an agent's instance, in this run or an earlier one. */
  hasProbeEndedInstance(program: ProbeTarget['program']): boolean {
    return this.#collectors.permissions.hasEndedInstance(program);
  }

  /** Allows probes beside an agent's running instance, for one server or for all. Rejects if that cannot be stored. */
  async allowProbes(serverId?: string): Promise<void> {
    const programs = this.servers()
      .filter(({ registered }) => registered.id === serverId)
      .map((server) => this.probePlanOf(server))
      .flatMap((plan) => (plan.kind === 'ready' ? plan.target.program : []));
    await this.#collectors.permissions.allow(serverId === undefined ? undefined : programs);
    this.#dirty = true;
    await this.poll();
  }

  /** Writes what has been seen to the history. A watching monitor does so after each poll, and `close` does too. */
  async saveHistory(): Promise<void> {
    const { tracker, events } = this.#collectors;
    if (this.#hasSkippedGrace)
      await events.confirmDeaths(tracker, () => this.poll({ thorough: true, skipGracePeriod: true }));
    this.#hasSkippedGrace = false;
    if (this.#lastGoodPollAt > Number.NEGATIVE_INFINITY) events.history.addFindings(this.#built);
    events.history.save(true);
  }

  /** Keeps polling until `close`. */
  watch(): void {
    this.#state = 'watching';
    pruneProbeCache(this.options.host);
    this.#timer.start();
  }

  async close(): Promise<void> {
    if (this.#state !== 'closed') this.#state = 'closing';
    this.#timer.stop();
    this.#collectors.stopParsing();
    await this.#queue;
    // A probe that is cut short still needs polls, to see whether the agent's instance survived it.
    await this.#collectors.probes.close();
    await this.saveHistory();
    this.#state = 'closed';
    await this.#queue;
    this.#collectors.wrappers.close();
  }

  /** A poll of a monitor that is left open. If it fails or stalls, the snapshot says so until one works. */
  async #pollWatched(options: PollOptions): Promise<void> {
    const failWith = (reason: string): void => {
      this.#pollFault = reason;
      this.#publish();
    };
    const stall = setTimeout(() => failWith(`A poll has stalled for over ${STALL_MS / 1000} s.`), STALL_MS).unref();
    try {
      // A poll that failed halfway may have used up the signs of a change, so the next one trusts none.
      await this.#pollNow(this.#pollFault ? { ...options, thorough: true } : options);
    } catch (error) {
      const masker = createMasker(inheritedSecrets(this.options.host.env));
      failWith(`mcptether could not poll: ${oneLine(masker.text(messageOf(error)))}`);
      this.#timer.polled();
      this.#dirty = false;
      throw error;
    } finally {
      clearTimeout(stall);
      this.#collectors.events.saveAfterPoll(this.#built);
    }
  }

  async #pollNow(options: PollOptions): Promise<void> {
    if (this.#state === 'closed') return;
    const collectors = this.#collectors;
    const began = performance.now();
    this.#hasSkippedGrace ||= options.skipGracePeriod === true;
    if (await collectors.collect(options)) this.#dirty = true;
    // An agent may have started its servers during a slow poll, and no probe may start beside those without consent.
    const isTableOld =
      this.#state === 'watching' && this.options.askFirst && performance.now() - began > MAX_TABLE_AGE_MS;
    if (isTableOld && (await collectors.collect({}))) this.#dirty = true;
    if (this.#state === 'watching') {
      collectors.startProbes();
      if (this.#observer.toolUsage?.isDue(this.#dirty) ?? true) this.#readUsageLater();
      const unmeasured = collectors.tracker
        .instances()
        .some(({ top }) => collectors.usage.of(top).cpu === UNMEASURED.cpu);
      // The new snapshot that follows also drops the findings that have expired.
      if (performance.now() - this.#measuredAt >= (unmeasured ? FIRST_MEASURE_MS : MEASURE_MS)) {
        this.#measuredAt = performance.now();
        collectors.measure();
        this.#dirty = true;
      }
    }
    this.#timer.polled();
    if (this.#dirty || this.#pollFault) {
      this.#built = buildSnapshot(this.#observer.observe(), this.#collectors, this.options.host.name);
      this.#pollFault = undefined;
      this.#probeFault = this.options.live ? probeFault(this.#built, this.#probeFault) : undefined;
      this.#publish();
    }
    this.#lastGoodPollAt = performance.now();
  }

  /** The logs may be long, so no poll waits for them, and nor does the first frame. */
  #readUsageLater(): void {
    const failed = (error: unknown): void =>
      this.logWarning('usage', `calls could not be read: ${oneLine(messageOf(error))}`);
    setImmediate(() => this.#state === 'watching' && void this.readUsage().catch(failed));
  }

  /** The latest snapshot, marked stale if our own work is failing. Each change of that is an event. */
  #withOwnHealth(): Snapshot {
    const reason = this.#pollFault ?? this.#probeFault;
    const { stale } = this.#snapshot;
    if (!reason && !stale) return this.#built;
    const { events } = this.#collectors;
    if (!reason) events.reportOwn('info', 'fault-ended', 'mcptether works again');
    else if (reason !== stale?.reason) events.reportOwn('error', 'fault', reason);
    const snapshot = { ...this.#built, events: this.#collectors.timeline.events() };
    return reason ? markedStale(snapshot, { since: stale?.since ?? iso(this.options.host.now()), reason }) : snapshot;
  }

  #publish(): void {
    const before = this.#snapshot;
    const next = keepUnchanged(before, this.#withOwnHealth());
    this.#dirty = false;
    if (next === before) return;
    this.#snapshot = next;
    for (const listener of this.#listeners) listener();
  }
}
