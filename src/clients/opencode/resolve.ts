import { join } from 'node:path';
import type { ConfigEntry } from '../../model/config-entry.js';
import { mergeTables } from '../../model/merge-tables.js';
import type { UnknownRecord } from '../../model/record.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';
import { suspectIssue } from '../shared/fields.js';
import { disableIf, invalidateAll, isRefused, issuesAndSources, type Layer, mergeLayers } from '../shared/layers.js';
import { misplacedEntries } from '../shared/misplaced.js';
import { entryReader, findMistake, keepsOnlyEnabled, openCodeLaunch } from './entries.js';
import { sourcesOf, TITLE, userFolder } from './sources.js';
import { toolFilter } from './tools.js';

function combine(lower: UnknownRecord, upper: UnknownRecord, { path }: Layer): UnknownRecord {
  if (keepsOnlyEnabled(upper)) return { ...lower, enabled: upper.enabled };
  // Under `mcp.servers` the field is `disabled` instead of `enabled`.
  return mergeTables(
    lower,
    path.length > 1 && typeof upper.disabled === 'boolean' ? { ...upper, enabled: !upper.disabled } : upper,
  );
}

/** OpenCode validates each file before merging, so an entry can be invalid although the merged result is valid. */
function validate(entry: ConfigEntry): ConfigEntry {
  const { raw, state } = entry;
  const mistake = findMistake(raw);
  if (!mistake || (state === 'invalid' && entry.issues.length === 0)) return entry;
  const invalid = (verb: string): ConfigEntry => ({
    ...entry,
    written: entry.written ?? openCodeLaunch(raw),
    state: 'invalid',
    reason: mistake.message,
    issues: [{ rule: 'entry-invalid', message: `OpenCode ${verb}: ${mistake.message}.`, fix: mistake.fix }],
  });
  if (!keepsOnlyEnabled(raw)) return invalid('does not start with this entry');
  const isBare = Object.keys(raw).length === 1;
  if (state !== 'invalid') {
    const dropped = suspectIssue(`OpenCode takes only "enabled" from this entry: ${mistake.message}.`, mistake.fix);
    return isBare ? entry : { ...entry, issues: [...entry.issues, dropped] };
  }
  if (entry.launch) return entry;
  if (raw.enabled === false) return { ...entry, state: 'disabled', reason: '"enabled": false', issues: [] };
  // An entry with only `enabled` may refer to an organisation's server, which OpenCode fetches when it starts.
  if (isBare) return { ...entry, state: 'active', reason: undefined, issues: [], skipProbe: 'no file here defines it' };
  return invalid('skips this entry');
}

export function resolve(query: ConfigQuery): ResolvedConfig {
  const { host, project } = query;
  const layers = sourcesOf(query);
  const read = entryReader(query, layers);
  const { entries: merged, mergedFields: sums } = mergeLayers(layers, read, combine);
  const validated = merged.map(validate);
  const halted =
    layers.some(isRefused) || validated.some(({ state, raw }) => state === 'invalid' && !keepsOnlyEnabled(raw));
  const entries = (halted ? invalidateAll(validated, TITLE) : validated).map((entry) =>
    disableIf(entry, sums.get(entry.name)?.enabled === false && '"enabled": false'),
  );
  return {
    ...issuesAndSources(layers, [join(userFolder(host), 'opencode.json'), join(project, 'opencode.json')]),
    entries: [...entries, ...misplacedEntries(layers, read, { title: TITLE, onlyServers: false })],
    // OpenCode runs a project's servers without asking, so it has no record of trust that we could use.
    trusted: query.trustProject,
    viewTools: toolFilter(query, layers),
  };
}
