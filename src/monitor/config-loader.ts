// Everything that the files say: the servers, with their settings, lists and commands.
import type { ConfigEntry, LiveAgent } from '../clients/adapter.js';
import {
  type RegisteredServer,
  serverId,
  mergeClientConfigs,
  type ClientConfig,
  clientConfigsOf,
} from '../clients/discovery.js';
import type { Files } from '../files/files.js';
import { findCommand, missingLauncher } from '../files/find-command.js';
import type { Environment } from '../model/host.js';
import type { Launch } from '../model/launch.js';
import { unwrapped, wrapLineOf } from '../files/wrap-line.js';
import { createMasker } from '../model/mask.js';
import type { Supervisor } from '../model/snapshot.js';
import { supervisorOf } from '../analysis/commands/restart-loop.js';
import { type Observations, type MissingCommand, RECENT_MS, type ServerObservations } from '../model/observations.js';
import { type ServerSettings, settingsFor } from './server-settings.js';
import { readSettings, type SettingsFile } from '../files/settings/read.js';
import type { ServerLists, ToolLists } from './tools/tool-lists.js';
import type { MonitorOptions } from './options.js';
import { mapInSlices } from './time-slice.js';

const MAX_OLD_SECRETS = 200;

export type ConfiguredServer = Pick<ServerObservations, 'supervisors' | 'missingCommand' | 'removedEntry'> & {
  readonly registered: RegisteredServer;
  readonly settings: ServerSettings;
  readonly lists: ServerLists;
};

/** A server that runs under our wrapper, for a client whose files we do not read. */
export type UnregisteredWrapper = { readonly name: string; readonly project: string };

export type LoadedConfig = Pick<Observations, 'issues' | 'required' | 'rules' | 'whitelist'> & {
  /** Every server, those that `--server` leaves out included: their processes must not be taken for another's. */
  readonly configuredServers: readonly ConfiguredServer[];
  readonly clientConfigs: readonly ClientConfig[];
  readonly projects: readonly string[];
  /** The clients' files that exist. */
  readonly found: ReadonlySet<string>;
  readonly bell: boolean;
};

function missingCommand(launch: Launch | undefined, files: Files, ours: Environment): MissingCommand | undefined {
  if (launch?.transport !== 'stdio') return undefined;
  const gone = missingLauncher(launch, (path) => files.exists(path));
  if (gone) return { word: gone, wrapper: true };
  const server = unwrapped(launch);
  if (findCommand(server)) return undefined;
  return { word: server.command, wrapper: false, pathInOurShell: findCommand({ ...server, env: {}, inherited: ours }) };
}

/** A server without entries, seen through the given views. */
function entryless(
  base: Pick<RegisteredServer, 'id' | 'name' | 'secrets' | 'masker'>,
  clientConfigs: readonly ClientConfig[],
): RegisteredServer | undefined {
  const configs = clientConfigs.map((view) => ({ ...view, entries: [] }));
  const [main] = configs;
  return main && { ...base, adapter: main.adapter, project: main.project, sharedWith: [], configs, entries: [], main };
}

export class ConfigLoader {
  readonly files: Files;
  readonly #options: MonitorOptions;
  readonly #lists: ToolLists;
  #configuredServers: readonly ConfiguredServer[] = [];
  /** The file in which each server last won. It outlasts the moment in which an editor has that file half-written. */
  #wonIn = new Map<string, string | undefined>();

  constructor(options: MonitorOptions, files: Files, lists: ToolLists) {
    this.files = files;
    this.#options = options;
    this.#lists = lists;
  }

