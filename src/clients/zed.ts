// Zed's rules come from its source. It cannot be tested headless, so what that leaves open never raises an error.
import { join, resolve as resolvePath } from 'node:path';
import type { AgentTraits } from '../model/agent.js';
import { CLIENT_TITLES } from '../model/client.js';
import type { ProcessRow } from '../model/process.js';
import { isRecord, stringsOf, textAt, valueAt } from '../model/record.js';
import type { Adapter, ConfigQuery, ResolvedConfig } from './adapter.js';
import { argvOf, optionValues } from './shared/command-line.js';
import { firstWins, readEntry } from './shared/config-file.js';
import { type EntryForm, fieldsUnder, inUsualForm } from './shared/entry-form.js';
import { type FieldReader, ignoredSwitchIssue, mistakesAsWarnings, readFieldsAs } from './shared/fields.js';
import {
  checkLayer,
  disableIf,
  distinctLayers,
  entriesOf,
  type EntryReader,
  type FileSyntax,
  issuesAndSources,
} from './shared/layers.js';
import { misplacedEntries } from './shared/misplaced.js';
import { LITERAL } from './shared/references.js';
import { filterTools } from './shared/tool-filter.js';
import { UNCONFIRMED_CLIENT } from './shared/typescript-sdk.js';
import { appData, configHome } from './shared/user-folders.js';

const TITLE = CLIENT_TITLES.zed;

const SYNTAX: FileSyntax = {
  title: TITLE,
  accepts: ['comment', 'trailing-comma', 'empty'],
  unconfirmed: { bom: 'info', 'utf-16': 'warning' },
  consequence: 'Zed does not load these settings.',
};

/** The project's settings and the user's. */
function settingsFiles(query: ConfigQuery): [string, string] {
  const { host, project } = query;
  const [given] = optionValues(argvOf(query), '--user-data-dir');
  // Zed follows XDG_CONFIG_HOME only where desktop apps do. On macOS it keeps to ~/.config.
  const config = appData(host) === configHome(host) ? configHome(host) : join(host.home, '.config');
  const folder = given ? resolvePath(host.home, given, 'config') : join(config, 'zed');
  return [join(project, '.zed', 'settings.json'), join(folder, 'settings.json')];
}

/** Most people's Zed has no servers, and its settings are then no concern of ours. */
function namesServers({ files }: ConfigQuery, file: string): boolean {
  return /context_servers|mcpServers/.test(files.text(file) ?? '');
}

/** The older form has `path`, `args` and `env` inside `command`. */
const form: EntryForm = (entry) =>
  isRecord(valueAt(entry, 'command'))
    ? { command: ['command', 'path'], ...fieldsUnder('command', ['args', 'env']) }
    : {};

const readFields: FieldReader = mistakesAsWarnings(TITLE, (raw) => {
  const { command } = raw;
  if (
    !command &&
    raw.url === undefined &&
    (raw.settings !== undefined || raw.source === 'extension' || 'enabled' in raw)
  )
    return {};
  // Zed starts a server through the shell, and quotes the command only if it has arguments.
  const isLine = typeof command === 'string' && /[\s~$]/.test(command) && stringsOf(raw.args).length === 0;
  const fields = isLine ? { ...raw, command: '/bin/sh', args: ['-c', command] } : raw;
  return {
    ...readFieldsAs(fields, command || raw.url === undefined ? 'stdio' : 'http'),
    issues: raw.disabled === true ? [ignoredSwitchIssue(TITLE, '"disabled": true', 'Write "enabled": false.')] : [],
  };
});

function entryReader({ host, project }: ConfigQuery): EntryReader {
  const dialect = { ...LITERAL, title: TITLE, inherited: host.env, cwd: project };
  return (layer, name, value) => {
    const entry = readEntry(layer, name, inUsualForm(value, form), readFields, dialect);
    const isFromExtension = entry.state === 'active' && !entry.written;
    const elsewhere = isFromExtension
      ? 'an extension of Zed supplies its command'
      : entry.raw.remote === true && 'in a remote project Zed runs it on the other machine';
    return elsewhere ? { ...entry, skipProbe: entry.skipProbe ?? elsewhere, locked: elsewhere } : entry;
  };
}

/** The filter of the profile that a new thread starts with. Of the built-in ones, only `write` has MCP tools. */
function profileFilter(settings: unknown): ResolvedConfig['viewTools'] {
  const id = textAt(settings, 'agent', 'default_profile') ?? 'write';
  const profile = valueAt(settings, 'agent', 'profiles', id);
  return filterTools(({ name }, tool) => {
    const enabled =
      valueAt(profile, 'context_servers', name, 'tools', tool) ??
      valueAt(profile, 'enable_all_context_servers') ??
      id === 'write';
    return enabled ? undefined : "Zed's default agent profile";
  });
}

function resolve(query: ConfigQuery): ResolvedConfig {
  const { files, trustProject } = query;
  const usual = settingsFiles(query);
  const [, userFile] = usual;
  const settings = files.json(userFile).value;
  // Zed keeps the trust of each worktree in a database, which we do not read.
  const untrusted = !trustProject && valueAt(settings, 'session', 'trust_all_worktrees') !== true;
  const all = distinctLayers(
    usual.map((file, at) => {
      const table = { document: files.json(file), path: ['context_servers'] };
      return checkLayer(at === 0 ? { ...table, scope: 'project', untrusted } : { ...table, scope: 'user' }, SYNTAX);
    }),
  );
  const layers = all.map((layer) =>
    namesServers(query, layer.document.file) ? layer : { ...layer, issue: undefined },
  );
  const isOff = layers.some((layer) => !layer.untrusted && valueAt(layer.document.value, 'disable_ai') === true);
  const read = entryReader(query);
  const entries = firstWins(entriesOf(layers, read))
    .map((entry) => disableIf(entry, entry.raw.enabled === false && '"enabled": false'))
    .map((entry) => disableIf(entry, isOff && '"disable_ai" in its settings'))
    .map((entry) =>
      entry.state === 'unapproved' ? { ...entry, reason: 'Zed runs it only if it trusts this worktree' } : entry,
    );
  return {
    ...issuesAndSources(layers, usual),
    entries: [...entries, ...misplacedEntries(layers, read, { title: TITLE, onlyServers: false })],
    trusted: trustProject,
    viewTools: profileFilter(settings),
  };
}

/** The editor itself. A plain `zed` is its launcher, or the daemon of ZFS. */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const line = argv.join(' ');
  const isEditor = /^(?:\/(?:(?! \/| -).)*\/)?(?:zed-editor|Zed(?: \w+)?\.app\/Contents\/MacOS\/zed)(?: |$)/.test(line);
  const isHelper = / --(?:crash-handler|printenv|askpass|nc)\b/.test(line);
  return isEditor && !isHelper ? { mode: 'interactive', servesAllFolders: true } : undefined;
}

export const zed: Adapter = {
  id: 'zed',
  installed: (query) => {
    const usual = settingsFiles(query);
    return query.files.exists(usual[1]) && usual.some((file) => namesServers(query, file));
  },
  resolve,
  recognise,
  capabilities: {},
  accepts: UNCONFIRMED_CLIENT,
  qualify: (server, tool) => [`mcp:${server}:${tool}`],
  afterDeath: () => 'unknown',
  reconnect: (server) => `switch ${server} off and on in the settings of Zed's agent panel`,
  fields: { command: 'split', env: 'env', form },
};
