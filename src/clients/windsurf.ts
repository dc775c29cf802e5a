// Windsurf is closed source and cannot be tested headless, so behaviour that its docs leave open never raises an error.
import { isAbsolute, join } from 'node:path';
import type { AgentTraits } from '../model/agent.js';
import { CLIENT_TITLES } from '../model/client.js';
import type { ProcessRow } from '../model/process.js';
import { stringsOf } from '../model/record.js';
import type { Adapter, ConfigQuery, ResolvedConfig } from './adapter.js';
import { readEntry } from './shared/config-file.js';
import { type FieldReader, mistakesAsWarnings, readCommonFields, suspectIssue } from './shared/fields.js';
import {
  checkLayer,
  disableIf,
  distinctLayers,
  entriesOf,
  type EntryReader,
  issuesAndSources,
  unconfirmedSyntax,
} from './shared/layers.js';
import { misplacedEntries, unreadEntries } from './shared/misplaced.js';
import { expandEnvPrefixed, formatEnvPrefixed } from './shared/references.js';
import { filterTools } from './shared/tool-filter.js';
import { UNCONFIRMED_CLIENT } from './shared/typescript-sdk.js';
import { expandHome } from './shared/user-folders.js';

const TITLE = CLIENT_TITLES.windsurf;
const FILE_REFERENCE = /\$\{file:([^{}]+)\}/g;

/** The editor's file, and that of its plugins for other editors. */
function configFiles({ host }: ConfigQuery): [string, string] {
  return [join(host.home, '.codeium', 'windsurf', 'mcp_config.json'), join(host.home, '.codeium', 'mcp_config.json')];
}

const readFields: FieldReader = mistakesAsWarnings(TITLE, (raw) =>
  readCommonFields({ ...raw, url: raw.serverUrl ?? raw.url }),
);

function entryReader({ host, files, project }: ConfigQuery): EntryReader {
  return (layer, name, value) => {
    const included: (string | undefined)[] = [];
    const include = (reference: string, written: string): string => {
      const path = expandHome(written, host.home);
      const text = layer.scope === 'user' && isAbsolute(path) ? files.text(path)?.trim() : undefined;
      included.push(text);
      return text ?? reference;
    };
    const entry = readEntry(layer, name, value, readFields, {
      title: TITLE,
      variables: host.env,
      expand: (text, lookup) => expandEnvPrefixed(text.replace(FILE_REFERENCE, include), lookup),
      clientResolved: /^\$\{file:/,
      formatReference: formatEnvPrefixed,
      inherited: host.env,
      cwd: project,
    });
    const secrets = [...entry.secrets, ...stringsOf(included)];
    if (!included.includes(undefined)) return { ...entry, secrets };
    const issue = suspectIssue('A ${file:…} in it names no file that can be read.', 'Give the full path of the file.');
    return { ...entry, secrets, issues: [...entry.issues, issue], skipProbe: 'a file that it includes cannot be read' };
  };
}

function resolve(query: ConfigQuery): ResolvedConfig {
  const { files, project, agent } = query;
  const usual = configFiles(query);
  const layers = distinctLayers(
    usual.map((file) =>
      checkLayer({ scope: 'user', document: files.json(file), path: ['mcpServers'] }, unconfirmedSyntax(TITLE)),
    ),
  );
  const read = entryReader(query);
  const [own, plugins] = [entriesOf(layers.slice(0, 1), read), entriesOf(layers.slice(1), read)];
  // The two files belong to different programs, so one name in both is no conflict.
  const isEditors = (server: string): boolean => agent !== undefined || own.some(({ name }) => name === server);
  const entries = [
    ...own,
    ...plugins.map((entry) => disableIf(entry, isEditors(entry.name) && "only Windsurf's plugins read this file")),
  ].map((entry) => disableIf(entry, entry.raw.disabled === true && '"disabled": true'));
  const unread = { reason: "Windsurf's manual describes no project file", read, files };
  return {
    ...issuesAndSources(layers, usual),
    entries: [
      ...entries,
      ...misplacedEntries(layers, read, { title: TITLE, onlyServers: true }),
      ...unreadEntries(join(project, '.windsurf', 'mcp_config.json'), 'project', unread),
    ],
    trusted: query.trustProject,
    viewTools: filterTools(({ raw }, tool) =>
      stringsOf(raw.disabledTools).includes(tool) ? 'disabledTools of its entry' : undefined,
    ),
  };
}

/** The editor's language server, which runs its agent. */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const isServer = /^\/(?:(?! \/| -).)*\/extensions\/windsurf\/bin\/language_server_\w+(?: |$)/.test(argv.join(' '));
  return isServer ? { mode: 'interactive', servesAllFolders: true } : undefined;
}

export const windsurf: Adapter = {
  id: 'windsurf',
  installed: (query) => query.files.anyExists(configFiles(query)),
  resolve,
  recognise,
  capabilities: {},
  accepts: UNCONFIRMED_CLIENT,
  qualify: (server, tool) => [`${server}:${tool}`],
  toolLimit: { tools: 100, firm: true },
  afterDeath: () => 'unknown',
  reconnect: () => "press Refresh in Windsurf's MCP settings",
  wrapRisk:
    'If your team has an allow-list of MCP servers, Windsurf refuses a wrapped entry until the new command is on it. mcptether cannot see that list.',
  fields: { command: 'split', env: 'env' },
};