  /** `running` tells which servers have an instance: one whose entry vanished stays while it does. */
  async read(
    projects: readonly string[],
    agents: readonly LiveAgent[],
    unregisteredWrappers: readonly UnregisteredWrapper[],
    running: (id: string) => boolean,
  ): Promise<LoadedConfig> {
    const { host, clients, trustProject } = this.#options;
    const { files } = this;
    const trusted = trustProject ? this.#options.projects : [];
    const surveyed = { host, files, projects, trusted, agents, clients };
    const { servers, clientConfigs, issues } = mergeClientConfigs(
      await mapInSlices(clientConfigsOf(surveyed), (view) => view),
    );
    const settingsFiles = readSettings(host, files, projects);
    const listed = [
      ...servers.map((server) => ({ registered: this.#withOldSecrets(server) })),
      ...this.#vanished(servers, clientConfigs, running),
    ];
    const unlisted = unregisteredWrappers.flatMap(({ name, project }) => {
      const known = listed.some(({ registered }) => answersTo(registered, name));
      const view = clientConfigs
        .filter((one) => one.project === project)
        .slice(0, 1)
        .map((one) => ({ ...one, agent: undefined }));
      const registered = known
        ? undefined
        : entryless({ id: serverId('wrap', name, project), name, secrets: new Set(), masker: createMasker([]) }, view);
      return registered ? [{ registered }] : [];
    });

    const configuredServers = await mapInSlices(
      [...listed, ...unlisted],
      async (configured): Promise<ConfiguredServer> => {
        const { registered } = configured;
        const settings = settingsFor(registered, settingsFiles, host.home);
        const entries = registered.configs.flatMap((config) => config.entries);
        return {
          ...configured,
          settings,
          lists: await this.#lists.read(registered, settings),
          supervisors: new Map<ConfigEntry, Supervisor>(
            entries.map((entry) => [entry, supervisorOf(entry.launch, files)]),
          ),
          missingCommand: registered.main.winner?.skipProbe
            ? undefined
            : missingCommand(registered.main.winner?.launch, files, host.env),
        };
      },
    );
    this.#configuredServers = configuredServers;
    this.#wonIn = new Map(
      servers.map(({ id, main: { winner }, entries }) => {
        const torn = entries.some(({ state }) => state === 'invalid') ? this.#wonIn.get(id) : undefined;
        // An entry from a flag leaves with its agent, and one that was off is not missed.
        return [id, winner && winner.scope !== 'flag' ? winner.file : torn];
      }),
    );
    const ours = [
      ...settingsFiles.flatMap((one) => one.issues),
      ...configuredServers.flatMap(({ lists }) => lists.issues),
    ];
    const config = {
      configuredServers,
      clientConfigs,
      projects,
      found: new Set(
        clientConfigs.flatMap(({ resolution }) => resolution.sources).filter((file) => files.exists(file)),
      ),
      issues: [...issues, ...new Map(ours.map((issue) => [issue.file + issue.message, issue])).values()],
      required: await this.#required(settingsFiles),
      rules: Object.assign({}, ...settingsFiles.toReversed().map(({ settings }) => settings.rules)),
      whitelist: settingsFiles.find(({ project, settings }) => project && settings.whitelist)?.file,
      bell: settingsFiles.find(({ settings }) => settings.bell !== undefined)?.settings.bell ?? true,
    };
    files.forgetUnused();
    return config;
  }

  /** A token that was changed in the entry lives on in an instance that started earlier, and then in its client's log. */
  #withOldSecrets(server: RegisteredServer): RegisteredServer {
    const before =
      this.#configuredServers.find(({ registered }) => registered.id === server.id)?.registered.secrets ?? [];
    const old = [...before].filter((secret) => !server.secrets.has(secret));
    const secrets = new Set([...old.slice(-MAX_OLD_SECRETS), ...server.secrets]);
    return secrets.size === server.secrets.size ? server : { ...server, secrets, masker: createMasker(secrets) };
  }

  #vanished(
    servers: readonly RegisteredServer[],
    clientConfigs: readonly ClientConfig[],
    running: (id: string) => boolean,
  ): Pick<ConfiguredServer, 'registered' | 'removedEntry'>[] {
    const now = this.#options.host.now();
    const present = new Set(
      servers.flatMap(({ name, configs }) =>
        configs.map(({ adapter, project }) => `${adapter.id}\0${project}\0${name}`),
      ),
    );
    return this.#configuredServers.flatMap(({ registered: before, removedEntry: vanished }) => {
      const file = this.#wonIn.get(before.id);
      const gone = vanished ?? (file === undefined ? undefined : { at: now, file });
      if (!gone || present.has(`${before.adapter.id}\0${before.project}\0${before.name}`)) return [];
      if (now - gone.at > RECENT_MS && !running(before.id)) return [];
      const still = clientConfigs.filter((view) =>
        before.configs.some(({ adapter, project }) => adapter === view.adapter && project === view.project),
      );
      const registered = entryless(before, still);
      return registered && registered.project === before.project ? [{ registered, removedEntry: gone }] : [];
    });
  }

  async #required(settingsFiles: readonly SettingsFile[]): Promise<Observations['required']> {
    const { servers: named, gate, baseline, clients } = this.#options;
    const by = (who: string, names: readonly string[]): Observations['required'] =>
      names.map((name) => ({ name, by: who }));
    const fromSettings = settingsFiles.flatMap(({ project, settings }) => {
      const own = Object.entries(settings.servers ?? {}).filter(
        ([, one]) => one.required ?? (gate && project && one.whitelist),
      );
      return by(project ? '.mcptether.json' : 'Your mcptether config', [
        ...(settings.required ?? []),
        ...own.map(([name]) => name),
      ]);
    });
    const saved =
      baseline?.servers.filter(({ tools, client }) => tools && (clients.length === 0 || clients.includes(client))) ??
      [];
    return [
      ...by('The command line', named),
      ...by(
        'The baseline',
        saved.map(({ name }) => name),
      ),
      ...by('The whitelist', await this.#lists.namedServers()),
      ...fromSettings,
    ].filter(({ name }) => named.length === 0 || named.includes(name));
  }
}

/** Whether a wrapper of this name is this server's: `--name` need not be the entry's name. */
export function answersTo({ name, entries }: RegisteredServer, wrapperName: string): boolean {
  return (
    name === wrapperName ||
    entries.some(({ launch }) => launch?.transport === 'stdio' && wrapLineOf(launch)?.name === wrapperName)
  );
}
