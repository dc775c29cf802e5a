// When each server's tools are listed, and from where.
import { isDeepStrictEqual } from 'node:util';
import type { Probe } from '../../model/snapshot.js';
import { groupBy } from '../../model/group-by.js';
import { commandLine, count, oneLine } from '../../model/text.js';
import { secondInstanceRisk } from '../../analysis/commands/second-instance.js';
import type { RawEvent } from '../../model/observations.js';
import type { Wrapper, Wrappers } from '../../supervisor/reader/wrappers.js';
import type { TrackedServer } from '../instances/tracked-server.js';
import type { MonitorOptions } from '../options.js';
import type { ConfiguredServer } from '../config-loader.js';
import { LiveLists } from './live-lists.js';
import type { ProbePermissions } from './permissions.js';
import { type ProbeOutcome, Prober, outcomeWithoutList } from './prober.js';
import type { ProgramUse } from './program-use.js';
import type { SurvivalCheck } from './survival.js';
import { type ProbePlan, planProbe, type ProbeTarget } from './target.js';

const EVERY_MS = { remote: 30_000, copy: 5 * 60_000 };

const AWAITING_CONSENT = 'an agent is using it, and a second instance could end the first';

type SchedulerDependencies = {
  readonly wrappers: Wrappers;
  readonly use: ProgramUse;
  readonly permissions: ProbePermissions;
  readonly survival: SurvivalCheck;
  readonly report: (rawEvent: RawEvent) => void;
  readonly changed: () => void;
};

export type ServerListing = ProbeOutcome & {
  /** From the probe with `auditEnv`. */
  readonly audit?: ProbeOutcome;
};

/** The wrapper to ask: one that is up and runs today's entry, if there is such. */
function wrapperOf({ instances }: TrackedServer): Wrapper | undefined {
  const wrapped = instances.filter(({ wrapper, state }) => wrapper && state !== 'orphan');
  return (
    wrapped.find(({ state, outdated }) => state === 'up' && !outdated) ??
    wrapped.find(({ state }) => state === 'up') ??
    wrapped[0]
  )?.wrapper;
}

export class ProbeScheduler {
  readonly #options: MonitorOptions;
  readonly #sources: SchedulerDependencies;
  readonly #prober: Prober;
  readonly #live: LiveLists;
  readonly #pending = new Set<Promise<void>>();
  /** Why a target's next probe waits for a key press. */
  readonly #held = new Map<string, string>();
  /** The targets whose probe is due, and waits for the user's consent. */
  #awaitingConsent = new Set<string>();
  /** The targets that this run has probed, and those that a person is waiting for now. */
  readonly #asked = new Set<string>();
  readonly #shown = new Set<string>();
  /** The process behind each local remote target: a new one is worth a probe at once. */
  readonly #listeners = new Map<string, number | undefined>();
  readonly #declared = new Map<string, ProbeTarget['capabilities']>();
  #aims = new WeakMap<ConfiguredServer, ProbePlan>();
  readonly #byProgram = new WeakMap<readonly ConfiguredServer[], Map<string | undefined, ConfiguredServer[]>>();
  #configuredServers: readonly ConfiguredServer[] = [];

  constructor(options: MonitorOptions, sources: SchedulerDependencies) {
    const { wrappers, changed } = sources;
    this.#options = options;
    this.#live = new LiveLists(options, wrappers, changed);
    this.#sources = sources;
    this.#prober = new Prober(options, changed);
  }

  aim(configured: ConfiguredServer): ProbePlan {
    let aim = this.#aims.get(configured) ?? planProbe(configured, this.#options.host.home);
    if (aim.kind === 'ready') {
      // Clients declare different capabilities. A shared probe always declares the first one's, so that its list is steady.
      const capabilities = this.#declared.get(aim.target.key) ?? aim.target.capabilities;
      this.#declared.set(aim.target.key, capabilities);
      if (capabilities !== aim.target.capabilities) aim = { ...aim, target: { ...aim.target, capabilities } };
    }
    this.#aims.set(configured, aim);
    return aim;
  }

  /** Those of `members` whose entry starts this program. */
  configuredServersRunning(
    program: string,
    configuredServers: readonly ConfiguredServer[],
  ): readonly ConfiguredServer[] {
    const programOf = (configured: ConfiguredServer): string | undefined => {
      const aim = this.#aims.get(configured) ?? planProbe(configured, this.#options.host.home);
      return aim.kind === 'ready' ? aim.target.program : undefined;
    };
    const groups = this.#byProgram.get(configuredServers) ?? groupBy(configuredServers, programOf);
    this.#byProgram.set(configuredServers, groups);
    return groups.get(program) ?? [];
  }

