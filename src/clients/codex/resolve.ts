import { parseTomlDocument } from '../../files/toml-document.js';
import { isRecord, stringsOf, valueAt } from '../../model/record.js';
import type { Entry, Query, Resolution } from '../adapter.js';
import { filesOf, haltAll, isRefused, mergeLayers, switchOff } from '../layers.js';
import { misplacedEntries } from '../misplaced.js';
import { filterTools } from '../tool-filter.js';
import { entryReader, TITLE } from './entries.js';
import { sourcesOf, systemFile } from './sources.js';

/** Codex loads such a file, and then does not start the server. */
function checkName(entry: Entry): Entry {
  if (entry.state !== 'active' || /^[\w:@/.-]+$/.test(entry.name)) return entry;
  const reason = 'its name has a space or another character that Codex forbids';
  const fix = 'Rename it with letters, digits, - and _ only.';
  const message = `Codex skips this entry: ${reason}.`;
  return { ...entry, state: 'invalid', reason, slips: [{ rule: 'entry-invalid', message, fix }] };
}

/** An administrator's list admits a server by its name together with its command or URL. */
function isAdmitted({ name, launch }: Entry, admitted: unknown): boolean {
  if (!isRecord(admitted)) return true;
  const isLocal = launch?.transport === 'stdio';
  const wanted = valueAt(admitted, name, 'identity', isLocal ? 'command' : 'url');
  // A table here is a matcher that we cannot judge.
  return isRecord(wanted) || (wanted !== undefined && wanted === (isLocal ? launch.command : launch?.url));
}

export function resolve(query: Query): Resolution {
  const { layers, trusted, usual } = sourcesOf(query);
  const read = entryReader(query);
  const { entries: merged, sums } = mergeLayers(layers, read);
  const requirements = query.files.document(systemFile(query.host, 'requirements.toml'), parseTomlDocument);
  const admitted = valueAt(requirements.value, 'mcp_servers');
  const halted = layers.some(isRefused) || merged.some(({ state }) => state === 'invalid');
  const entries = (halted ? haltAll(merged, TITLE) : merged)
    .map((entry) => switchOff(entry, sums.get(entry.name)?.enabled === false && 'enabled = false'))
    .map((entry) => switchOff(entry, !isAdmitted(entry, admitted) && `not admitted by ${requirements.file}`))
    .map(checkName);
  return {
    ...filesOf(layers, usual),
    entries: [...entries, ...misplacedEntries(layers, read, { title: TITLE, onlyServers: false })],
    trusted,
    viewTools: filterTools(({ name }, tool) => {
      const { enabled_tools: enabled, disabled_tools: disabled } = sums.get(name) ?? {};
      if (stringsOf(disabled).includes(tool)) return 'disabled_tools of its entry';
      return enabled === undefined || stringsOf(enabled).includes(tool) ? undefined : 'enabled_tools of its entry';
    }),
    commandPolicy: ({ name }) =>
      valueAt(admitted, name, 'identity', 'command') ? `mcp_servers in ${requirements.file}` : undefined,
  };
}
