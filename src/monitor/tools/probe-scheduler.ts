// Gets each server's list of tools: from its wrapper if it has one, otherwise by a probe when `ProbePolicy` allows.
import { isDeepStrictEqual } from 'node:util';
import { type DroppedTool, type Offer, receive } from '../../model/acceptance.js';
import type { RawEvent } from '../../model/observations.js';
import type { Probe } from '../../model/snapshot.js';
import type { Wrapper, Wrappers } from '../../supervisor/reader/wrappers.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { TrackedServer } from '../instances/tracked-server.js';
import type { MonitorOptions } from '../options.js';
import { DefinitionEvents } from './definition-events.js';
import { LiveLists } from './live-lists.js';
import { probedOffer, wrappedOffer } from './offer.js';
import type { ProbePermissions } from './permissions.js';
import { probeEvent } from './probe-event.js';
import type { ProbePlans } from './probe-plans.js';
import { ProbePolicy } from './probe-policy.js';
import { outcomeWithoutList, type ProbeOutcome, Prober } from './prober.js';
import type { ProgramUse } from './program-use.js';
import type { SurvivalCheck } from './survival.js';
import { type ProbeTarget, targetsOf } from './target.js';

const AWAITING_CONSENT = 'an agent is using it, and a second instance could end the first';

type SchedulerDependencies = {
  readonly wrappers: Wrappers;
  readonly plans: ProbePlans;
  readonly use: ProgramUse;
  readonly permissions: ProbePermissions;
  readonly survival: SurvivalCheck;
  readonly report: (rawEvent: RawEvent) => void;
  readonly changed: () => void;
};

export type ServerListing = ProbeOutcome & {
  /** From a second probe with the `auditEnv` setting, which switches off a server's own filter. */
  readonly audit?: ProbeOutcome;
  readonly offer: Offer;
};