  /** Starts whatever is due. `hitLock` tells which servers an agent has seen fail on a lock or port. */
  plan(
    configuredServers: readonly ConfiguredServer[],
    trackedOf: (id: string) => TrackedServer,
    hitLock: (id: string) => boolean,
  ): void {
    if (configuredServers !== this.#configuredServers) this.#adopt(configuredServers);
    if (this.#options.probing === 'never') return;
    const awaited = this.#awaitingConsent;
    this.#awaitingConsent = new Set();
    for (const configured of configuredServers) {
      const tracked = trackedOf(configured.registered.id);
      const wrapper = wrapperOf(tracked);
      const aim = this.aim(configured);
      if (wrapper && this.#live.isDue(wrapper)) this.#keep(this.#listLive(configured, wrapper, false));
      if (aim.kind === 'barred' || configured.missingCommand) continue;
      if (hitLock(configured.registered.id)) this.#prober.markExclusive(aim.target);
      for (const target of [wrapper ? undefined : aim.target, aim.audit]) {
        if (target) this.#planProbe(configured, target, tracked);
      }
    }
    if (!isDeepStrictEqual(awaited, this.#awaitingConsent)) this.#sources.changed();
    this.#live.forgetEnded();
  }

  #planProbe(configured: ConfiguredServer, target: ProbeTarget, tracked: TrackedServer): void {
    const { use, permissions } = this.#sources;
    const { running, triedAt } = this.#prober.record(target);
    const careful =
      this.#options.askFirst && target.launch.transport === 'stdio' && !permissions.isAllowed(target.program);
    // An agent has begun to start it meanwhile, and ours may hold the port or lock that the agent's needs.
    if (careful && running && !this.#shown.has(target.key) && use.isUsedByAgent(target)) running.abort.abort();
    if (this.#barredBecause(configured, target) || !this.#isDue(configured, target, tracked)) return;
    if (!careful || !(use.isUsedByAgent(target) || use.isUsedByOther(target)))
      this.#keep(this.#probe(configured, target));
    // As beside this project's own agent, an earlier result stands while the server runs elsewhere.
    else if (triedAt === undefined) this.#awaitingConsent.add(target.key);
  }

  /** Why an entry is probed only on request: it did harm once, or we cannot tell whether it did. */
  #barredBecause({ registered: { name } }: ConfiguredServer, target: ProbeTarget): string | undefined {
    const { probing, servers } = this.#options;
    const { permissions, use } = this.#sources;
    if (probing === 'once' && servers.includes(name)) return undefined;
    const named = `mcptether check --server ${commandLine([name])}`;
    const ask = `${this.#options.askFirst ? 'press c' : `run ${named}`} to check it anyway`;
    if (permissions.wasHarmed(target.program)) return oneLine(`a probe once ended an agent's instance; ${ask}`);
    return permissions.fault && use.isUsedByAgent(target)
      ? oneLine(`${permissions.file} cannot be read: ${permissions.fault}; remove it, or ${ask}`, 600)
      : undefined;
  }

  #adopt(configuredServers: readonly ConfiguredServer[]): void {
    this.#configuredServers = configuredServers;
    this.#aims = new WeakMap();
    this.#declared.clear();
    const aims = configuredServers.map((configured) => this.aim(configured));
    const keys = new Set(
      aims.flatMap((aim) => (aim.kind === 'ready' ? [aim.target.key, ...(aim.audit ? [aim.audit.key] : [])] : [])),
    );
    for (const table of [this.#asked, this.#listeners])
      for (const key of table.keys()) if (!keys.has(key)) table.delete(key);
    // What npx has installed may have changed too.
    this.#held.clear();
    this.#keep(this.#prober.keepOnly(keys));
  }

  #keep(work: Promise<void>): void {
    this.#pending.add(work);
    void work.finally(() => this.#pending.delete(work));
  }

  #isDue(configured: ConfiguredServer, target: ProbeTarget, { instances, missingInstances }: TrackedServer): boolean {
    const { host, probing, servers } = this.#options;
    const slot = this.#prober.record(target);
    if (slot.running || this.#held.has(target.key) || (probing === 'once' && this.#asked.has(target.key))) return false;
    const age = host.now() - (slot.triedAt ?? Number.NEGATIVE_INFINITY);
    const { launch } = target;
    if (launch.transport !== 'stdio') {
      const moved = this.#listeners.get(target.key) !== instances[0]?.top.pid;
      this.#listeners.set(target.key, instances[0]?.top.pid);
      if (configured.settings.probe !== 'manual' || probing === 'once') return moved || age >= EVERY_MS.remote;
    }
    const running =
      instances.length > 0 || missingInstances.some(({ kind }) => kind === 'starting' || kind === 'unclear');
    if (probing === 'paced' && slot.triedAt !== undefined && (running || age < EVERY_MS.copy)) return false;
    // `check` is itself a request to probe. It holds back only where it could cut off a live copy that was not named.
    if (probing === 'once' && (!running || servers.includes(configured.registered.name))) return true;
    const risk =
      (configured.settings.probe === 'manual' ? 'the settings mark it as manual' : undefined) ??
      (slot.exclusive ? 'it once hit a lock or a port' : undefined) ??
      (launch.transport === 'stdio' ? secondInstanceRisk(launch, host) : undefined);
    if (risk)
      this.#held.set(
        target.key,
        `${oneLine(target.masker.text(risk))}; ${probing === 'once' ? 'name it with --server' : 'press c'} to check it anyway`,
      );
    return risk === undefined;
  }

  async #probe(configured: ConfiguredServer, target: ProbeTarget): Promise<void> {
    const slot = this.#prober.record(target);
    const before = slot.outcome.probe;
    this.#asked.add(target.key);
    const done = this.#prober.run(target, (work) => this.#sources.survival.around(configured, target, work));
    // A routine poll of a remote server must not redraw the screen twice a minute.
    if (before.state === 'pending') this.#sources.changed();
    await done;
    this.#tell(configured, before, slot.outcome);
  }

  #tell({ registered }: ConfiguredServer, before: Probe, { probe, list, remedy }: ProbeOutcome): void {
    if (probe === before || probe.state === 'skipped' || (probe.state === before.state && probe.state !== 'failed'))
      return;
    const about = {
      at: this.#options.host.now(),
      server: oneLine(registered.name),
      serverId: registered.id,
      source: 'probe',
    } as const;
    if (probe.state === 'ok' && list) {
      const from = { live: 'the live instance', copy: 'a fresh copy', remote: 'the server' }[list.source];
      this.#sources.report({
        ...about,
        kind: 'listed',
        severity: 'info',
        message: `${from} lists ${count(list.tools.length, 'tool')}`,
      });
    } else {
      const failed = probe.state === 'failed';
      this.#sources.report({
        ...about,
        kind: failed ? 'probe-failed' : probe.state,
        severity: failed ? 'error' : 'info',
        message: probe.message ?? '',
        cause: probe.cause,
        remedy,
      });
    }
  }

  async #listLive(configured: ConfiguredServer, wrapper: Wrapper, asked: boolean): Promise<void> {
    const before = this.#live.of(wrapper);
    await this.#live.list(wrapper, configured.registered.masker, asked);
    const after = this.#live.of(wrapper);
    if (after.probe.state === 'failed' || !before.list) this.#tell(configured, before.probe, after);
  }

  /**
   * Lists a server now, whatever a second copy may cost. What is barred stays barred, and an entry that did harm once
   * must be `singledOut`.
   */
  async recheck(configured: ConfiguredServer, tracked: TrackedServer, singledOut: boolean): Promise<void> {
    const wrapper = wrapperOf(tracked);
    const aim = this.aim(configured);
    const targets =
      aim.kind === 'ready' && !configured.missingCommand && (singledOut || !this.#barredBecause(configured, aim.target))
        ? [...(wrapper ? [] : [aim.target]), ...(aim.audit ? [aim.audit] : [])]
        : [];
    const work = targets.map((target) => {
      this.#held.delete(target.key);
      this.#shown.add(target.key);
      return this.#probe(configured, target).finally(() => this.#shown.delete(target.key));
    });
    if (wrapper) work.push(this.#listLive(configured, wrapper, true));
    this.#sources.changed();
    await Promise.all(work);
  }

  of(configured: ConfiguredServer, tracked: TrackedServer): ServerListing {
    const wrapper = wrapperOf(tracked);
    const aim = this.aim(configured);
    const audit = aim.kind === 'ready' && aim.audit ? this.#ofTarget(configured, aim.audit) : undefined;
    if (aim.kind === 'barred') return wrapper ? this.#live.of(wrapper) : outcomeWithoutList('skipped', aim.reason);
    const own = wrapper ? this.#live.of(wrapper) : this.#ofTarget(configured, aim.target);
    return { ...own, probe: audit?.probe.needsConsent ? { ...own.probe, needsConsent: true } : own.probe, audit };
  }

  #ofTarget(configured: ConfiguredServer, target: ProbeTarget): ProbeOutcome {
    const { outcome, running } = this.#prober.record(target);
    const { probe, list } = outcome;
    const as = (change: Partial<Probe>): ProbeOutcome => ({ ...outcome, probe: { ...probe, ...change } });
    if (configured.missingCommand)
      return as({ state: 'failed', cause: 'missing-command', message: 'its command was not found' });
    if (running && (probe.state === 'pending' || this.#shown.has(target.key))) return as({ state: 'running' });
    if (probe.state !== 'pending') return outcome;
    const held =
      this.#options.probing === 'never'
        ? 'probes are off'
        : (this.#barredBecause(configured, target) ?? this.#held.get(target.key));
    if (held) return as({ state: 'skipped', message: held });
    if (this.#awaitingConsent.has(target.key))
      return as({ state: 'skipped', message: AWAITING_CONSENT, needsConsent: true });
    return list
      ? as({ state: 'ok', at: new Date(list.at).toISOString(), message: 'remembered from an earlier probe' })
      : outcome;
  }

  /** Resolves when nothing is under way. */
  async idle(): Promise<void> {
    while (this.#pending.size > 0) await Promise.all(this.#pending);
  }

  async close(): Promise<void> {
    await this.#prober.keepOnly(new Set());
  }
}
