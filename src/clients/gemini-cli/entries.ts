// How Gemini CLI reads one entry.
import { CLIENT_TITLES } from '../../model/client.js';
import { secretsInTable } from '../../model/mask.js';
import { valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { readEntry } from '../shared/config-file.js';
import { type FieldReader, ignoredSwitchIssue, readCommonFields, stringTable, suspectIssue } from '../shared/fields.js';
import { expandExtensionPaths } from '../shared/gemini-family.js';
import type { LaunchDialect } from '../shared/invocation.js';
import type { EntryReader } from '../shared/layers.js';
import { withConnectLimit } from '../shared/limits.js';
import { expandShellLike, formatBraced, pickVariables } from '../shared/references.js';
import { startFolder } from '../shared/user-folders.js';
import { accepts } from './accepts.js';
import { BLOCKED, type GeminiEnvironment } from './environment.js';

export const TITLE = CLIENT_TITLES['gemini-cli'];

/** `env` and `headers` go through a second pass, which blanks whatever still looks like a reference. */
const LEFT_OVER = /(?<!\\)\$(?:\{[^{}]+\}|[A-Za-z_]\w*)/g;

const readFields: FieldReader = (raw) => {
  // An address wins over a command, and `httpUrl` over `url`.
  const url = raw.httpUrl ?? raw.url;
  const type = url === undefined ? 'stdio' : raw.httpUrl === undefined && raw.type === 'sse' ? 'sse' : 'http';
  const blocked = Object.keys(stringTable(raw.env)).filter((name) => BLOCKED.test(name));
  const cut = Object.entries(stringTable(raw.env)).filter(([, value]) => /[^\\\s:=/]\$[a-z]/.test(value));
  return {
    ...readCommonFields({ ...raw, url, type }),
    issues: [
      ...(raw.disabled === true
        ? [ignoredSwitchIssue(TITLE, '"disabled": true', 'Run gemini mcp disable for it.')]
        : []),
      ...blocked.map((name) =>
        suspectIssue(`${TITLE} does not pass env.${name} on.`, `Set it in the command instead: env ${name}=… PROGRAM.`),
      ),
      ...cut.map(([name]) =>
        suspectIssue(`${TITLE} takes the $ in env.${name} for a variable, and cuts it out.`, 'Write it as \\\\$.'),
      ),
    ],
  };
};

export function entryReader({ project }: ConfigQuery, environment: GeminiEnvironment): EntryReader {
  const { variables, inherited, loaded } = environment;
  return (layer, name, value) => {
    const expand: LaunchDialect['expand'] = (text, lookup) =>
      expandShellLike(
        expandExtensionPaths(text, layer, project),
        // Here a default also stands in for an empty value.
        (key, optional) => (variables[key] === '' && text.includes(`{${key}:-`) ? undefined : lookup(key, optional)),
      );
    const given = valueAt(value, 'cwd');
    const start = startFolder(typeof given === 'string' && expand(given, (key) => variables[key], 'args'), project);
    const entry = readEntry(layer, name, value, readFields, {
      title: TITLE,
      variables,
      expand,
      mangle: (text, _, field) =>
        field === 'env' || field === 'headers' ? text.replace(LEFT_OVER, '').replaceAll('\\$', '$') : text,
      formatReference: formatBraced,
      inherited,
      cwd: start.cwd,
      refusal: 'cannot start this server',
    });
    const { launch } = entry;
    const namesProject = JSON.stringify(value).includes('${workspacePath}');
    return {
      ...entry,
      launch:
        launch?.transport === 'stdio'
          ? { ...launch, env: pickVariables(launch.env, (key) => !BLOCKED.test(key)) }
          : launch,
      skipProbe: entry.skipProbe ?? environment.skipProbe,
      limits: withConnectLimit(accepts.limits, valueAt(value, 'timeout')),
      secrets: [...entry.secrets, ...secretsInTable(loaded)],
      fromProject: entry.fromProject || start.fromProject || environment.fromProject || namesProject,
    };
  };
}
