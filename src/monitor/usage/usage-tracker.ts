// Keeps each server's usage current for the snapshot.
import { isDeepStrictEqual } from 'node:util';
import type { Host } from '../../model/host.js';
import type { Tools } from '../../model/snapshot.js';
import type { Tool } from '../../model/tool.js';
import { safeToolName } from '../../model/tool-definition.js';
import type { ServerUsage } from '../../model/tool-usage.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { LoadedConfig } from '../config/loader.js';
import type { TrackedServer } from '../instances/tracked-server.js';
import type { InstanceTracker } from '../instances/tracker.js';
import { auditOfList } from '../tools/audit.js';
import type { ServerListing } from '../tools/probe-scheduler.js';
import { CallCollector, type CollectedUsage, type LiveCounting, type RecordedUsage } from './call-collector.js';
import { costsFor, describeUsage, type OfferedTool } from './describe-usage.js';

/** The calls are read again this soon after a sign of activity, and this often without one. */
const ACTIVE_INTERVAL_MS = 2000;
const IDLE_INTERVAL_MS = 60_000;

type AuditedNames = Pick<Tools, 'offered' | 'hidden'>;
type UsageReading = { readonly collected: CollectedUsage; readonly hasChanged: boolean };
type DescribedUsage = { readonly inputs: readonly unknown[]; readonly usage: ServerUsage };

function offeredTools(
  { registered }: ConfiguredServer,
  { offered, hidden }: AuditedNames,
  listed: readonly Tool[],
): OfferedTool[] {
  const definitions = new Map(
    listed.map(({ name, definition }) => [safeToolName(name, registered.masker), definition]),
  );
  const hiddenNames = new Set(hidden.map(({ name }) => name));
  return [...new Set(offered)].map((name) => ({
    name,
    isHidden: hiddenNames.has(name),
    definition: definitions.get(name),
  }));
}

/** With no live list and no probe, the tools are those that a wrapper last saw. */
function rememberedTools(server: ConfiguredServer, { list }: RecordedUsage): OfferedTool[] | undefined {
  const tools = list?.tools.map((definition): Tool => ({ name: definition.name, faults: [], definition }));
  const audited = tools && auditOfList(server, tools);
  return audited && offeredTools(server, audited, tools);
}

function liveCountingOf({ instances }: TrackedServer): LiveCounting {
  if (instances.some(({ wrapper }) => wrapper?.status && !wrapper.status.evidence)) return 'too-old';
  return instances.length > 0 && instances.every(({ wrapper }) => wrapper) ? 'counts' : 'unknown';
}

export class UsageTracker {
  readonly #host: Host;
  readonly #instances: InstanceTracker;
  readonly #calls: CallCollector;
  readonly #described = new WeakMap<ConfiguredServer, DescribedUsage>();
  /** Undefined until the first reading has ended. */
  #collected: CollectedUsage | undefined;
  #readAt = Number.NEGATIVE_INFINITY;
  #isActive = false;
  #reading: Promise<UsageReading> | undefined;

  constructor(host: Host, instances: InstanceTracker, since: number | undefined) {
    this.#host = host;
    this.#instances = instances;
    this.#calls = new CallCollector(host, since);
  }

  /** Call at each poll. `isActive`: a wrapper, a log, a process or the config has changed. */
  isDue(isActive: boolean): boolean {
    this.#isActive ||= isActive;
    const interval = this.#isActive ? ACTIVE_INTERVAL_MS : IDLE_INTERVAL_MS;
    return !this.#reading && performance.now() - this.#readAt >= interval;
  }

  /** Joins a reading that is under way. */
  read(config: LoadedConfig): Promise<UsageReading> {
    this.#reading ??= this.#collect(config).finally(() => {
      this.#readAt = performance.now();
      this.#reading = undefined;
    });
    return this.#reading;
  }

  /** The same object until its tools or its calls change: there may be ten thousand, and a snapshot is built often. */
  of(
    server: ConfiguredServer,
    { list, audit }: ServerListing,
    audited: AuditedNames | undefined,
  ): ServerUsage | undefined {
    const { id, main } = server.registered;
    const recorded = this.#collected?.registered.get(id);
    if (!recorded) return undefined;
    const inputs = [recorded, audited, list?.tools];
    const before = this.#described.get(server);
    if (before?.inputs.every((input, at) => input === inputs[at])) return before.usage;
    const tools =
      list && audited
        ? offeredTools(server, audited, [...(audit?.list?.tools ?? []), ...list.tools])
        : rememberedTools(server, recorded);
    const usage = describeUsage(tools && costsFor(tools, main, this.#host.env), recorded, main.adapter);
    this.#described.set(server, { inputs, usage });
    return usage;
  }

  async #collect(config: LoadedConfig): Promise<UsageReading> {
    this.#isActive = false;
    const before = this.#collected?.registered;
    const { registered, ...rest } = await this.#calls.collect(config, (id) => liveCountingOf(this.#instances.of(id)));
    const kept = [...registered].map(([id, fresh]): [string, RecordedUsage] => {
      const old = before?.get(id);
      return [id, old && isDeepStrictEqual(old, fresh) ? old : fresh];
    });
    this.#collected = { ...rest, registered: new Map(kept) };
    return { collected: this.#collected, hasChanged: kept.some(([id, recorded]) => recorded !== before?.get(id)) };
  }
}
