// How Qwen Code reads one entry.
import { secretsInTable } from '../../model/mask.js';
import { textAt, valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { readEntry } from '../shared/config-file.js';
import {
  type FieldReader,
  ignoredSwitchIssue,
  mistakesAsWarnings,
  readFieldsAs,
  stringTable,
  suspectIssue,
} from '../shared/fields.js';
import {
  expandExtensionPaths,
  hasStoredSettings,
  type LoadedVariables,
  nearestEnvFile,
} from '../shared/gemini-family.js';
import type { LaunchDialect } from '../shared/invocation.js';
import { type EntryReader, type Layer, mergedSettings } from '../shared/layers.js';
import { expandBareAnd, expandPlainBraced, formatBraced, LITERAL, pickVariables } from '../shared/references.js';
import { startFolder } from '../shared/user-folders.js';
import { limitsOf } from './accepts.js';
import { QWEN, TITLE } from './sources.js';

const TAKEN_AS_SSE = suspectIssue(
  'Qwen Code takes "url" for an SSE server, whatever the "type".',
  'Write "httpUrl" in place of "url".',
);

/** An address wins over a command. A `url` is SSE whatever the `type`, except in `.mcp.json`. */
const fieldReader = (isShared: boolean): FieldReader =>
  mistakesAsWarnings(TITLE, (raw) => {
    const url = raw.httpUrl ?? raw.url;
    const isHttp = raw.httpUrl !== undefined || (isShared && raw.type === 'http');
    // Node turns a number into text for it.
    const fields = { ...raw, url, env: stringTable(raw.env) };
    return {
      ...readFieldsAs(fields, url === undefined ? 'stdio' : isHttp ? 'http' : 'sse'),
      issues: [
        ...(raw.disabled === true ? [ignoredSwitchIssue(TITLE, '"disabled": true', 'Add it to mcp.excluded.')] : []),
        ...(url !== undefined && !isHttp && raw.type === 'http' ? [TAKEN_AS_SSE] : []),
      ],
    };
  });

/** The nearest `.env`, and below it the `env` of the settings. */
function loadedVariables(query: ConfigQuery, settings: readonly Layer[]): LoadedVariables {
  const file = nearestEnvFile(QWEN, query);
  const own = stringTable(mergedSettings(settings).env);
  const projectSets = settings.some(({ scope, document }) => scope === 'project' && valueAt(document.value, 'env'));
  return {
    ...file,
    loaded: { ...pickVariables(own, (name) => query.host.env[name] === undefined), ...file.loaded },
    fromProject: file.fromProject || projectSets,
  };
}

export function entryReader(query: ConfigQuery, settings: readonly Layer[], isEarly: boolean): EntryReader {
  const { host, project } = query;
  const { loaded, fromProject, skipProbe } = loadedVariables(query, settings);
  const variables = { ...host.env, ...loaded };
  return (layer, name, value) => {
    const isShared = layer.document.file.endsWith('/.mcp.json') && layer.scope === 'project';
    const expanding: Pick<LaunchDialect, keyof typeof LITERAL> = {
      variables,
      expand: (text, lookup) => expandBareAnd(expandPlainBraced, expandExtensionPaths(text, layer, project), lookup),
      formatReference: formatBraced,
    };
    const references = isShared || layer.scope === 'flag' ? LITERAL : expanding;
    const start = startFolder(
      references.expand(textAt(value, 'cwd') ?? '', (key) => variables[key], 'args'),
      project,
    );
    const dialect = { ...references, title: TITLE, inherited: variables, cwd: start.cwd };
    const entry = readEntry(layer, name, value, fieldReader(isShared), dialect);
    const needsSettings = layer.scope === 'plugin' && hasStoredSettings(layer);
    return {
      ...entry,
      ...(needsSettings
        ? { skipProbe: "only Qwen Code holds its extension's settings", issues: [] }
        : { skipProbe: entry.skipProbe ?? skipProbe }),
      limits: limitsOf(entry, isEarly),
      secrets: [...entry.secrets, ...secretsInTable(loaded)],
      fromProject:
        entry.fromProject || start.fromProject || fromProject || JSON.stringify(value).includes('${workspacePath}'),
    };
  };
}
