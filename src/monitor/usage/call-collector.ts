// Gathers each server's calls from wrappers' records and from clients' logs. It stores nothing, so any number of
// monitors can read at once, and the logs of sessions that nobody watched count too.
import type { Adapter } from '../../clients/adapter.js';
import { ADAPTERS } from '../../clients/adapters.js';
import type { ServerConfig } from '../../clients/discovery.js';
import type { CallLog, LoggedCall, LoggedSession } from '../../clients/tool-usage.js';
import type { KnownList } from '../../files/known-definitions.js';
import type { SkippedRecords } from '../../files/records/reader.js';
import { clientNamed } from '../../model/client-names.js';
import type { ClientId } from '../../model/client.js';
import { groupBy } from '../../model/group-by.js';
import type { Host } from '../../model/host.js';
import { createMasker, inheritedSecrets, type Masker } from '../../model/mask.js';
import { oneLine } from '../../model/text.js';
import { DAY_MS } from '../../model/time.js';
import { safeToolName } from '../../model/tool-definition.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { LoadedConfig } from '../config/loader.js';
import { type CallEvidence, notCountedBy, ownSpelling, sampleOf } from './call-evidence.js';
import { isWrapped, ownerOf } from './wrapper-owner.js';
import { type WrapperUsage, WrapperUsageReader } from './wrapper-usage.js';

export const DEFAULT_USAGE_DAYS = 30;

/** What was recorded of one server. Its tools' names are masked. */
export type RecordedUsage = CallEvidence & {
  /** The latest list that a wrapper saw. */
  readonly list?: KnownList;
  /** The folders in which it was counted. An entry in the user's scope is one server in all projects. */
  readonly projects: readonly string[];
};

/** A server that was called and is in no config now: it was removed, or given with a flag or in a program's code. */
export type UnregisteredUsage = {
  readonly name: string;
  readonly client: ClientId;
  readonly project: string;
  readonly recorded: RecordedUsage;
};

export type CollectedUsage = {
  /** By server id. */
  readonly registered: ReadonlyMap<string, RecordedUsage>;
  readonly unregistered: readonly UnregisteredUsage[];
  /** The wrappers' records that could not be read. */
  readonly skipped: SkippedRecords;
};

/** Whether a server's running instances count their calls: all do, one has a wrapper of release 0.1.0, or neither. */
export type LiveCounting = 'counts' | 'too-old' | 'unknown';

type UsageOrigins = { readonly wrappers: readonly WrapperUsage[]; readonly sessions: readonly LoggedSession[] };
type ProjectLog = { readonly adapter: Adapter; readonly project: string; readonly sessions: readonly LoggedSession[] };

/** Whether a session would have logged a call to this server. */
const covers = ({ server }: LoggedSession, name: string): boolean => (server ?? name) === name;

/** The sessions that cover a server, each with only its calls. */
function sessionsOf({ sessions }: ProjectLog, name: string): LoggedSession[] {
  return sessions
    .filter((session) => covers(session, name))
    .map((session) => ({ ...session, calls: session.calls.filter(({ server }) => server === name) }));
}

function combine(
  { wrappers, sessions }: UsageOrigins,
  adapter: Adapter | undefined,
  masker: Masker,
  since: number,
): Omit<RecordedUsage, 'isPartial' | 'projects'> {
  const safeNames = new Map<string, string>();
  const safe = (name: string): string => {
    if (!safeNames.has(name)) safeNames.set(name, safeToolName(name, masker));
    return safeNames.get(name) ?? name;
  };
  const wrapped = wrappers.flatMap(({ samples }) => samples).map((sample) => ({ ...sample, tool: safe(sample.tool) }));
  const spelt = ownSpelling(adapter, [...safeNames.values()]);
  const byId = new Map(sessions.flatMap(({ calls }) => calls).map((call) => [call.id, call]));
  const logged = [...byId.values()].map((call): LoggedCall => ({ ...call, tool: spelt(safe(call.tool)) }));
  const onlyLogged = notCountedBy(wrapped, logged).map(sampleOf);
  const starts = [...wrappers.map(({ firstAt }) => firstAt), ...sessions.map(({ startedAt }) => startedAt)];
  const hasLog = onlyLogged.length > 0 || (sessions.length > 0 && wrappers.length === 0);
  return {
    sources: [...(wrappers.length > 0 ? (['wrapper'] as const) : []), ...(hasLog ? (['client-log'] as const) : [])],
    firstAt:
      starts.length > 0
        ? Math.max(
            since,
            starts.reduce((a, b) => Math.min(a, b)),
          )
        : undefined,
    samples: [...wrapped, ...onlyLogged].filter(({ at }) => at >= since),
    list: wrappers.flatMap(({ list }) => list ?? []).sort((a, b) => b.at - a.at)[0],
  };
}

/** Whether the server is in use where nothing counts: with no wrapper that does, in a client that logs no calls. */
function isPartial(configs: readonly ServerConfig[], live: LiveCounting): boolean {
  // An entry may start its wrapper through a script. The client `other` is known only by its wrappers.
  const isCounted = (config: ServerConfig): boolean =>
    config.adapter.usage?.openCallLog !== undefined ||
    live === 'counts' ||
    (live !== 'too-old' && (isWrapped(config) || config.adapter.id === 'other'));
  const active = configs.filter(({ winner }) => winner);
  const unseen = active.filter((config) => !isCounted(config));
  return unseen.some(({ agent }) => agent) || (unseen.length > 0 && unseen.length === active.length);
}

