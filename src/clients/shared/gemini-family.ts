// The files, folder trust and tool filters of Gemini CLI, which its fork Qwen Code has under other names.
import { dirname, join } from 'node:path';
import { ancestors, realPath } from '../../files/folders.js';
import { CLIENT_TITLES, type ClientId } from '../../model/client.js';
import { matchesGlob } from '../../model/glob.js';
import type { Environment, Host } from '../../model/host.js';
import { isInside } from '../../model/paths.js';
import { stringsOf, type UnknownRecord, valueAt } from '../../model/record.js';
import type { Scope } from '../../model/snapshot.js';
import type { ConfigQuery } from '../adapter.js';
import { stringTable } from './fields.js';
import { checkLayer, distinctLayers, type FileSyntax, type Layer, MANAGED } from './layers.js';
import { envFileSkipReason, pickVariables, readEnvFile } from './references.js';
import { override, systemFolder } from './user-folders.js';

/** What one client of the family calls things. */
export type FamilyMember = {
  readonly id: ClientId;
  /** As in `.gemini` and `gemini-extension.json`. */
  readonly name: string;
  /** The start of the names of the variables that move its files. */
  readonly prefix: string;
  readonly userFolder: (host: Host) => string;
  readonly systemFolder: { readonly linux: string; readonly macos: string };
  /** What it does with a settings file that it cannot parse, as a sentence. */
  readonly consequence: string;
};

export function systemFile(client: FamilyMember, host: Host): string {
  const usual = join(systemFolder(host, client.systemFolder.linux, client.systemFolder.macos), 'settings.json');
  return override(host, `${client.prefix}_SYSTEM_SETTINGS_PATH`) ?? usual;
}

/** Other tools create the user's folder too, so that alone does not count. */
export function isInstalled(client: FamilyMember, { host, files }: ConfigQuery): boolean {
  const own = ['settings.json', 'trustedFolders.json', 'extensions'].map((name) => join(client.userFolder(host), name));
  return files.anyExists([...own, systemFile(client, host)]);
}

/** The user's settings and the project's. */
export function usualFiles(client: FamilyMember, { host, project }: ConfigQuery): [string, string] {
  return [join(client.userFolder(host), 'settings.json'), join(project, `.${client.name}`, 'settings.json')];
}

/** Highest precedence first. The project's file is parsed even in a folder that the client does not trust. */
export function settingsLayers(client: FamilyMember, query: ConfigQuery): Layer[] {
  const { host, files } = query;
  const syntax: FileSyntax = { title: CLIENT_TITLES[client.id], accepts: ['comment'], consequence: client.consequence };
  const layer = (scope: Scope, file: string, locked?: string): Layer =>
    checkLayer({ scope, document: files.json(file), path: ['mcpServers'], locked }, syntax);
  const system = systemFile(client, host);
  const defaults =
    override(host, `${client.prefix}_SYSTEM_DEFAULTS_PATH`) ?? join(dirname(system), 'system-defaults.json');
  const [user, project] = usualFiles(client, query);
  return distinctLayers([
    layer('managed', system, MANAGED),
    layer('project', project),
    layer('user', user),
    layer('system', defaults, MANAGED),
  ]);
}

/** The extensions that are on in this project. */
export function extensionLayers(client: FamilyMember, { host, files, project }: ConfigQuery): Layer[] {
  const title = CLIENT_TITLES[client.id];
  const folder = join(client.userFolder(host), 'extensions');
  const switches = files.json(join(folder, 'extension-enablement.json')).value;
  return files.names(folder).flatMap((name) => {
    const install = stringTable(files.json(join(folder, name, `.${client.name}-extension-install.json`)).value);
    const root = (install.type === 'link' && install.source) || join(folder, name);
    const document = files.json(join(root, `${client.name}-extension.json`));
    const rule = stringsOf(valueAt(switches, name, 'overrides')).findLast((one) =>
      matchesGlob(one.replace(/^!/, ''), join(project, '/')),
    );
    if (!document.exists || rule?.startsWith('!')) return [];
    return checkLayer(
      { scope: 'plugin', document, path: ['mcpServers'], locked: 'it belongs to an extension' },
      { title, accepts: [], consequence: `${title} skips this extension.` },
    );
  });
}

/** Fills in the variables that only an extension's entries have. */
export function expandExtensionPaths(text: string, { scope, document }: Layer, project: string): string {
  if (scope !== 'plugin') return text;
  const paths = { extensionPath: dirname(document.file), workspacePath: project, '/': '/', pathSeparator: '/' };
  const known = new Map(Object.entries(paths));
  return text.replace(/\$\{([\w/]+)\}/g, (reference, key: string) => known.get(key) ?? reference);
}

/** Whether the extension asks the user for settings, which the client stores and passes on as variables. */
export function hasStoredSettings(extension: Layer | undefined): boolean {
  return [valueAt(extension?.document.value, 'settings')]
    .flat()
    .some((one) => typeof valueAt(one, 'envVar') === 'string');
}

/** The level of trust that the user has given each folder. */
export function trustRules(client: FamilyMember, { host, files }: ConfigQuery): Record<string, string> {
  const usual = join(client.userFolder(host), 'trustedFolders.json');
  return stringTable(files.json(override(host, `${client.prefix}_TRUSTED_FOLDERS_PATH`) ?? usual).value);
}

/** The longest rule that covers the folder decides. Undefined if none does. */
export function listedTrust(client: FamilyMember, query: ConfigQuery): boolean | undefined {
  const [rule] = Object.entries(trustRules(client, query))
    .filter(([path, level]) => isInside(realPath(level === 'TRUST_PARENT' ? dirname(path) : path), query.project))
    .sort(([a], [b]) => b.length - a.length);
  return rule && (rule[1] === 'TRUST_FOLDER' || rule[1] === 'TRUST_PARENT');
}

export type LoadedVariables = {
  /** The variables that the client's files add to those that it was started with. */
  readonly loaded: Environment;
  /** They come from a file that is not in the user's home itself. */
  readonly fromProject: boolean;
  readonly skipProbe?: string;
};

/** Only the nearest `.env` is loaded, and never over a variable that is set. `skipsPlain` leaves out a project's bare one. */
export function nearestEnvFile(client: FamilyMember, query: ConfigQuery, skipsPlain = false): LoadedVariables {
  const { host, files, project } = query;
  const home = dirname(client.userFolder(host));
  const own = [join(client.userFolder(host), '.env'), join(home, '.env')];
  const candidates = ancestors(project).flatMap((folder) => [
    join(folder, `.${client.name}`, '.env'),
    ...(skipsPlain && folder !== home ? [] : [join(folder, '.env')]),
  ]);
  const file = [...candidates, ...own].find((one) => files.exists(one));
  return {
    loaded: pickVariables((file && readEnvFile(file, files)) || {}, (name) => host.env[name] === undefined),
    skipProbe: envFileSkipReason(file, files),
    fromProject: file !== undefined && !own.includes(file),
  };
}

/** The field of the entry that hides a tool, if one does. */
export function entryFilter({ includeTools, excludeTools }: UnknownRecord, tool: string): string | undefined {
  if (stringsOf(excludeTools).includes(tool)) return 'excludeTools of its entry';
  const included = stringsOf(includeTools).some((one) => one === tool || one.startsWith(`${tool}(`));
  return includeTools === undefined || included ? undefined : 'includeTools of its entry';
}
