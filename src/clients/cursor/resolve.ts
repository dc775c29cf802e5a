import { join } from 'node:path';
import { CLIENT_TITLES } from '../../model/client.js';
import { stringsOf } from '../../model/record.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';
import { firstWins } from '../shared/config-file.js';
import { editorReader } from '../shared/editor-entries.js';
import { type FieldReader, mistakesAsWarnings, readCommonFields } from '../shared/fields.js';
import { checkLayer, distinctLayers, entriesOf, type FileSyntax, issuesAndSources } from '../shared/layers.js';
import { misplacedEntries } from '../shared/misplaced.js';
import { NO_FILTER } from '../shared/tool-filter.js';

const TITLE = CLIENT_TITLES.cursor;

const SYNTAX: FileSyntax = {
  title: TITLE,
  accepts: ['empty'],
  unconfirmed: { comment: 'info', 'trailing-comma': 'info', bom: 'info', 'utf-16': 'warning' },
  consequence: 'Cursor drops this whole file.',
};

/** Cursor's install links often put a whole command line in `command`, and Cursor splits it into words. */
const readFields: FieldReader = mistakesAsWarnings(TITLE, (raw) => {
  const isLine = typeof raw.command === 'string' && /^[\w.-]+ /.test(raw.command) && stringsOf(raw.args).length === 0;
  const words = isLine ? String(raw.command).match(/(?:"[^"]*"|'[^']*'|\S)+/g) : null;
  const [command, ...args] = words?.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2')) ?? [];
  return readCommonFields(command ? { ...raw, command, args } : raw);
});

export function resolve(query: ConfigQuery): ResolvedConfig {
  const { host, files, project } = query;
  const usual = [join(project, '.cursor', 'mcp.json'), join(host.home, '.cursor', 'mcp.json')];
  const layers = distinctLayers(
    usual.map((file, at) =>
      checkLayer({ scope: at === 0 ? 'project' : 'user', document: files.json(file), path: ['mcpServers'] }, SYNTAX),
    ),
  );
  const read = editorReader(query, { title: TITLE, readFields, expandsHome: false });
  const entries = firstWins(entriesOf(layers, read)).map((entry) =>
    entry.raw.disabled === true
      ? { ...entry, skipProbe: 'it is marked "disabled", which Cursor may or may not obey' }
      : entry,
  );
  return {
    ...issuesAndSources(layers, usual),
    entries: [...entries, ...misplacedEntries(layers, read, { title: TITLE, onlyServers: true })],
    // Cursor keeps its approvals in a database that also holds secrets, so we do not read them.
    trusted: query.trustProject,
    viewTools: NO_FILTER,
  };
}
