// Kiro is closed source and needs a login, so behaviour that its docs leave open never raises an error.
import { basename, join } from 'node:path';
import type { AgentTraits } from '../model/agent.js';
import { CLIENT_TITLES } from '../model/client.js';
import type { ConfigEntry, ConfigIssue } from '../model/config-entry.js';
import { matchesGlob } from '../model/glob.js';
import type { ProcessRow } from '../model/process.js';
import { stringsOf, textAt, type UnknownRecord, valueAt } from '../model/record.js';
import type { Adapter, ConfigQuery, ResolvedConfig } from './adapter.js';
import { argvOf, hasOption, optionValues } from './shared/command-line.js';
import { firstWins, readEntry } from './shared/config-file.js';
import { isExtensionHost } from './shared/extension-host.js';
import { type FieldReader, mistakesAsWarnings, readCommonFields } from './shared/fields.js';
import { MAX_REFERENCES_SHOWN } from './shared/invocation.js';
import {
  checkLayer,
  disableIf,
  distinctLayers,
  entriesOf,
  type EntryReader,
  issuesAndSources,
  type Layer,
  mergeLayers,
  unconfirmedSyntax,
} from './shared/layers.js';
import { withConnectLimit, raiseTimeoutField } from './shared/limits.js';
import { misplacedEntries } from './shared/misplaced.js';
import { expandEnvPrefixed, expandPlainBraced, formatBraced } from './shared/references.js';
import { filterTools } from './shared/tool-filter.js';
import { UNCONFIRMED_CLIENT } from './shared/typescript-sdk.js';
import { appData } from './shared/user-folders.js';

const TITLE = CLIENT_TITLES.kiro;
const LIMITS = { connect: { ms: 60_000, raise: raiseTimeoutField } };
const APPROVED = 'kiroAgent.mcpApprovedEnvVars';

const isWhole = ({ command, url }: UnknownRecord): boolean => command !== undefined || url !== undefined;

const readFields: FieldReader = mistakesAsWarnings(TITLE, (raw) =>
  isWhole(raw) || !('disabled' in raw || 'disabledTools' in raw) ? readCommonFields(raw) : {},
);

/** The file at this path in the project's `.kiro`, and in the user's. */
function layersAt({ host, files, project }: ConfigQuery, path: string): Layer[] {
  const layer = (scope: Layer['scope'], folder: string): Layer =>
    checkLayer(
      { scope, document: files.json(join(folder, '.kiro', path)), path: ['mcpServers'] },
      unconfirmedSyntax(TITLE),
    );
  return distinctLayers([layer('project', project), layer('user', host.home)]);
}

/** The custom agent that the CLI runs as. The editor's choice is not in a file. */
function customAgent(query: ConfigQuery): Layer | undefined {
  const { host, files, agent } = query;
  const usual = textAt(files.json(join(host.home, '.kiro', 'settings', 'cli.json')).value, 'chat.defaultAgent');
  const [name = usual] = optionValues(argvOf(query), '--agent');
  if (name === undefined || agent?.servesAllFolders) return undefined;
  return layersAt(query, join('agents', `${basename(name)}.json`)).find(({ document }) => document.exists);
}

function unapprovedIssue(names: readonly string[]): ConfigIssue {
  return {
    rule: 'variable-unset',
    message: `Kiro is reported to expand only approved variables, which leaves out ${names.slice(0, MAX_REFERENCES_SHOWN).join(', ')}.`,
    fix: `Add each to "${APPROVED}" in the editor's user settings.`,
  };
}

function entryReader({ host, files, project }: ConfigQuery): EntryReader {
  const settings = files.json(join(appData(host), 'Kiro', 'User', 'settings.json'));
  const approved = stringsOf(valueAt(settings.value, APPROVED));
  return (layer, name, value) => {
    const unapproved = new Set<string>();
    const entry = readEntry(layer, name, value, readFields, {
      title: TITLE,
      variables: host.env,
      expand: (text, lookup) =>
        expandPlainBraced(expandEnvPrefixed(text, lookup), (variable) => {
          const found = lookup(variable);
          if (found !== undefined && settings.exists && !approved.includes(variable)) unapproved.add(variable);
          return found;
        }),
      formatReference: formatBraced,
      inherited: host.env,
      cwd: project,
    });
    if (entry.state === 'active' && !entry.written)
      return { ...entry, skipProbe: entry.skipProbe ?? 'it only adjusts another entry' };
    const limits = withConnectLimit(LIMITS, entry.raw.timeout);
    if (unapproved.size === 0 || entry.state !== 'active') return { ...entry, limits };
    // A probe with the values would pass where Kiro fails, and one without them might fail where Kiro passes.
    const skipProbe = 'Kiro may not expand its variables';
    return { ...entry, limits, skipProbe, issues: [...entry.issues, unapprovedIssue([...unapproved])] };
  };
}

