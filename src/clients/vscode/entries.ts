// How VS Code reads an entry: in its own files, and in those that it shares with other clients.
import { delimiter } from 'node:path';
import { CLIENT_TITLES } from '../../model/client.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import { isRecord, valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { readEntry } from '../shared/config-file.js';
import { editorReader } from '../shared/editor-entries.js';
import { type FieldReader, mistakesAsWarnings, readCommonFields, stringTable, suspectIssue } from '../shared/fields.js';
import { MAX_REFERENCES_SHOWN } from '../shared/invocation.js';
import type { EntryReader, Layer } from '../shared/layers.js';
import { expandBraced, formatBraced, LITERAL, pickVariables } from '../shared/references.js';
import { expandHome } from '../shared/user-folders.js';

export const TITLE = CLIENT_TITLES.vscode;

/** A number in `env` is fine here, and `null` unsets a variable. */
const readFields: FieldReader = mistakesAsWarnings(TITLE, (raw) =>
  raw.type === 'ws' || raw.type === 'sdk'
    ? {}
    : readCommonFields(isRecord(raw.env) ? { ...raw, env: stringTable(raw.env) } : raw),
);

function asLaunched(entry: ConfigEntry): ConfigEntry {
  const { launch, raw } = entry;
  if (!launch) return entry;
  if (launch.transport !== 'stdio') {
    return /^(?:unix|pipe):/.test(launch.url) ? { ...entry, skipProbe: 'it listens on a socket' } : entry;
  }
  const inherited = pickVariables(launch.inherited, (name) => valueAt(raw.env, name) !== null);
  // An entry's PATH is added to the editor's own.
  const path = launch.env.PATH && inherited.PATH ? { PATH: inherited.PATH + delimiter + launch.env.PATH } : {};
  return {
    ...entry,
    launch: { ...launch, inherited, env: { ...launch.env, ...stringTable(path) } },
    skipProbe: entry.skipProbe ?? (raw.sandboxEnabled === true ? 'VS Code runs it in a sandbox' : undefined),
  };
}

function withInputsChecked(entry: ConfigEntry, { document, path }: Layer): ConfigEntry {
  const inputs = valueAt(document.value, ...path.slice(0, -1), 'inputs');
  const declared = Array.isArray(inputs) ? inputs.map((input) => valueAt(input, 'id')) : [];
  const used = [...JSON.stringify(entry.raw).matchAll(/\$\{input:([\w.-]+)\}/g)].map(([, id]) => id);
  const issues = [...new Set(used)]
    .filter((id) => !declared.includes(id))
    .slice(0, MAX_REFERENCES_SHOWN)
    .map((id) => suspectIssue(`\${input:${id}} is not among the "inputs" of this file.`, 'Declare it there.'));
  return entry.state === 'active' ? { ...entry, issues: [...entry.issues, ...issues] } : entry;
}

/** VS Code's documentation says that these files have variables. A window of 1.139 passes them on as they are written. */
function withVariablesNoted(entry: ConfigEntry): ConfigEntry {
  if (entry.state !== 'active' || !/\$\{[A-Za-z_]\w*(?:\}|:-)/.test(JSON.stringify(entry.written ?? ''))) return entry;
  const issue = suspectIssue(
    'Some versions of VS Code do not expand variables in this file.',
    'If the server gets them as text, move the entry to .vscode/mcp.json and write ${env:NAME}.',
    'info',
  );
  return { ...entry, issues: [...entry.issues, issue] };
}

/** The files that are not in VS Code's own format. A `discovered` one belongs to another client, and has no variables here. */
type OtherFiles = { readonly portable: readonly Layer[]; readonly discovered: readonly Layer[] };

export function entryReader(query: ConfigQuery, { portable, discovered }: OtherFiles): EntryReader {
  const { host, project } = query;
  const native = editorReader(query, { title: TITLE, readFields, expandsHome: true });
  return (layer, name, value) => {
    const isIn = (layers: readonly Layer[]): boolean => layers.some(({ document }) => document === layer.document);
    const isPortable = isIn(portable);
    if (!isPortable && !isIn(discovered)) return withInputsChecked(asLaunched(native(layer, name, value)), layer);
    const entry = asLaunched(
      readEntry(layer, name, value, readFields, {
        title: TITLE,
        variables: host.env,
        expand: (text, lookup, field) => {
          const expanded = isPortable ? expandBraced(text, lookup) : text;
          return field === 'command' || field === 'args' ? expandHome(expanded, host.home) : expanded;
        },
        formatReference: isPortable ? formatBraced : LITERAL.formatReference,
        inherited: host.env,
        cwd: layer.scope === 'project' ? project : host.home,
      }),
    );
    return isPortable ? withVariablesNoted(entry) : entry;
  };
}
