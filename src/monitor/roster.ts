// Everything that the files say: the servers, with their settings, lists and commands.
import type { Entry, LiveAgent } from '../clients/adapter.js';
import { prepareSurvey, type RegisteredServer, serverId, surveyOf, type View, viewsOf } from '../clients/survey.js';
import type { Files } from '../files/files.js';
import { findCommand, missingLauncher } from '../files/find-command.js';
import type { Environment } from '../model/host.js';
import { type Launch, unwrapped, wrapLineOf } from '../model/launch.js';
import { createMasker } from '../model/mask.js';
import type { Supervisor } from '../model/snapshot.js';
import { supervisorOf } from '../processes/restart-loop.js';
import { type Facts, type MissingCommand, QUIET_MS, type ServerFacts } from '../rules/facts.js';
import { type ServerSettings, settingsFor } from '../settings/for-server.js';
import { readSettings, type SettingsFile } from '../settings/read.js';
import type { ServerLists, ToolLists } from './tools/tool-lists.js';
import type { MonitorOptions } from './options.js';
import { mapInSlices } from './time-slice.js';

const MOST_OLD_SECRETS = 200;

export type Member = Pick<ServerFacts, 'registered' | 'supervisors' | 'missing' | 'vanished'> & {
  readonly settings: ServerSettings;
  readonly lists: ServerLists;
};

/** A server that runs under our wrapper, for a client whose files we do not read. */
export type Stranger = { readonly name: string; readonly project: string };

export type Roll = Pick<Facts, 'slips' | 'required' | 'rules' | 'whitelist'> & {
  /** Every server, those that `--server` leaves out included: their processes must not be taken for another's. */
  readonly members: readonly Member[];
  readonly views: readonly View[];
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
  return { word: server.command, wrapper: false, inOurShell: findCommand({ ...server, env: {}, inherited: ours }) };
}

/** A server without entries, seen through the given views. */
function entryless(
  base: Pick<RegisteredServer, 'id' | 'name' | 'secrets' | 'masker'>,
  views: readonly View[],
): RegisteredServer | undefined {
  const standings = views.map((view) => ({ ...view, entries: [] }));
  const [main] = standings;
  return (
    main && { ...base, adapter: main.adapter, project: main.project, sharedWith: [], standings, entries: [], main }
  );
}

export class Roster {
  readonly files: Files;
  readonly #options: MonitorOptions;
  readonly #lists: ToolLists;
  #members: readonly Member[] = [];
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
    strangers: readonly Stranger[],
    running: (id: string) => boolean,
  ): Promise<Roll> {
    const { host, clients, trustProject } = this.#options;
    const { files } = this;
    const trusted = trustProject ? this.#options.projects : [];
    const surveyed = { host, files, projects, trusted, agents, clients };
    await prepareSurvey(surveyed);
    const { servers, views, slips } = surveyOf(await mapInSlices(viewsOf(surveyed), (view) => view));
    const settingsFiles = await readSettings(host, files, projects);
    const listed = [
      ...servers.map((server) => ({ registered: this.#withOldSecrets(server) })),
      ...this.#vanished(servers, views, running),
    ];
    const unlisted = strangers.flatMap(({ name, project }) => {
      const known = listed.some(({ registered }) => answersTo(registered, name));
      const view = views
        .filter((one) => one.project === project)
        .slice(0, 1)
        .map((one) => ({ ...one, agent: undefined }));
      const registered = known
        ? undefined
        : entryless({ id: serverId('wrap', name, project), name, secrets: new Set(), masker: createMasker([]) }, view);
      return registered ? [{ registered }] : [];
    });

    const members = await mapInSlices([...listed, ...unlisted], async (member): Promise<Member> => {
      const { registered } = member;
      const settings = settingsFor(registered, settingsFiles, host.home);
      const entries = registered.standings.flatMap((standing) => standing.entries);
      return {
        ...member,
        settings,
        lists: await this.#lists.read(registered, settings),
        supervisors: new Map<Entry, Supervisor>(entries.map((entry) => [entry, supervisorOf(entry.launch, files)])),
        missing: registered.main.winner?.skipProbe
          ? undefined
          : missingCommand(registered.main.winner?.launch, files, host.env),
      };
    });
    this.#members = members;
    this.#wonIn = new Map(
      servers.map(({ id, main: { winner }, entries }) => {
        const torn = entries.some(({ state }) => state === 'invalid') ? this.#wonIn.get(id) : undefined;
        // An entry from a flag leaves with its agent, and one that was off is not missed.
        return [id, winner && winner.scope !== 'flag' ? winner.file : torn];
      }),
    );
    const ours = [...settingsFiles.flatMap((one) => one.slips), ...members.flatMap(({ lists }) => lists.slips)];
    const roll = {
      members,
      views,
      projects,
      found: new Set(views.flatMap(({ resolution }) => resolution.sources).filter((file) => files.exists(file))),
      slips: [...slips, ...new Map(ours.map((slip) => [slip.file + slip.message, slip])).values()],
      required: await this.#required(settingsFiles),
      rules: Object.assign({}, ...settingsFiles.toReversed().map(({ settings }) => settings.rules)),
      whitelist: settingsFiles.find(({ project, settings }) => project && settings.whitelist)?.file,
      bell: settingsFiles.find(({ settings }) => settings.bell !== undefined)?.settings.bell ?? true,
    };
    files.forgetUnused();
    return roll;
  }

  /** A token that was changed in the entry lives on in an instance that started earlier, and then in its client's log. */
  #withOldSecrets(server: RegisteredServer): RegisteredServer {
    const before = this.#members.find(({ registered }) => registered.id === server.id)?.registered.secrets ?? [];
    const old = [...before].filter((secret) => !server.secrets.has(secret));
    const secrets = new Set([...old.slice(-MOST_OLD_SECRETS), ...server.secrets]);
    return secrets.size === server.secrets.size ? server : { ...server, secrets, masker: createMasker(secrets) };
  }

  #vanished(
    servers: readonly RegisteredServer[],
    views: readonly View[],
    running: (id: string) => boolean,
  ): Pick<Member, 'registered' | 'vanished'>[] {
    const now = this.#options.host.now();
    const present = new Set(
      servers.flatMap(({ name, standings }) =>
        standings.map(({ adapter, project }) => `${adapter.id}\0${project}\0${name}`),
      ),
    );
    return this.#members.flatMap(({ registered: before, vanished }) => {
      const file = this.#wonIn.get(before.id);
      const gone = vanished ?? (file === undefined ? undefined : { at: now, file });
      if (!gone || present.has(`${before.adapter.id}\0${before.project}\0${before.name}`)) return [];
      if (now - gone.at > QUIET_MS && !running(before.id)) return [];
      const still = views.filter((view) =>
        before.standings.some(({ adapter, project }) => adapter === view.adapter && project === view.project),
      );
      const registered = entryless(before, still);
      return registered && registered.project === before.project ? [{ registered, vanished: gone }] : [];
    });
  }

  async #required(settingsFiles: readonly SettingsFile[]): Promise<Facts['required']> {
    const { servers: named, gate, baseline, clients } = this.#options;
    const by = (who: string, names: readonly string[]): Facts['required'] => names.map((name) => ({ name, by: who }));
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