/** The wrapper to ask for the tools. One that is up and runs the current entry is preferred. */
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
  readonly #deps: SchedulerDependencies;
  readonly #policy: ProbePolicy;
  readonly #prober: Prober;
  readonly #live: LiveLists;
  readonly #definitions: DefinitionEvents;
  readonly #pending = new Set<Promise<void>>();
  /** The keys of the targets whose probe the user asked for and is waiting on. */
  readonly #requested = new Set<string>();
  /** The keys of the targets whose probe is due, but needs the user's consent. */
  #awaitingConsent = new Set<string>();
  #servers: readonly ConfiguredServer[] = [];

  constructor(options: MonitorOptions, deps: SchedulerDependencies) {
    this.#options = options;
    this.#deps = deps;
    this.#policy = new ProbePolicy(options, deps.permissions, deps.use);
    this.#prober = new Prober(options, deps.changed);
    this.#definitions = new DefinitionEvents(options.host);
    this.#live = new LiveLists(options, deps.wrappers, deps.changed);
  }

  /** Starts whatever is due. `hitLock` says whether a server has been seen to fail on a lock or a port. */
  startDue(
    servers: readonly ConfiguredServer[],
    trackedOf: (serverId: string) => TrackedServer,
    hitLock: (serverId: string) => boolean,
  ): void {
    if (servers !== this.#servers) this.#setServers(servers);
    if (this.#options.probing === 'never') return;
    const awaitedBefore = this.#awaitingConsent;
    this.#awaitingConsent = new Set();
    for (const server of servers) {
      const tracked = trackedOf(server.registered.id);
      const wrapper = wrapperOf(tracked);
      const plan = this.#deps.plans.of(server);
      if (wrapper && this.#live.isDue(wrapper)) this.#addPending(this.#listLive(server, wrapper, false));
      const [target] = targetsOf(plan);
      if (!target || server.missingCommand) continue;
      if (this.#options.shouldProbe?.(server.registered.id) === false) continue;
      if (hitLock(server.registered.id)) this.#prober.markExclusive(target);
      // A `bare` command lacks its variables, so only a one-shot command such as `check` starts it from here.
      if (!wrapper && (plan.kind === 'ready' || this.#options.probing === 'once'))
        this.#probeIfDue(server, target, tracked);
      // A server sleeps so as to cost nothing, and a copy of it would cost the same.
      if (plan.kind === 'ready' && plan.audit && !wrapper?.status?.asleep)
        this.#probeIfDue(server, plan.audit, tracked);
    }
    if (!isDeepStrictEqual(awaitedBefore, this.#awaitingConsent)) this.#deps.changed();
    this.#live.forgetEnded();
  }

  /**
   * Lists a server's tools now, at the user's request, whatever a second instance may cost. If its plan is barred, only
   * the plan's `bare` command may start. A server whose instance a probe once ended must be `named`.
   */
  async recheck(server: ConfiguredServer, tracked: TrackedServer, named: boolean): Promise<void> {
    const wrapper = wrapperOf(tracked);
    const [own, ...others] = targetsOf(this.#deps.plans.of(server));
    const targets =
      own && !server.missingCommand && (named || !this.#policy.whyOnlyByName(server, own))
        ? [...(wrapper ? [] : [own]), ...others]
        : [];
    const work = targets.map((target) => {
      this.#requested.add(target.key);
      return this.#probe(server, target).finally(() => this.#requested.delete(target.key));
    });
    if (wrapper) work.push(this.#listLive(server, wrapper, true));
    this.#deps.changed();
    await Promise.all(work);
  }

  /** The latest result for a server, or why there is none. `isConnected`: an agent's log says that it connected. */
  listingOf(server: ConfiguredServer, tracked: TrackedServer, isConnected = false): ServerListing {
    const wrapper = wrapperOf(tracked);
    const plan = this.#deps.plans.of(server);
    const audit = plan.kind === 'ready' ? plan.audit && this.#outcomeOf(server, plan.audit) : undefined;
    const probed = (): ProbeOutcome =>
      plan.kind === 'ready' ? this.#outcomeOf(server, plan.target) : outcomeWithoutList('skipped', plan.reason);
    const own = wrapper ? this.#live.of(wrapper) : probed();
    const offer = wrapper
      ? wrappedOffer(own, wrapper.status?.evidence)
      : probedOffer(own, server.registered, tracked, isConnected);
    return {
      ...own,
      probe: audit?.probe.needsConsent ? { ...own.probe, needsConsent: true } : own.probe,
      audit,
      offer,
      dropped: plan.kind === 'barred' && plan.bare ? this.#droppedFrom(server, plan.bare) : undefined,
    };
  }

  /** Resolves when nothing that `startDue` began is still under way. */
  async idle(): Promise<void> {
    while (this.#pending.size > 0) await Promise.all(this.#pending);
  }

  async close(): Promise<void> {
    await this.#prober.keepOnly(new Set());
  }

  #setServers(servers: readonly ConfiguredServer[]): void {
    const { plans } = this.#deps;
    this.#servers = servers;
    plans.shareCapabilities(servers);
    const keys = new Set(servers.flatMap((server) => targetsOf(plans.of(server))).map(({ key }) => key));
    this.#policy.keepOnly(keys);
    this.#addPending(this.#prober.keepOnly(keys));
  }

  #addPending(work: Promise<void>): void {
    this.#pending.add(work);
    void work.finally(() => this.#pending.delete(work));
  }

  #probeIfDue(server: ConfiguredServer, target: ProbeTarget, tracked: TrackedServer): void {
    const { use } = this.#deps;
    const record = this.#prober.record(target);
    const needsConsent = this.#policy.needsConsent(target);
    // An agent has begun to start the server during our probe, which may hold a port or a lock that the agent's needs.
    if (needsConsent && record.running && !this.#requested.has(target.key) && use.isUsedByAgent(target))
      record.running.abort.abort();
    if (this.#policy.whyOnlyByName(server, target) || !this.#policy.isDue(server, target, record, tracked)) return;
    if (!needsConsent || !(use.isUsedByAgent(target) || use.isUsedByOther(target)))
      this.#addPending(this.#probe(server, target));
    // The user is asked only if there is no earlier result to show.
    else if (record.triedAt === undefined) this.#awaitingConsent.add(target.key);
  }

  async #probe(server: ConfiguredServer, target: ProbeTarget): Promise<void> {
    const record = this.#prober.record(target);
    const before = record.outcome.probe;
    this.#policy.noteStarted(target);
    const done = this.#prober.run(target, (work) => this.#deps.survival.around(server, target, work));
    // Only a first probe shows as running: a routine one of a remote server must not redraw the screen twice a minute.
    if (before.state === 'pending') this.#deps.changed();
    await done;
    const plan = this.#deps.plans.of(server);
    if (plan.kind === 'barred') return;
    this.#report(server, before, record.outcome);
    const isOwnList = plan.target.key === target.key;
    if (isOwnList && record.outcome.probe !== before) this.#compareDefinitions(server, record.outcome);
  }

  async #listLive(server: ConfiguredServer, wrapper: Wrapper, requested: boolean): Promise<void> {
    const before = this.#live.of(wrapper);
    await this.#live.list(wrapper, server.registered, requested);
    const after = this.#live.of(wrapper);
    if (after.probe.state === 'failed' || !before.list) this.#report(server, before.probe, after);
    // A wrapper compares them by itself, unless it is of release 0.1.0.
    if (!wrapper.status?.evidence) this.#compareDefinitions(server, after);
  }

  #compareDefinitions(server: ConfiguredServer, outcome: ProbeOutcome): void {
    // Only the first to see a change reports it, so a run that keeps no history must not be that one.
    if (!this.#options.history) return;
    const event = this.#definitions.note(server, outcome);
    if (event) this.#deps.report(event);
  }

  #report(server: ConfiguredServer, before: Probe, outcome: ProbeOutcome): void {
    const event = probeEvent(server, before, outcome, this.#options.host.now());
    if (event) this.#deps.report(event);
  }

  #droppedFrom({ registered }: ConfiguredServer, bare: ProbeTarget): DroppedTool[] {
    const { probe, list } = this.#prober.record(bare).outcome;
    const { dropped } = receive(registered.adapter.accepts, { tools: probe.state === 'failed' ? [] : list?.tools });
    return dropped.filter(({ why }) => why !== 'app-only');
  }

  #outcomeOf(server: ConfiguredServer, target: ProbeTarget): ProbeOutcome {
    const { outcome, running } = this.#prober.record(target);
    const { probe, list } = outcome;
    const withProbe = (change: Partial<Probe>): ProbeOutcome => ({ ...outcome, probe: { ...probe, ...change } });
    if (server.missingCommand)
      return withProbe({ state: 'failed', cause: 'missing-command', message: 'its command was not found' });
    if (running && (probe.state === 'pending' || this.#requested.has(target.key)))
      return withProbe({ state: 'running' });
    if (probe.state !== 'pending') return outcome;
    const reason = this.#policy.whyNotStarted(server, target);
    if (reason) return withProbe({ state: 'skipped', message: reason });
    if (this.#awaitingConsent.has(target.key))
      return withProbe({ state: 'skipped', message: AWAITING_CONSENT, needsConsent: true });
    return list
      ? withProbe({ state: 'ok', at: new Date(list.at).toISOString(), message: 'remembered from an earlier probe' })
      : outcome;
  }
}
