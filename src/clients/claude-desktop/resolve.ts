// Claude Desktop has one config file and no projects. Its servers get almost none of the shell's environment.
import { delimiter, join } from 'node:path';
import { CLIENT_TITLES } from '../../model/client.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import type { Environment, Host } from '../../model/host.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';
import { readEntry } from '../shared/config-file.js';
import { type FieldReader, mistakesAsWarnings, readCommonFields, suspectIssue } from '../shared/fields.js';
import { checkLayer, entriesOf, type EntryReader, type FileSyntax, issuesAndSources } from '../shared/layers.js';
import { misplacedEntries } from '../shared/misplaced.js';
import { LITERAL, pickVariables } from '../shared/references.js';
import { NO_FILTER } from '../shared/tool-filter.js';
import { appData } from '../shared/user-folders.js';

const TITLE = CLIENT_TITLES['claude-desktop'];

const SYNTAX: FileSyntax = {
  title: TITLE,
  accepts: [],
  unconfirmed: { bom: 'warning', empty: 'info' },
  consequence: 'Claude Desktop drops this whole file.',
};

/** The PATH that the app gives its servers when it is started from the Dock, as its own logs show. */
const PATH = ['/usr/local/bin', '/opt/homebrew/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin'];

export function configFile(host: Host): string {
  return join(appData(host), 'Claude', 'claude_desktop_config.json');
}

/** The app puts every installed nvm version at the front of PATH, in name order, whichever one is the default. */
function inheritedOf({ host, files }: ConfigQuery): Environment {
  const nvm = join(host.home, '.nvm', 'versions', 'node');
  return {
    ...pickVariables(host.env, (name) => /^(?:LOGNAME|SHELL|USER)$/.test(name)),
    HOME: host.home,
    PATH: [...files.names(nvm).map((version) => join(nvm, version, 'bin')), ...PATH].join(delimiter),
  };
}

const readFields: FieldReader = mistakesAsWarnings(TITLE, (raw) => ({
  ...readCommonFields(raw),
  issues: raw.cwd ? [suspectIssue('Claude Desktop is reported to ignore "cwd".', 'Use full paths.', 'info')] : [],
}));

function refuseRemote(entry: ConfigEntry): ConfigEntry {
  if (entry.state !== 'active' || entry.written?.transport === 'stdio') return entry;
  const message = 'Claude Desktop is reported to refuse a "url" in this file.';
  const fix = 'Add it as a connector in the app, or reach it through mcp-remote.';
  return {
    ...entry,
    state: 'invalid',
    reason: 'it is remote',
    issues: [{ rule: 'entry-invalid', severity: 'warning', message, fix }],
  };
}

export function resolve(query: ConfigQuery): ResolvedConfig {
  const file = configFile(query.host);
  const layers = [checkLayer({ scope: 'user', document: query.files.json(file), path: ['mcpServers'] }, SYNTAX)];
  const dialect = { ...LITERAL, title: TITLE, inherited: inheritedOf(query), cwd: '/' };
  const read: EntryReader = (layer, name, value) => refuseRemote(readEntry(layer, name, value, readFields, dialect));
  return {
    ...issuesAndSources(layers, [file]),
    entries: [...entriesOf(layers, read), ...misplacedEntries(layers, read, { title: TITLE, onlyServers: true })],
    trusted: query.trustProject,
    viewTools: NO_FILTER,
  };
}
