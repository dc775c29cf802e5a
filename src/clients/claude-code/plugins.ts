import { join, resolve } from 'node:path';
import type { ConfigEntry } from '../../model/config-entry.js';
import { isRecord, valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { readServerTable, type ServerTable } from '../shared/config-file.js';
import type { LaunchDialect } from '../shared/invocation.js';
import { readFields } from './entries.js';
import type { ClaudePaths } from './paths.js';
import { type ClaudeSettingsFile, isProjectOwned } from './settings.js';

function textAt(value: unknown, ...path: readonly string[]): string | undefined {
  const found = valueAt(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

function itemsAt(value: unknown, ...path: readonly string[]): unknown[] {
  return [valueAt(value, ...path) ?? []].flat();
}

/** A plugin from a directory marketplace runs from its source folder, not from the installed copy. */
function pluginRoot(id: string, { files, project }: ConfigQuery, paths: ClaudePaths): string | undefined {
  const folder = join(paths.configFolder, 'plugins');
  const installs = itemsAt(files.json(join(folder, 'installed_plugins.json')).value, 'plugins', id);
  const install = installs.find((one) => [undefined, project, paths.root].includes(textAt(one, 'projectPath')));
  if (install === undefined) return undefined;
  const [name, market = ''] = id.split('@');
  const source = valueAt(files.json(join(folder, 'known_marketplaces.json')).value, market, 'source');
  const directory = textAt(source, 'source') === 'directory' ? textAt(source, 'path') : undefined;
  if (directory) {
    const listed = itemsAt(files.json(join(directory, '.claude-plugin', 'marketplace.json')).value, 'plugins');
    const relative = textAt(
      listed.find((plugin) => textAt(plugin, 'name') === name),
      'source',
    );
    if (relative) return resolve(directory, relative);
  }
  return textAt(install, 'installPath');
}

function serverTablesOf(root: string, { files }: ConfigQuery): ServerTable[] {
  const manifest = files.json(join(root, '.claude-plugin', 'plugin.json'));
  const named = itemsAt(manifest.value, 'mcpServers').filter((item) => typeof item === 'string');
  const lists = [...new Set([...named, '.mcp.json'].map((file) => resolve(root, file)))].map((file) =>
    files.json(file),
  );
  return [manifest, ...lists].map((document) => ({
    document,
    path: document === manifest || valueAt(document.value, 'mcpServers') ? ['mcpServers'] : [],
    scope: 'plugin',
    rejected: document.fault !== undefined,
  }));
}

export function pluginEntries(
  query: ConfigQuery,
  paths: ClaudePaths,
  settings: readonly ClaudeSettingsFile[],
  base: LaunchDialect,
): ConfigEntry[] {
  const enabledBy = new Map<string, ClaudeSettingsFile>();
  for (const file of settings) {
    for (const [id, on] of Object.entries(isRecord(file.value.enabledPlugins) ? file.value.enabledPlugins : {})) {
      if (!on) enabledBy.delete(id);
      else if (!enabledBy.has(id)) enabledBy.set(id, file);
    }
  }
  return [...enabledBy].flatMap(([id, file]) => {
    const root = pluginRoot(id, query, paths);
    if (root === undefined) return [];
    const own = {
      CLAUDE_PLUGIN_ROOT: root,
      CLAUDE_PLUGIN_DATA: join(paths.configFolder, 'plugins', 'data', id.replace(/[^\w-]/g, '-')),
      CLAUDE_PROJECT_DIR: query.project,
    };
    const dialect = { ...base, variables: { ...base.variables, ...own }, inherited: { ...base.inherited, ...own } };
    return serverTablesOf(root, query)
      .flatMap((serverTable) => readServerTable(serverTable, readFields, dialect))
      .map((entry) => ({
        ...entry,
        name: `plugin:${id.split('@')[0]}:${entry.name}`,
        fromProject: isProjectOwned(file),
        locked: 'it belongs to a plugin',
        ...(JSON.stringify(entry.raw).includes('${user_config.') && {
          issues: [],
          skipProbe: 'it needs a plugin option that only Claude Code holds',
        }),
      }));
  });
}

/** The client drops a plugin's server when the user has one with the same command and arguments, or URL. */
export function shadowPluginDuplicates(entries: readonly ConfigEntry[]): ConfigEntry[] {
  const endpoint = ({ launch }: ConfigEntry): string =>
    JSON.stringify(launch?.transport === 'stdio' ? [launch.command, ...launch.args] : [launch?.url]);
  const runs = (entry: ConfigEntry): boolean => entry.state === 'active' && entry.launch !== undefined;
  const manual = new Map(
    entries.filter((one) => runs(one) && one.scope !== 'plugin').map((one) => [endpoint(one), one]),
  );
  return entries.map((entry) => {
    const duplicate = entry.scope === 'plugin' && runs(entry) ? manual.get(endpoint(entry)) : undefined;
    return duplicate ? { ...entry, state: 'shadowed', reason: `the same server as "${duplicate.name}"` } : entry;
  });
}
