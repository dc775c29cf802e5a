// How Copilot CLI reads one entry.
import { CLIENT_TITLES } from '../../model/client.js';
import { valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { readEntry } from '../shared/config-file.js';
import { type FieldReader, readCommonFields, UNKNOWN_TYPE } from '../shared/fields.js';
import type { EntryReader } from '../shared/layers.js';
import { expandShellLike, formatBraced } from '../shared/references.js';
import { expandHome, startFolder } from '../shared/user-folders.js';

export const TITLE = CLIENT_TITLES['copilot-cli'];

const TYPES = new Set<unknown>([undefined, 'local', 'stdio', 'http', 'streamable-http', 'sse']);

const readFields: FieldReader = (raw) => {
  const fields = readCommonFields(raw);
  if (!TYPES.has(raw.type)) return { ...fields, mistake: UNKNOWN_TYPE };
  if (raw.tools === undefined || Array.isArray(raw.tools)) return fields;
  return { ...fields, mistake: { message: '"tools" is not a list', fix: 'Write ["*"] for all of them.' } };
};

export function entryReader({ host, project }: ConfigQuery): EntryReader {
  return (layer, name, value) => {
    const given = valueAt(value, 'cwd');
    const expanded = typeof given === 'string' && expandShellLike(expandHome(given, host.home), (key) => host.env[key]);
    const { cwd, fromProject } = startFolder(expanded, project);
    const entry = readEntry(layer, name, value, readFields, {
      title: TITLE,
      variables: host.env,
      expand: expandShellLike,
      formatReference: formatBraced,
      inherited: { ...host.env, PYTHONUNBUFFERED: '1' },
      cwd,
    });
    return { ...entry, fromProject: entry.fromProject || fromProject };
  };
}