/** A project's entry replaces the user's. One with neither a command nor a URL is reported to only adjust it. */
function mergeFiles(layers: readonly Layer[], read: EntryReader): ReturnType<typeof mergeLayers> {
  const merged = mergeLayers(layers, read, (lower, upper) => (isWhole(upper) ? upper : { ...lower, ...upper }));
  const whole = new Set(merged.entries.filter((entry) => !entry.merged && isWhole(entry.raw)).map(({ name }) => name));
  const entries = merged.entries.map((entry) =>
    entry.merged && whole.has(entry.name) ? { ...entry, merged: false, reason: 'hidden by the project entry' } : entry,
  );
  return { ...merged, entries };
}

function resolve(query: ConfigQuery): ResolvedConfig {
  const custom = customAgent(query);
  const usual = layersAt(query, join('settings', 'mcp.json'));
  const read = entryReader(query);
  const standsAlone = ['includeMcpJson', 'useLegacyMcpJson'].some(
    (key) => valueAt(custom?.document.value, key) === false,
  );
  const common = mergeFiles(usual, read);
  const entries = firstWins([
    ...entriesOf(custom ? [custom] : [], read),
    ...common.entries.map((entry) => disableIf(entry, standsAlone && 'its custom agent leaves out mcp.json')),
  ]);
  const fieldsOf = ({ file, name, raw }: ConfigEntry): UnknownRecord =>
    (file !== custom?.document.file && common.mergedFields.get(name)) || raw;
  const layers = custom ? [custom, ...usual] : usual;
  const selectors = valueAt(custom?.document.value, 'tools');
  return {
    ...issuesAndSources(
      layers,
      usual.map(({ document }) => document.file),
    ),
    entries: [
      ...entries.map((entry) => disableIf(entry, fieldsOf(entry).disabled === true && '"disabled": true')),
      ...misplacedEntries(usual, read, { title: TITLE, onlyServers: true }),
    ],
    // Kiro keeps the trust of a folder in a database that also holds secrets, so we do not read it.
    trusted: query.trustProject,
    viewTools: filterTools((entry, tool) => {
      const { name } = entry;
      if (stringsOf(fieldsOf(entry).disabledTools).some((one) => one === tool || one === '*'))
        return 'disabledTools of its entry';
      const names = ['@mcp', `@${name}`, `@${name}/${tool}`];
      const selected = stringsOf(selectors).some((one) => names.some((full) => matchesGlob(one, full)));
      return selectors === undefined || selected ? undefined : '"tools" of its custom agent';
    }),
  };
}

/** The CLI is a chain of programs, each the only child of the last. The last one starts the servers. */
const CLI = /^(?:\/(?:(?! \/| -).)*\/)?(?:kiro-cli(?:-chat)?|kiro-cli\/bun .*\/tui\.js)(?: (?:chat|acp)\b| --|$)/;
const EDITOR = /^\S*\/kiro |\/Kiro Helper \(Plugin\) |--user-data-dir=\S.*\/Kiro(?: --|$)/;

function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const line = argv.join(' ');
  if (CLI.test(line) && !hasOption(argv, '-h', '--help', '-V', '--version'))
    return { mode: hasOption(argv, '--no-interactive') ? 'headless' : 'interactive' };
  const isHost = isExtensionHost(line) && EDITOR.test(line);
  return isHost ? { mode: 'interactive', servesAllFolders: true } : undefined;
}

export const kiro: Adapter = {
  id: 'kiro',
  installed: ({ host, files }) => files.anyExists([join(host.home, '.kiro', 'settings'), join(appData(host), 'Kiro')]),
  resolve,
  recognise,
  capabilities: {},
  accepts: { ...UNCONFIRMED_CLIENT, limits: LIMITS },
  qualify: (server, tool) => [`@${server}/${tool}`],
  afterDeath: () => 'unknown',
  reconnect: (server) => `reconnect ${server} in Kiro's MCP panel, or start a new chat in its CLI`,
  fields: { command: 'split', env: 'env' },
};
