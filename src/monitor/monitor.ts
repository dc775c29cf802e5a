import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Feed } from '../model/actions.js';
import type { Event, Snapshot } from '../model/snapshot.js';
import { messageOf, oneLine } from '../model/text.js';
import { osOf } from '../os/index.js';
import { UNMEASURED } from '../os/usage.js';
import { SnapshotBuilder } from './snapshot-builder.js';
import { Collectors, type PollOptions } from './collectors.js';
import type { MonitorOptions } from './options.js';
import { pruneProbeCache } from './tools/probe-cache.js';

const ROUND_MS = 1000;
/** Between rounds, only whether each unwrapped server is still there. A wrapper tells us by itself. */
const PULSE_MS = 250;
/** A busy wrapper reports all the time; a death must still show within a quarter of a second. */
const LEAST_GAP_MS = 60;
/** A process table this old is read again before a probe may start. */
const STALE_MS = 250;
const MEASURE_MS = 10_000;
const FIRST_MEASURE_MS = 1500;

/** Schedules the collectors and holds the snapshot. Every view and command goes through one of these. */
export class Monitor implements Feed {
  readonly options: MonitorOptions;
  readonly collectors: Collectors;
  readonly #assembler: SnapshotBuilder;
  readonly #listeners = new Set<() => void>();
  readonly #eventListeners = new Set<(event: Event) => void>();
  #snapshot: Snapshot;
  #queue: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #timerAt = 0;
  #state: 'open' | 'watching' | 'closing' | 'closed' = 'open';
  #dirty = true;
  #roundAt = Number.NEGATIVE_INFINITY;
  #measuredAt = Number.NEGATIVE_INFINITY;

