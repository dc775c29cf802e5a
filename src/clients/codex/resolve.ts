import { parseTomlDocument } from '../../files/toml-document.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import { stringsOf, valueAt } from '../../model/record.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';
import { disableIf, invalidateAll, isRefused, issuesAndSources, mergeLayers } from '../shared/layers.js';
import { misplacedEntries } from '../shared/misplaced.js';
import { filterTools } from '../shared/tool-filter.js';
import { entryReader, TITLE } from './entries.js';
import { admission } from './requirements.js';
import { sourcesOf, systemFile } from './sources.js';

/** Codex accepts a file with a forbidden character in a server's name, but does not start that server. */
function checkName(entry: ConfigEntry): ConfigEntry {
  if (entry.state !== 'active' || /^[\w:@/.-]+$/.test(entry.name)) return entry;
  const reason = 'its name has a space or another character that Codex forbids';
  const fix = 'Rename it with letters, digits, - and _ only.';
  const message = `Codex skips this entry: ${reason}.`;
  return { ...entry, state: 'invalid', reason, issues: [{ rule: 'entry-invalid', message, fix }] };
}

export function resolve(query: ConfigQuery): ResolvedConfig {
  const { layers, trusted, usual } = sourcesOf(query);
  const read = entryReader(query);
  const { entries: merged, mergedFields: sums } = mergeLayers(layers, read);
  const requirements = query.files.document(systemFile(query.host, 'requirements.toml'), parseTomlDocument);
  const admitted = valueAt(requirements.value, 'mcp_servers');
  const enforce = (entry: ConfigEntry): ConfigEntry => {
    if (entry.state !== 'active') return entry;
    const verdict = requirements.fault ? 'unknown' : admission(entry, admitted);
    if (verdict === 'unknown')
      return { ...entry, skipProbe: `mcptether cannot tell if ${requirements.file} admits it` };
    return disableIf(entry, verdict === 'refused' && `not admitted by ${requirements.file}`);
  };
  const halted = layers.some(isRefused) || merged.some(({ state }) => state === 'invalid');
  const entries = (halted ? invalidateAll(merged, TITLE) : merged)
    .map((entry) => disableIf(entry, sums.get(entry.name)?.enabled === false && 'enabled = false'))
    .map(enforce)
    .map(checkName);
  return {
    ...issuesAndSources(layers, usual),
    entries: [...entries, ...misplacedEntries(layers, read, { title: TITLE, onlyServers: false })],
    trusted,
    viewTools: filterTools(({ name }, tool) => {
      const { enabled_tools: enabled, disabled_tools: disabled } = sums.get(name) ?? {};
      if (stringsOf(disabled).includes(tool)) return 'disabled_tools of its entry';
      return enabled === undefined || stringsOf(enabled).includes(tool) ? undefined : 'enabled_tools of its entry';
    }),
    blocker: (entry) =>
      admission(entry, admitted) === 'refused' ? { key: 'mcp_servers', file: requirements.file } : undefined,
    commandPolicy: ({ name }) =>
      valueAt(admitted, name, 'identity', 'command') ? `mcp_servers in ${requirements.file}` : undefined,
  };
}