export class CallCollector {
  readonly #host: Host;
  readonly #since: number | undefined;
  readonly #wrappers: WrapperUsageReader;
  readonly #logs = new Map<ClientId, Promise<CallLog> | undefined>();

  /** Without `since`, the period is the last `DEFAULT_USAGE_DAYS`. */
  constructor(host: Host, since?: number) {
    this.#host = host;
    this.#since = since;
    this.#wrappers = new WrapperUsageReader(host, this.#readsFrom);
  }

  /** Every folder in which a wrapper ran, or for which a client has logged a session. */
  async projects(): Promise<string[]> {
    const folders = this.#wrappers.read(this.#readsFrom).map(({ cwd }) => cwd);
    for (const adapter of ADAPTERS)
      folders.push(...((await (await this.#logOf(adapter))?.projects(this.#readsFrom)) ?? []));
    return [...new Set(folders)];
  }

  async collect(config: LoadedConfig, liveCounting: (serverId: string) => LiveCounting): Promise<CollectedUsage> {
    const { configuredServers: servers } = config;
    const since = this.#since ?? this.#readsFrom;
    // The logs come first: by the time that a client logs the end of a call, its wrapper has stored it.
    const logs = await this.#readLogs(config);
    const byOwner = groupBy(this.#wrappers.read(this.#readsFrom), (usage) => ownerOf(usage, servers));
    const registered = servers.map((server): [string, RecordedUsage] => {
      const { id, name, configs, adapter, masker } = server.registered;
      const own = logs.filter((log) => configs.some((one) => isSamePlace(one, log)));
      const origins = { wrappers: byOwner.get(server) ?? [], sessions: own.flatMap((log) => sessionsOf(log, name)) };
      const logged = own.filter((log) => log.sessions.some((session) => covers(session, name)));
      const folders = [...logged.map(({ project }) => project), ...origins.wrappers.map(({ cwd }) => cwd)];
      const projects = [...new Set(folders)].sort();
      return [
        id,
        { ...combine(origins, adapter, masker, since), projects, isPartial: isPartial(configs, liveCounting(id)) },
      ];
    });
    const unregistered = this.#unregistered(servers, byOwner.get(undefined) ?? [], logs, since);
    return { registered: new Map(registered), unregistered, skipped: this.#wrappers.skipped };
  }

  #unregistered(
    servers: readonly ConfiguredServer[],
    wrappers: readonly WrapperUsage[],
    logs: readonly ProjectLog[],
    since: number,
  ): UnregisteredUsage[] {
    const masker = createMasker(inheritedSecrets(this.#host.env));
    const fromWrappers = wrappers.map((usage) => ({
      adapter: ADAPTERS.find(({ id }) => id === clientNamed(usage.client)),
      project: usage.cwd,
      name: usage.server,
      origins: { wrappers: [usage], sessions: [] },
    }));
    const fromLogs = logs.flatMap((log) => {
      const taken = new Set(namesIn(servers, log));
      const names = new Set(log.sessions.flatMap(({ calls }) => calls.map(({ server }) => server)));
      return [...names]
        .filter((name) => !taken.has(name))
        .map((name) => ({ ...log, name, origins: { wrappers: [], sessions: sessionsOf(log, name) } }));
    });
    // The name of a log's folder has lost any punctuation.
    const groups = groupBy([...fromWrappers, ...fromLogs], ({ adapter, project, name }) =>
      JSON.stringify([adapter?.id, project, name.replace(/[^a-z\d]/gi, '-')]),
    );
    return [...groups.values()].flatMap((group) => {
      const [first] = group;
      if (!first) return [];
      const origins = {
        wrappers: group.flatMap((one): readonly WrapperUsage[] => one.origins.wrappers),
        sessions: group.flatMap((one): readonly LoggedSession[] => one.origins.sessions),
      };
      const recorded = {
        ...combine(origins, first.adapter, masker, since),
        projects: [first.project],
        isPartial: false,
      };
      return { name: oneLine(first.name), client: first.adapter?.id ?? 'other', project: first.project, recorded };
    });
  }

  /** A short period is not enough to tell a server whose calls are unknown from one that had none. */
  get #readsFrom(): number {
    const usual = this.#host.now() - DEFAULT_USAGE_DAYS * DAY_MS;
    // A whole day, so that the snapshot of a quiet monitor does not change with the clock.
    return Math.min(this.#since ?? usual, usual - (usual % DAY_MS));
  }

  #logOf({ id, usage }: Adapter): Promise<CallLog> | undefined {
    if (!this.#logs.has(id)) this.#logs.set(id, usage?.openCallLog?.(this.#host));
    return this.#logs.get(id);
  }

  async #readLogs({ clientConfigs, configuredServers }: LoadedConfig): Promise<ProjectLog[]> {
    const logs: ProjectLog[] = [];
    for (const { adapter, project } of clientConfigs) {
      const place = { adapter, project };
      const log = logs.some((read) => isSamePlace(read, place)) ? undefined : await this.#logOf(adapter);
      const query = { project, since: this.#readsFrom, servers: namesIn(configuredServers, place) };
      if (log) logs.push({ ...place, sessions: await log.sessions(query) });
    }
    return logs;
  }
}

type ClientPlace = Pick<ProjectLog, 'adapter' | 'project'>;

function isSamePlace(a: ClientPlace, b: ClientPlace): boolean {
  return a.adapter.id === b.adapter.id && a.project === b.project;
}

function namesIn(servers: readonly ConfiguredServer[], place: ClientPlace): string[] {
  const there = servers.filter(({ registered }) => registered.configs.some((config) => isSamePlace(config, place)));
  return [...new Set(there.map(({ registered }) => registered.name))];
}
