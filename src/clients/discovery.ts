// Reads every client's config for every project, and groups the entries into servers.
import type { Files } from '../files/files.js';
import type { LiveAgent } from '../model/agent.js';
import type { ClientId } from '../model/client.js';
import type { ConfigEntry, FileIssue } from '../model/config-entry.js';
import { groupBy } from '../model/group-by.js';
import type { Host } from '../model/host.js';
import type { Launch } from '../model/launch.js';
import { createMasker, type Masker } from '../model/mask.js';
import { messageOf } from '../model/text.js';
import type { Adapter, ConfigQuery, ResolvedConfig } from './adapter.js';
import { ADAPTERS } from './adapters.js';
import { givenAdapters, type GivenServers } from './given-servers.js';
import { UNTRUSTED } from './shared/layers.js';
import { entryKey, fileKey, withoutLinkedEntries } from './shared/same-file.js';

export { entryKey };

/** One client's config for one project, as a running agent has it or as a new session would. */
export type ClientConfig = {
  readonly adapter: Adapter;
  readonly project: string;
  readonly agent?: LiveAgent;
  readonly resolution: ResolvedConfig;
};

/** The entries with one server's name in one `ClientConfig`. `winner` is the one that the client runs. */
export type ServerConfig = ClientConfig & { readonly entries: readonly ConfigEntry[]; readonly winner?: ConfigEntry };

export type RegisteredServer = {
  readonly id: string;
  readonly name: string;
  readonly adapter: Adapter;
  readonly project: string;
  readonly sharedWith: readonly ClientId[];
  readonly configs: readonly ServerConfig[];
  /** Each registration once. It is active if it wins in any of the `configs`. */
  readonly entries: readonly ConfigEntry[];
  /** The config that represents the server. One that may be probed is preferred, and then one of a running agent. */
  readonly main: ServerConfig;
  readonly secrets: ReadonlySet<string>;
  readonly masker: Masker;
};

type Discovery = {
  readonly servers: readonly RegisteredServer[];
  readonly clientConfigs: readonly ClientConfig[];
  readonly issues: readonly FileIssue[];
};

type DiscoveryOptions = {
  readonly host: Host;
  readonly files: Files;
  readonly projects: readonly string[];
  /** The projects that `--trust-project` covers. */
  readonly trusted: readonly string[];
  readonly agents: readonly LiveAgent[];
  /** From `--client`. These are read whether or not they seem to be installed. */
  readonly clients: readonly ClientId[];
  /** With any of these, no client's own files are read. */
  readonly given?: readonly GivenServers[];
};

/** Ids are printed too, so a control character in a name or a path is spelt out. */
export function serverId(client: string, name: string, project: string): string {
  return `${client}:${name}@${project}`.replace(/[\p{Cc}\p{Cf}]/gu, (character) => encodeURIComponent(character));
}

/** What is run or contacted, without the folder or the environment that it inherits. */
export function invocationKey(launch: Launch | undefined): string {
  if (launch?.transport === 'stdio') return JSON.stringify([launch.command, launch.args, launch.env]);
  return JSON.stringify(launch ? { ...launch, headerCommand: launch.headerCommand?.script } : null);
}

/** Why this config's active entry must not be probed, or undefined if it may be. */
export function whyNotProbed({ winner, resolution }: ServerConfig): string | undefined {
  if (!winner) return 'no entry is active';
  if (winner.fromProject && !resolution.trusted) return UNTRUSTED;
  return winner.skipProbe ?? (winner.launch ? undefined : 'we cannot speak its transport');
}

/** Turns an exception in an adapter into an issue, so that the other clients are still read. */
export function resolveSafely(adapter: Adapter, query: ConfigQuery): ResolvedConfig {
  try {
    return adapter.resolve(query);
  } catch (error) {
    const message = `the files of ${adapter.id} could not be read: ${messageOf(error)}.`;
    const issue: FileIssue = { rule: 'config-unreadable', file: query.project, message, fix: 'Check those files.' };
    return {
      entries: [],
      issues: [issue],
      sources: [],
      trusted: false,
      viewTools: () => ({ hidden: [], subagents: [] }),
    };
  }
}

function queriesOf({ host, files, projects, trusted }: DiscoveryOptions): ConfigQuery[] {
  return projects.map((project) => ({ host, files, project, trustProject: trusted.includes(project) }));
}

function adaptersOf({ agents, clients, given = [] }: DiscoveryOptions, queries: readonly ConfigQuery[]): Adapter[] {
  if (given.length > 0) return givenAdapters(given, clients);
  const present = ADAPTERS.filter((adapter) =>
    clients.length > 0
      ? clients.includes(adapter.id)
      : agents.some(({ client }) => client === adapter.id) || queries.some((query) => adapter.installed(query)),
  );
  // A CI machine has no client at all, and still has the project's .mcp.json to check.
  const hasNoClient = clients.length === 0 && present.every(({ id }) => id === 'other');
  return hasNoClient ? [...ADAPTERS.slice(0, 1), ...present] : present;
}

