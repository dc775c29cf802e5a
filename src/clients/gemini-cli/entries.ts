// How Gemini CLI reads one entry.
import { dirname } from 'node:path';
import { CLIENT_TITLES } from '../../model/client.js';
import { secretsInTable } from '../../model/mask.js';
import { valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { type FieldReader, readEntry } from '../config-file.js';
import { tableOf } from '../fields.js';
import type { Dialect } from '../invocation.js';
import type { EntryReader } from '../layers.js';
import { deadSwitch, readLooseFields, suspect } from '../loose-fields.js';
import { expandShellLike, pickVariables, spellBraced } from '../references.js';
import { startFolder } from '../user-folders.js';
import { BLOCKED, type Surroundings } from './environment.js';

export const TITLE = CLIENT_TITLES['gemini-cli'];

/** `env` and `headers` go through a second pass, which blanks whatever still looks like a reference. */
const LEFT_OVER = /(?<!\\)\$(?:\{[^{}]+\}|[A-Za-z_]\w*)/g;

const readFields: FieldReader = (raw) => {
  // An address wins over a command, and `httpUrl` over `url`.
  const url = raw.httpUrl ?? raw.url;
  const type = url === undefined ? 'stdio' : raw.httpUrl === undefined && raw.type === 'sse' ? 'sse' : 'http';
  const blocked = Object.keys(tableOf(raw.env)).filter((name) => BLOCKED.test(name));
  const cut = Object.entries(tableOf(raw.env)).filter(([, value]) => /[^\\\s:=/]\$[a-z]/.test(value));
  return {
    ...readLooseFields({ ...raw, url, type }),
    issues: [
      ...(raw.disabled === true ? [deadSwitch(TITLE, '"disabled": true', 'Run gemini mcp disable for it.')] : []),
      ...blocked.map((name) =>
        suspect(`${TITLE} does not pass env.${name} on.`, `Set it in the command instead: env ${name}=… PROGRAM.`),
      ),
      ...cut.map(([name]) =>
        suspect(`${TITLE} takes the $ in env.${name} for a variable, and cuts it out.`, 'Write it as \\\\$.'),
      ),
    ],
  };
};

export function entryReader({ project }: ConfigQuery, surroundings: Surroundings): EntryReader {
  const { variables, inherited, loaded } = surroundings;
  return (layer, name, value) => {
    const ofExtension = {
      extensionPath: dirname(layer.document.file),
      workspacePath: project,
      '/': '/',
      pathSeparator: '/',
    };
    const known = new Map(Object.entries(layer.scope === 'plugin' ? ofExtension : {}));
    const expand: Dialect['expand'] = (text, lookup) =>
      expandShellLike(
        text.replace(/\$\{([\w/]+)\}/g, (reference, key: string) => known.get(key) ?? reference),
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
      spell: spellBraced,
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
      skipProbe: entry.skipProbe ?? surroundings.skipProbe,
      secrets: [...entry.secrets, ...secretsInTable(loaded)],
      fromProject: entry.fromProject || start.fromProject || surroundings.fromProject || namesProject,
    };
  };
}
