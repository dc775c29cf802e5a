// From every client's view of every project to one list of servers.
import type { Files } from '../files/files.js';
import type { ClientId } from '../model/client.js';
import { groupBy } from '../model/group-by.js';
import type { Host } from '../model/host.js';
import type { Launch } from '../model/launch.js';
import { createMasker, type Masker } from '../model/mask.js';
import { messageOf } from '../model/text.js';
import type { Adapter, ConfigEntry, FileIssue, LiveAgent, ConfigQuery, ResolvedConfig } from './adapter.js';
import { ADAPTERS } from './adapters.js';
import { UNTRUSTED } from './shared/layers.js';
import { entryKey, fileKey, withoutLinkedEntries } from './shared/same-file.js';

export { entryKey };

/** One client's reading of one project, for one live agent or for a session yet to start. */
export type ClientConfig = {
  readonly adapter: Adapter;
  readonly project: string;
  readonly agent?: LiveAgent;
  readonly resolution: ResolvedConfig;
};

/** A server as one view has it. */
export type ServerConfig = ClientConfig & { readonly entries: readonly ConfigEntry[]; readonly winner?: ConfigEntry };

export type RegisteredServer = {
  readonly id: string;
  readonly name: string;
  readonly adapter: Adapter;
  readonly project: string;
  readonly sharedWith: readonly ClientId[];
  readonly configs: readonly ServerConfig[];
  /** Each registration once. One that wins for any view is active. */
  readonly entries: readonly ConfigEntry[];
  /** The standing that speaks for the server: if there is such, one that we may probe, and of those a live agent's. */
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
};

/** Ids are printed too, so a control character in a name or a path is spelt out. */
export function serverId(client: string, name: string, project: string): string {
  return `${client}:${name}@${project}`.replace(/[\p{Cc}\p{Cf}]/gu, (character) => encodeURIComponent(character));
}

/** What is run or contacted, without the folder or the environment that it inherits. */
export function invocationKey(launch: Launch | undefined): string {
  if (launch?.transport === 'stdio') return JSON.stringify([launch.command, launch.args, launch.env]);
  return JSON.stringify(launch ?? null);
}

/** Why we must not start or contact a standing's winner, if there is a reason. */
export function whyNotProbed({ winner, resolution }: ServerConfig): string | undefined {
  if (!winner) return 'no entry is active';
  if (winner.fromProject && !resolution.trusted) return UNTRUSTED;
  return winner.skipProbe ?? (winner.launch ? undefined : 'we cannot speak its transport');
}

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

/** Each view is resolved only when it is asked for, so that a caller can let other work through in between. */
export function* clientConfigsOf(options: DiscoveryOptions): Generator<ClientConfig> {
  const { agents, clients } = options;
  const queries = queriesOf(options);
  const present = ADAPTERS.filter((adapter) =>
    clients.length > 0
      ? clients.includes(adapter.id)
      : agents.some(({ client }) => client === adapter.id) || queries.some((query) => adapter.installed(query)),
  );
  // A CI machine has no client at all, and still has the project's .mcp.json to check.
  for (const adapter of present.length > 0 ? present : ADAPTERS.slice(0, 1)) {
    for (const query of queries) {
      const live = agents.filter(
        (agent) => agent.client === adapter.id && (agent.servesAllFolders || agent.project === query.project),
      );
      for (const agent of live.length > 0 ? live : [undefined])
        yield { adapter, project: query.project, agent, resolution: resolveSafely(adapter, { ...query, agent }) };
    }
  }
}

/** The standings of each name, for each client in each project. */
function configsOf(clientConfigs: readonly ClientConfig[]): Map<string, ServerConfig[]> {
  const groups = new Map<string, ServerConfig[]>();
  for (const clientConfig of clientConfigs) {
    for (const [name, entries] of groupBy(clientConfig.resolution.entries, (entry) => entry.name)) {
      const id = serverId(clientConfig.adapter.id, name, clientConfig.project);
      const winner = entries.find(({ state }) => state === 'active');
      groups.set(id, [...(groups.get(id) ?? []), { ...clientConfig, entries, winner }]);
    }
  }
  return groups;
}

/** Two groups are one server when they come down to the same entries of the same files. */
function identityOf(configs: readonly ServerConfig[]): string {
  const winners = configs.flatMap(({ winner }) => winner ?? []);
  const decisive = winners.length > 0 ? winners : configs.flatMap(({ entries }) => entries.slice(0, 1));
  return [...new Set(decisive.map(entryKey))].sort().join('\n');
}

function serverOf(id: string, configs: readonly ServerConfig[]): RegisteredServer[] {
  const allowed = configs.filter((one) => !whyNotProbed(one));
  const main =
    allowed.find(({ agent }) => agent && !agent.servesAllFolders) ??
    allowed[0] ??
    configs.find(({ winner }) => winner) ??
    configs[0];
  const [first] = configs;
  const name = main?.entries[0]?.name;
  if (!main || !first || name === undefined) return [];
  const entries = new Map<string, ConfigEntry>();
  for (const entry of configs.flatMap((config) => config.entries)) {
    const earlier = entries.get(entryKey(entry));
    if (!earlier || (entry.state === 'active' && earlier.state !== 'active')) entries.set(entryKey(entry), entry);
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

export function discoverServers(options: DiscoveryOptions): Discovery {
  return mergeClientConfigs([...clientConfigsOf(options)]);
}

export function mergeClientConfigs(separate: readonly ClientConfig[]): Discovery {
  // One agent's --mcp-config can name a place that another agent ignores.
  const readers = separate.map(({ resolution }) => resolution);
  const clientConfigs = separate.map((clientConfig) => ({
    ...clientConfig,
    resolution: withoutLinkedEntries(clientConfig.resolution, readers),
  }));
  const groups = [...configsOf(clientConfigs)];
  const runs = (configs: readonly ServerConfig[]): boolean => configs.some(({ winner }) => winner);
  const merged = new Map<string, { id: string; configs: ServerConfig[] }>();
  // Those that run go first, so that a client which merely sees a shared file does not name the row.
  for (const [id, configs] of [...groups.filter(([, one]) => runs(one)), ...groups.filter(([, one]) => !runs(one))]) {
    const identity = identityOf(configs);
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
    servers: [...merged.values()].flatMap(({ id, configs }) => serverOf(id, configs)),
    clientConfigs,
    issues: [...issues.values()],
  };
}