  constructor(options: MonitorOptions) {
    this.options = options;
    const changed = (): void => {
      this.#dirty = true;
      this.#wake(Math.max(0, this.#roundAt + LEAST_GAP_MS - performance.now()));
    };
    const onEvent = (event: Event): void => {
      this.#dirty = true;
      for (const listener of this.#eventListeners) listener(event);
    };
    this.collectors = new Collectors(options, changed, onEvent, () => this.poll());
    this.#assembler = new SnapshotBuilder(options, this.collectors);
    this.#snapshot = this.#assembler.build();
  }

  readonly snapshot = (): Snapshot => this.#snapshot;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Hears each event as it happens, repeats included. */
  onEvent(listener: (event: Event) => void): void {
    this.#eventListeners.add(listener);
  }

  /** When a round last ended, by `performance.now()`. */
  get polledAt(): number {
    return this.#roundAt;
  }

  /** One round, after any that is under way. Until `watch` or `settle`, it starts no probe. */
  poll(depth: PollOptions = {}): Promise<void> {
    const round = this.#queue.then(() => this.#round(depth));
    this.#queue = round.catch(() => undefined);
    return round;
  }

  /** For a command that looks once: waits for the probes, and for each doubt about a missing process to resolve. */
  async settle(): Promise<void> {
    const { collectors } = this;
    await this.poll({ thorough: true });
    collectors.startProbes();
    await Promise.all([collectors.listings.idle(), collectors.sources.idle(), collectors.measure()]);
    const { dueAt } = collectors.tracker;
    if (dueAt !== undefined) await delay(Math.max(0, dueAt - this.options.host.now()) + 1);
    this.#dirty = true;
    await this.poll();
  }

  /** Agrees to probes beside an agent's running instance, for one server or for all. Rejects if that cannot be stored. */
  async allowProbes(serverId?: string): Promise<void> {
    const { shown, listings, permissions } = this.collectors;
    const aims = shown
      .filter(({ registered }) => registered.id === serverId)
      .map((configured) => listings.aim(configured));
    const programs = aims.flatMap((aim) => (aim.kind === 'ready' ? aim.target.program : []));
    await permissions.allow(serverId === undefined ? undefined : programs);
    this.#dirty = true;
    await this.poll();
  }

  /** Keeps looking until `close`. */
  watch(): void {
    this.#state = 'watching';
    pruneProbeCache(this.options.host);
    this.#wake(0);
  }

  async close(): Promise<void> {
    if (this.#state !== 'closed') this.#state = 'closing';
    clearTimeout(this.#timer);
    this.collectors.stopReading();
    await this.#queue;
    // A probe that is cut short still needs rounds, to see whether the agent's instance survived it.
    await this.collectors.listings.close();
    this.#state = 'closed';
    await this.#queue;
    this.collectors.wrappers.close();
  }

  async #round(depth: PollOptions): Promise<void> {
    if (this.#state === 'closed') return;
    const { collectors } = this;
    const began = performance.now();
    if (await collectors.collect(depth)) this.#dirty = true;
    // An agent may have started its servers while we read, and no probe may start beside those.
    const stale = this.#state === 'watching' && this.options.askFirst && performance.now() - began > STALE_MS;
    if (stale && (await collectors.collect({}))) this.#dirty = true;
    if (this.#state === 'watching') {
      collectors.startProbes();
      const unmeasured = collectors.tracker
        .instances()
        .some(({ top }) => collectors.usage.of(top).cpu === UNMEASURED.cpu);
      // This also refreshes the findings that only time clears.
      if (performance.now() - this.#measuredAt >= (unmeasured ? FIRST_MEASURE_MS : MEASURE_MS)) {
        this.#measuredAt = performance.now();
        await collectors.measure();
        this.#dirty = true;
      }
    }
    this.#roundAt = performance.now();
    if (this.#dirty) this.#publish();
  }

  #publish(): void {
    this.#dirty = false;
    const before = this.#snapshot;
    const fresh = this.#assembler.build();
    // What has not changed keeps its identity, so that a view can skip it.
    const kept = <T>(old: T | undefined, next: T): T =>
      old !== undefined && isDeepStrictEqual(old, next) ? old : next;
    const earlier = new Map(before.servers.map((server) => [server.id, server]));
    const servers = kept(
      before.servers,
      fresh.servers.map((server) => kept(earlier.get(server.id), server)),
    );
    const next = { ...fresh, servers, findings: kept(before.findings, fresh.findings) };
    if (isDeepStrictEqual({ ...before, takenAt: next.takenAt }, next)) return;
    this.#snapshot = next;
    for (const listener of this.#listeners) listener();
  }

  #wake(inMs: number): void {
    const at = performance.now() + inMs;
    if (this.#state !== 'watching' || (this.#timer && this.#timerAt <= at)) return;
    clearTimeout(this.#timer);
    this.#timerAt = at;
    this.#timer = setTimeout(() => void this.#tick(), inMs);
  }

  async #tick(): Promise<void> {
    const { host } = this.options;
    const { tracker, timeline } = this.collectors;
    const { fastLookups } = osOf(host);
    const unwrapped = (): number[] => tracker.instances().flatMap(({ wrapper, top }) => (wrapper ? [] : top.pid));
    const graceLeft = (): number => (tracker.dueAt ?? Number.POSITIVE_INFINITY) - host.now();
    const roundLeft = (): number => this.#roundAt + ROUND_MS - performance.now();
    if (
      this.#dirty ||
      Math.min(roundLeft(), graceLeft()) < LEAST_GAP_MS / 2 ||
      (fastLookups && unwrapped().some((pid) => !fastLookups.exists(pid)))
    ) {
      await this.poll().catch((error: unknown) => {
        this.#roundAt = performance.now();
        const message = `mcptether could not look: ${oneLine(messageOf(error))}`;
        timeline.add({
          at: host.now(),
          server: null,
          serverId: null,
          kind: 'fault',
          source: 'monitor',
          severity: 'warning',
          message,
        });
        this.#dirty = false;
      });
    }
    this.#timer = undefined;
    const pulse = unwrapped().length > 0 ? PULSE_MS : ROUND_MS;
    this.#wake(this.#dirty ? LEAST_GAP_MS : Math.max(LEAST_GAP_MS / 2, Math.min(pulse, roundLeft(), graceLeft())));
  }
}