/** A generator, so that the caller can yield to the event loop between one config and the next. */
export function* clientConfigsOf(options: DiscoveryOptions): Generator<ClientConfig> {
  const { agents } = options;
  const queries = queriesOf(options);
  for (const adapter of adaptersOf(options, queries)) {
    for (const query of queries) {
      const live = agents.filter(
        (agent) => agent.client === adapter.id && (agent.servesAllFolders || agent.project === query.project),
      );
      for (const agent of live.length > 0 ? live : [undefined])
        yield { adapter, project: query.project, agent, resolution: resolveSafely(adapter, { ...query, agent }) };
    }
  }
}

/** Groups the configs by server id: client, server name, and project or given file. */
function groupByServerId(clientConfigs: readonly ClientConfig[]): Map<string, ServerConfig[]> {
  const groups = new Map<string, ServerConfig[]>();
  for (const clientConfig of clientConfigs) {
    for (const [name, entries] of groupBy(clientConfig.resolution.entries, (entry) => entry.name)) {
      const id = serverId(clientConfig.adapter.id, name, clientConfig.adapter.givenIn ?? clientConfig.project);
      const winner = entries.find(({ state }) => state === 'active');
      groups.set(id, [...(groups.get(id) ?? []), { ...clientConfig, entries, winner }]);
    }
  }
  return groups;
}

/** A key that is equal for two groups that run the same entries of the same files. Such groups are one server. */
function serverIdentity(configs: readonly ServerConfig[]): string {
  const winners = configs.flatMap(({ winner }) => winner ?? []);
  const decisive = winners.length > 0 ? winners : configs.flatMap(({ entries }) => entries.slice(0, 1));
  return [...new Set(decisive.map(({ key }) => key))].sort().join('\n');
}

function registeredServer(id: string, configs: readonly ServerConfig[]): RegisteredServer[] {
  const allowed = configs.filter((one) => !whyNotProbed(one));
  const main =
    allowed.find(({ agent, winner }) => agent && !agent.servesAllFolders && !winner?.fromApp) ??
    allowed[0] ??
    configs.find(({ winner }) => winner) ??
    configs[0];
  const [first] = configs;
  const name = main?.entries[0]?.name;
  if (!main || !first || name === undefined) return [];
  const entries = new Map<string, ConfigEntry>();
  for (const entry of configs.flatMap((config) => config.entries)) {
    const earlier = entries.get(entry.key);
    if (!earlier || (entry.state === 'active' && earlier.state !== 'active')) entries.set(entry.key, entry);
  }
  const secrets = new Set(configs.flatMap((one) => one.entries.flatMap((entry) => entry.secrets)));
  const running = configs.filter(({ winner }) => winner).map(({ adapter }) => adapter.id);
  return [
    {
      id,
      name,
      adapter: first.adapter,
      project: first.project,
      sharedWith: [...new Set(running)].filter((client) => client !== first.adapter.id),
      configs,
      entries: [...entries.values()],
      main,
      secrets,
      masker: createMasker(secrets),
    },
  ];
}

export function mergeClientConfigs(resolved: readonly ClientConfig[]): Discovery {
  // One agent can load, with --mcp-config, a file that another agent ignores.
  const readers = resolved.map(({ resolution }) => resolution);
  const clientConfigs = resolved.map((clientConfig) => ({
    ...clientConfig,
    resolution: withoutLinkedEntries(clientConfig.resolution, readers),
  }));
  const groups = [...groupByServerId(clientConfigs)];
  const hasOwnWinner = (configs: readonly ServerConfig[]): boolean =>
    configs.some(({ winner }) => winner && !winner.fromApp);
  const merged = new Map<string, { id: string; configs: ServerConfig[] }>();
  // Groups with an active entry of their own go first, so that a shared server is listed under a client that runs it.
  for (const [id, configs] of [
    ...groups.filter(([, one]) => hasOwnWinner(one)),
    ...groups.filter(([, one]) => !hasOwnWinner(one)),
  ]) {
    const identity = serverIdentity(configs);
    const same = merged.get(identity);
    if (same) same.configs.push(...configs);
    else merged.set(identity, { id, configs: [...configs] });
  }
  const issues = new Map<string, FileIssue>();
  for (const issue of clientConfigs.flatMap(({ resolution }) => resolution.issues)) {
    const key = [issue.rule, fileKey(issue.file), issue.line].join('\0');
    if (!issues.has(key)) issues.set(key, issue);
  }
  return {
    servers: [...merged.values()].flatMap(({ id, configs }) => registeredServer(id, configs)),
    clientConfigs,
    issues: [...issues.values()],
  };
}
