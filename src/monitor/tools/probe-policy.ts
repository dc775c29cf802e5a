// Whether a probe is due, and whether it may start without being asked for. A probe of a stdio server starts a second
// instance, which can take a lock or a port from the agent's own, or end it.
import { secondInstanceRisk } from '../../analysis/commands/second-instance.js';
import { commandLine, oneLine } from '../../model/text.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { TrackedServer } from '../instances/tracked-server.js';
import type { MonitorOptions } from '../options.js';
import type { ProbePermissions } from './permissions.js';
import type { ProbeRecord } from './prober.js';
import type { ProgramUse } from './program-use.js';
import type { ProbeTarget } from './target.js';

const REMOTE_INTERVAL_MS = 30_000;
const STDIO_INTERVAL_MS = 5 * 60_000;

export class ProbePolicy {
  readonly #options: MonitorOptions;
  readonly #permissions: ProbePermissions;
  readonly #use: ProgramUse;
  // All three are by target key.
  /** Why a probe that is due waits until the user asks for it. */
  readonly #holds = new Map<string, string>();
  readonly #probedThisRun = new Set<string>();
  /** The process that listens at a local URL. A new one is probed at once. */
  readonly #listenerPids = new Map<string, number | undefined>();

  constructor(options: MonitorOptions, permissions: ProbePermissions, use: ProgramUse) {
    this.#options = options;
    this.#permissions = permissions;
    this.#use = use;
  }

  /** Call after each load of the config, with the keys of the targets that it has. */
  keepOnly(keys: ReadonlySet<string>): void {
    for (const table of [this.#probedThisRun, this.#listenerPids])
      for (const key of table.keys()) if (!keys.has(key)) table.delete(key);
    // A risk can change with the files, or with what npx has installed, so each is worked out again.
    this.#holds.clear();
  }

  noteStarted({ key }: ProbeTarget): void {
    this.#probedThisRun.add(key);
    this.#holds.delete(key);
  }

  /** Whether the user must agree before a probe runs beside an agent's instance. */
  needsConsent({ launch, program }: ProbeTarget): boolean {
    return this.#options.askFirst === true && launch.transport === 'stdio' && !this.#permissions.isAllowed(program);
  }

  /** Why a server has not been probed, if it waits to be asked for. */
  whyNotStarted(server: ConfiguredServer, target: ProbeTarget): string | undefined {
    if (this.#options.probing === 'never') return 'probes are off';
    return this.whyOnlyByName(server, target) ?? this.#holds.get(target.key);
  }

  /** Why a server is probed only if the user names it: a probe once ended its instance, or that record is unreadable. */
  whyOnlyByName({ registered: { name } }: ConfiguredServer, target: ProbeTarget): string | undefined {
    const { probing, servers, askFirst } = this.#options;
    const permissions = this.#permissions;
    if (probing === 'once' && servers.includes(name)) return undefined;
    const ask = `${askFirst ? 'press c' : `run mcptether check --server ${commandLine([name])}`} to check it anyway`;
    if (permissions.hasEndedInstance(target.program)) return oneLine(`a probe once ended an agent's instance; ${ask}`);
    return permissions.fault && this.#use.isUsedByAgent(target)
      ? oneLine(`${permissions.file} cannot be read: ${permissions.fault}; remove it, or ${ask}`, 600)
      : undefined;
  }

  /** False too for a probe that is due but risky: that one is put on hold until the user asks for it. */
  isDue(server: ConfiguredServer, target: ProbeTarget, record: ProbeRecord, tracked: TrackedServer): boolean {
    const { host, probing, servers } = this.#options;
    const { instances, missingInstances } = tracked;
    const { key, launch } = target;
    if (record.running || this.#holds.has(key) || (probing === 'once' && this.#probedThisRun.has(key))) return false;
    const age = host.now() - (record.triedAt ?? Number.NEGATIVE_INFINITY);
    if (launch.transport !== 'stdio') {
      const newListener = this.#listenerPids.get(key) !== instances[0]?.top.pid;
      this.#listenerPids.set(key, instances[0]?.top.pid);
      if (server.settings.probe !== 'manual' || probing === 'once') return newListener || age >= REMOTE_INTERVAL_MS;
    }
    const running =
      instances.length > 0 || missingInstances.some(({ kind }) => kind === 'starting' || kind === 'unclear');
    if (probing === 'paced' && record.triedAt !== undefined && (running || age < STDIO_INTERVAL_MS)) return false;
    // `check` is itself a request to probe. It holds back only beside a live instance of a server that was not named.
    if (probing === 'once' && (!running || servers.includes(server.registered.name))) return true;
    const risk =
      (server.settings.probe === 'manual' ? 'the settings mark it as manual' : undefined) ??
      (record.exclusive ? 'it once hit a lock or a port' : undefined) ??
      (launch.transport === 'stdio' ? secondInstanceRisk(launch, host) : undefined);
    const ask = probing === 'once' ? 'name it with --server' : 'press c';
    if (risk) this.#holds.set(key, `${oneLine(target.masker.text(risk))}; ${ask} to check it anyway`);
    return risk === undefined;
  }
}
