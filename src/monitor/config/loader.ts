// Reads the clients' configs and our settings into a list of servers.
import { supervisorOf } from '../../analysis/commands/restart-loop.js';
import { type ClientConfig, clientConfigsOf, mergeClientConfigs } from '../../clients/discovery.js';
import type { Files } from '../../files/files.js';
import { serverBehind } from '../../files/wrap-line.js';
import { readSettings, type SettingsFile } from '../../files/settings/read.js';
import type { Observations } from '../../model/observations.js';
import type { MonitorOptions } from '../options.js';
import { settingsFor } from './server-settings.js';
import { mapInSlices } from '../time-slice.js';
import type { ToolLists } from '../tools/tool-lists.js';
import type { WatchScope } from './watch-scope.js';
import type { ConfiguredServer } from './configured-server.js';
import { missingCommandOf, missingWrapperOf } from './missing-command.js';
import { withOldSecrets } from './old-secrets.js';
import { RemovedServers } from './removed-servers.js';
import { requiredServers } from './required-servers.js';

export type LoadedConfig = Pick<Observations, 'issues' | 'required' | 'rules' | 'whitelist'> & {
  /** Every server, even those that `--server` leaves out: their processes must not be taken for another's. */
  readonly configuredServers: readonly ConfiguredServer[];
  /** The servers that `--server` selects, or all. */
  readonly shown: readonly ConfiguredServer[];
  readonly clientConfigs: readonly ClientConfig[];
  readonly projects: readonly string[];
  /** Those of the clients' config files that exist. */
  readonly existingFiles: ReadonlySet<string>;
  readonly bell: boolean;
};

/** Stands until the first load. */
export const EMPTY_CONFIG: LoadedConfig = {
  configuredServers: [],
  shown: [],
  clientConfigs: [],
  projects: [],
  issues: [],
  required: [],
  rules: {},
  existingFiles: new Set(),
  bell: true,
};

export class ConfigLoader {
  readonly #options: MonitorOptions;
  readonly #files: Files;
  readonly #lists: ToolLists;
  readonly #removed = new RemovedServers();
  #previous: readonly ConfiguredServer[] = [];

  constructor(options: MonitorOptions, files: Files, lists: ToolLists) {
    this.#options = options;
    this.#files = files;
    this.#lists = lists;
  }

  /** `isRunning` says whether a server has an instance: one whose entry was removed stays in the list while it does. */
  async load({ projects, agents }: WatchScope, isRunning: (serverId: string) => boolean): Promise<LoadedConfig> {
    const { host, clients, given, trustProject, servers: selected } = this.#options;
    const files = this.#files;
    const trusted = trustProject ? this.#options.projects : [];
    const discovery = mergeClientConfigs(
      await mapInSlices(
        clientConfigsOf({ host, files, projects, trusted, agents, clients, given }),
        (config) => config,
      ),
    );
    const { servers, clientConfigs } = discovery;
    const settingsFiles = readSettings(host, files, projects);

    const previous = new Map(this.#previous.map(({ registered }) => [registered.id, registered]));
    const known = [
      ...servers.map((server) => ({ registered: withOldSecrets(server, previous.get(server.id)) })),
      ...this.#removed.find(this.#previous, discovery, isRunning, host.now()),
    ];
    this.#removed.noteWinners(servers);
    const configuredServers = await mapInSlices(known, (one) => this.#configure(one, settingsFiles));
    this.#previous = configuredServers;

    const ownIssues = [
      ...settingsFiles.flatMap(({ issues }) => issues),
      ...configuredServers.flatMap(({ lists }) => lists.issues),
    ];
    const config = {
      configuredServers,
      shown: configuredServers.filter(({ registered }) => selected.length === 0 || selected.includes(registered.name)),
      clientConfigs,
      projects,
      existingFiles: new Set(
        clientConfigs.flatMap(({ resolution }) => resolution.sources).filter((file) => files.exists(file)),
      ),
      // Servers that share a broken list each report it.
      issues: [...discovery.issues, ...new Map(ownIssues.map((issue) => [issue.file + issue.message, issue])).values()],
      required: requiredServers(this.#options, settingsFiles, await this.#lists.namedServers()),
      rules: Object.assign({}, ...settingsFiles.toReversed().map(({ settings }) => settings.rules)),
      whitelist: settingsFiles.find(({ project, settings }) => project && settings.whitelist)?.file,
      bell: settingsFiles.find(({ settings }) => settings.bell !== undefined)?.settings.bell ?? true,
    };
    files.forgetUnused();
    return config;
  }

  async #configure(
    server: Pick<ConfiguredServer, 'registered' | 'removedEntry'>,
    settingsFiles: readonly SettingsFile[],
  ): Promise<ConfiguredServer> {
    const { host } = this.#options;
    const { registered } = server;
    const { winner } = registered.main;
    const settings = settingsFor(registered, settingsFiles, host.home);
    const entries = registered.configs.flatMap((config) => config.entries);
    return {
      ...server,
      settings,
      lists: await this.#lists.read(registered, settings),
      supervisors: new Map(entries.map((entry) => [entry, supervisorOf(entry.launch, this.#files)])),
      missingCommand: winner?.skipProbe ? undefined : missingCommandOf(winner?.launch, this.#files, host.env),
      isRemote: winner?.launch !== undefined && serverBehind(winner.launch).transport !== 'stdio',
      missingWrapper: missingWrapperOf(winner?.launch, this.#files),
    };
  }
}
