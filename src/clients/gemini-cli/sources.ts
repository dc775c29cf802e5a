// Gemini CLI's settings files and extensions, and which folders it trusts.
import { dirname, join } from 'node:path';
import { realPath } from '../../files/folders.js';
import { matchesGlob } from '../../model/glob.js';
import type { Host } from '../../model/host.js';
import { isInside } from '../../model/paths.js';
import { stringsOf, valueAt } from '../../model/record.js';
import type { Scope } from '../../model/snapshot.js';
import type { ConfigQuery } from '../adapter.js';
import { stringTable } from '../shared/fields.js';
import { checkLayer, distinctLayers, type FileSyntax, type Layer, MANAGED } from '../shared/layers.js';
import { override, systemFolder } from '../shared/user-folders.js';
import { TITLE } from './entries.js';

const SYNTAX: FileSyntax = { title: TITLE, accepts: ['comment'], consequence: 'Gemini CLI does not start with it.' };
const EXTENSION: FileSyntax = { title: TITLE, accepts: [], consequence: 'Gemini CLI skips this extension.' };

/** The folder that holds `.gemini`. */
export function geminiHome(host: Host): string {
  return override(host, 'GEMINI_CLI_HOME') ?? host.home;
}

export function userFile(host: Host, ...path: readonly string[]): string {
  return join(geminiHome(host), '.gemini', ...path);
}

export function systemFile(host: Host): string {
  const usual = join(systemFolder(host, 'gemini-cli', 'GeminiCli'), 'settings.json');
  return override(host, 'GEMINI_CLI_SYSTEM_SETTINGS_PATH') ?? usual;
}

/** Highest precedence first. A broken project file stops the client even in a folder that it does not trust. */
export function settingsLayers({ host, files, project }: ConfigQuery): Layer[] {
  const layer = (scope: Scope, file: string, locked?: string): Layer =>
    checkLayer({ scope, document: files.json(file), path: ['mcpServers'], locked }, SYNTAX);
  const system = systemFile(host);
  const defaults = override(host, 'GEMINI_CLI_SYSTEM_DEFAULTS_PATH') ?? join(dirname(system), 'system-defaults.json');
  return distinctLayers([
    layer('managed', system, MANAGED),
    layer('project', join(project, '.gemini', 'settings.json')),
    layer('user', userFile(host, 'settings.json')),
    layer('system', defaults, MANAGED),
  ]);
}

/** The extensions that are on in this project. */
export function extensionLayers({ host, files, project }: ConfigQuery): Layer[] {
  const folder = userFile(host, 'extensions');
  const switches = files.json(join(folder, 'extension-enablement.json')).value;
  return files.names(folder).flatMap((name) => {
    const install = stringTable(files.json(join(folder, name, '.gemini-extension-install.json')).value);
    const root = (install.type === 'link' && install.source) || join(folder, name);
    const document = files.json(join(root, 'gemini-extension.json'));
    const rule = stringsOf(valueAt(switches, name, 'overrides')).findLast((one) =>
      matchesGlob(one.replace(/^!/, ''), join(project, '/')),
    );
    if (!document.exists || rule?.startsWith('!')) return [];
    return checkLayer(
      { scope: 'plugin', document, path: ['mcpServers'], locked: 'it belongs to an extension' },
      EXTENSION,
    );
  });
}

/** The level of trust that the user has given each folder. */
export function trustRules({ host, files }: ConfigQuery): Record<string, string> {
  const file = override(host, 'GEMINI_CLI_TRUSTED_FOLDERS_PATH') ?? userFile(host, 'trustedFolders.json');
  return stringTable(files.json(file).value);
}

/** The longest rule that covers the folder decides. */
export function isListedAsTrusted(query: ConfigQuery): boolean {
  const { project } = query;
  const [rule] = Object.entries(trustRules(query))
    .filter(([path, level]) => isInside(realPath(level === 'TRUST_PARENT' ? dirname(path) : path), project))
    .sort(([a], [b]) => b.length - a.length);
  return rule?.[1] === 'TRUST_FOLDER' || rule?.[1] === 'TRUST_PARENT';
}
