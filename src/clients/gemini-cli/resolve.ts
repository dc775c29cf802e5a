import type { ConfigEntry } from '../../model/config-entry.js';
import { mergeTables } from '../../model/merge-tables.js';
import { shortPath } from '../../model/paths.js';
import { stringsOf, valueAt } from '../../model/record.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';
import { argvOf, flagValues, hasOption } from '../shared/command-line.js';
import {
  entryFilter,
  extensionLayers,
  hasStoredSettings,
  listedTrust,
  settingsLayers,
  usualFiles,
} from '../shared/gemini-family.js';
import {
  awaitApprovalIf,
  disableIf,
  entriesOf,
  invalidateAll,
  isRefused,
  issuesAndSources,
  type Layer,
  mergedSettings,
  UNTRUSTED,
} from '../shared/layers.js';
import { misplacedEntries } from '../shared/misplaced.js';
import { filterTools } from '../shared/tool-filter.js';
import { entryReader, TITLE } from './entries.js';
import { environmentOf } from './environment.js';
import { GEMINI, userFile } from './sources.js';

/** The API takes 64 characters, so the middle of a longer name goes. */
export function fullName(server: string, tool: string): string {
  const name = `${server}_${tool}`.replace(/^(?:mcp_)?/, 'mcp_').replace(/[^\w.:-]/g, '_');
  return name.length > 63 ? `${name.slice(0, 30)}...${name.slice(-30)}` : name;
}

/**
 * Whether Gemini CLI treats the folder as trusted. Its trust-everything switches count here, but never permit a probe.
 */
function clientTrusts(query: ConfigQuery, layers: readonly Layer[], listed: boolean): boolean {
  const told = query.host.env.GEMINI_CLI_TRUST_WORKSPACE;
  if (told === 'true' || hasOption(argvOf(query), '--skip-trust')) return true;
  const own = mergedSettings(layers.filter(({ scope }) => scope !== 'project'));
  return told !== 'false' && (listed || valueAt(own, 'security', 'folderTrust', 'enabled') === false);
}

/**
 * The allow lists of all files are intersected whatever their case. A server's name is then compared exactly, and an
 * empty result admits every server.
 */
function settingsBlocker(name: string, layers: readonly Layer[]): { why: string; file: string } | undefined {
  const listsAt = (key: string): { file: string; names: string[] }[] =>
    layers.flatMap(({ document: { file, value } }) => {
      const list = valueAt(value, 'mcp', key);
      return Array.isArray(list) ? { file, names: stringsOf(list) } : [];
    });
  const fold = (one: string): string => one.toLowerCase().trim();
  const order = ['managed', 'system', 'user', 'project'];
  const rank = (file: string): number =>
    order.indexOf(layers.find(({ document }) => document.file === file)?.scope ?? '');
  const [first, ...rest] = listsAt('allowed').sort((a, b) => rank(a.file) - rank(b.file));
  const others = rest.map(({ file, names }) => ({ file, names: new Set(names.map(fold)) }));
  const allowed = first?.names.filter((one) => others.every(({ names }) => names.has(fold(one)))) ?? [];
  if (first && allowed.length > 0 && !allowed.includes(name))
    return { why: 'not in mcp.allowed', file: (others.find(({ names }) => !names.has(fold(name))) ?? first).file };
  const ban = listsAt('excluded').find(({ names }) => names.includes(name));
  return ban && { why: 'in mcp.excluded', file: ban.file };
}

function blockerOf(name: string, query: ConfigQuery, layers: readonly Layer[]): string | undefined {
  const { host, files, project } = query;
  const flagged = flagValues(argvOf(query), '--allowed-mcp-server-names').flatMap((one) => one.split(','));
  if (flagged.length > 0 && !flagged.includes(name)) return 'left out by --allowed-mcp-server-names';
  const listed = flagged.length > 0 ? undefined : settingsBlocker(name, layers);
  if (listed) return `${listed.why} of ${shortPath(listed.file, host.home, project)}`;
  const switches = files.json(userFile(host, 'mcp-server-enablement.json')).value;
  return valueAt(switches, name.toLowerCase().trim(), 'enabled') === false
    ? 'disabled with gemini mcp disable'
    : undefined;
}

export function resolve(query: ConfigQuery): ResolvedConfig {
  const layers = settingsLayers(GEMINI, query);
  const extensions = extensionLayers(GEMINI, query);
  const listed = listedTrust(GEMINI, query) === true;
  const runs = query.trustProject || clientTrusts(query, layers, listed);
  const inForce = layers.filter(({ scope }) => runs || scope !== 'project');
  const settings = mergedSettings(inForce);
  const read = entryReader(query, environmentOf(query, settings, runs));

  // An entry replaces a lower one entirely, even if it is malformed or blocked. Only an extension's entry is merged.
  const found = entriesOf([...layers, ...extensions], read);
  const baseOf = (name: string): ConfigEntry | undefined =>
    found.find((one) => one.scope === 'plugin' && one.name === name);
  const settled = found.map((entry): ConfigEntry => {
    const top = found.find(({ name }) => name === entry.name) ?? entry;
    const base = baseOf(entry.name);
    if (top !== entry) {
      return {
        ...entry,
        state: 'shadowed',
        reason: `hidden by the ${top.scope} entry`,
        merged: entry === base,
        issues: [],
      };
    }
    const extension = extensions.find(({ document }) => document.file === base?.file);
    const layer = layers.find(({ document }) => document.file === entry.file);
    const needsSettings = hasStoredSettings(extension)
      ? { skipProbe: "only Gemini CLI holds its extension's settings", issues: [] }
      : {};
    if (!base || !extension || !layer) return { ...entry, ...needsSettings };
    // Read the merged fields as the extension's entry, since they may use its variables, such as ${extensionPath}.
    const combined = read({ ...extension, rejected: layer.rejected }, entry.name, mergeTables(base.raw, entry.raw));
    const { key, file, path, line, scope, raw, locked } = entry;
    return {
      ...combined,
      key,
      file,
      path,
      line,
      scope,
      raw,
      locked,
      fromProject: entry.fromProject || combined.fromProject,
      ...needsSettings,
    };
  });

  // In an untrusted folder Gemini CLI starts no server, not even the user's own.
  const entries = (layers.some(isRefused) ? invalidateAll(settled, TITLE) : settled)
    .map((entry) => disableIf(entry, blockerOf(entry.name, query, inForce)))
    .map((entry) => awaitApprovalIf(entry, !runs && UNTRUSTED));
  const excluded = inForce.flatMap(({ document }) => stringsOf(valueAt(document.value, 'tools', 'exclude')));
  return {
    ...issuesAndSources([...layers, ...extensions], usualFiles(GEMINI, query)),
    entries: [...entries, ...misplacedEntries(layers, read, { title: TITLE, onlyServers: false })],
    trusted: query.trustProject || listed,
    viewTools: filterTools(({ name, raw }, tool) => {
      const filter = entryFilter(raw, tool) ?? entryFilter(baseOf(name)?.raw ?? {}, tool);
      return filter ?? (excluded.includes(fullName(name, tool)) ? 'tools.exclude in its settings' : undefined);
    }),
  };
}
