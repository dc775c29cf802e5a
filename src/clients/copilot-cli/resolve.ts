import { join, resolve as resolvePath } from 'node:path';
import { inlineDocument } from '../../files/document.js';
import { ancestors, gitRoot, realPath } from '../../files/folders.js';
import { parseJsonDocument } from '../../files/json-document.js';
import { isInside } from '../../model/paths.js';
import { stringsOf, valueAt } from '../../model/record.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';
import { claudeCode } from '../claude-code/adapter.js';
import { argvOf, flagValues, hasOption, optionValues } from '../shared/command-line.js';
import { splitRules } from '../../model/tool-rules.js';
import { firstWins } from '../shared/config-file.js';
import { copilotFile, serversPath } from '../shared/copilot-files.js';
import {
  checkLayer,
  disableIf,
  distinctLayers,
  entriesOf,
  type FileSyntax,
  issuesAndSources,
  type Layer,
} from '../shared/layers.js';
import { misplacedEntries } from '../shared/misplaced.js';
import { withoutSharedFileIssues } from '../shared/shared-files.js';
import { filterTools } from '../shared/tool-filter.js';
import { expandHome, isProjectFile } from '../shared/user-folders.js';
import { entryReader, TITLE } from './entries.js';

const STRICT: FileSyntax = {
  title: TITLE,
  accepts: ['bom', 'empty'],
  consequence: 'Copilot CLI drops this whole file.',
};
const LENIENT: FileSyntax = { ...STRICT, accepts: ['bom', 'empty', 'comment', 'trailing-comma'] };

export function fullName(server: string, tool: string): string {
  return `${server}-${tool}`.replace(/[^\w-]/g, '-').slice(0, 64);
}

/**
 * The configs given by flag, highest precedence first. One that does not parse is skipped: the running agent has
 * accepted it, so `ps` must have split inline JSON at its spaces.
 */
function flagLayers(query: ConfigQuery): Layer[] {
  const flag = '--additional-mcp-config';
  return optionValues(argvOf(query), flag)
    .map((value) =>
      value.startsWith('@')
        ? query.files.json(resolvePath(query.project, expandHome(value.slice(1), query.host.home)))
        : inlineDocument(flag, value, parseJsonDocument),
    )
    .filter(({ fault }) => !fault)
    .toReversed()
    .map((document) => ({
      scope: 'flag',
      document,
      path: ['mcpServers'],
      locked: `it comes from ${flag}`,
      fromProject: isProjectFile(query, document.file),
    }));
}

function listSetting({ host, files }: ConfigQuery, key: string): string[] {
  return ['config.json', 'settings.json'].flatMap((name) =>
    stringsOf(valueAt(files.json(copilotFile(host, name)).value, key)),
  );
}

export function trustedFolders(query: ConfigQuery): string[] {
  return ['trustedFolders', 'trusted_folders'].flatMap((key) => listSetting(query, key)).map(realPath);
}

export function resolve(query: ConfigQuery): ResolvedConfig {
  const { host, files, project, agent } = query;
  const argv = argvOf(query);
  const listed = trustedFolders(query);
  const trusts = (folder: string): boolean => query.trustProject || listed.some((one) => isInside(one, folder));
  const waived = hasOption(argv, '--trust-folder') || host.env.COPILOT_ALLOW_ALL === 'true';

  const root = gitRoot(project, files) ?? project;
  const workspace = ancestors(project, root).map((folder) => {
    const [plain, github] = [files.json(join(folder, '.mcp.json')), files.json(join(folder, '.github', 'mcp.json'))];
    const document = plain.exists || !github.exists ? plain : github;
    const untrusted = !waived && !trusts(folder);
    const layer = checkLayer({ scope: 'project', document, path: serversPath(document), untrusted }, STRICT);
    return { layer, passedOver: { ...layer, document: document === plain ? github : plain } };
  });
  const user = files.json(copilotFile(host, 'mcp-config.json'));
  const layers = distinctLayers([
    ...flagLayers(query),
    ...workspace.map(({ layer }) => layer),
    checkLayer({ scope: 'user', document: user, path: ['mcpServers'] }, LENIENT),
  ]);

  const read = entryReader(query);
  const enabled = optionValues(argv, '--enable-mcp-server');
  const disabled = listSetting(query, 'disabledMcpServers').filter((name) => !enabled.includes(name));
  const entries = firstWins(entriesOf(layers, read))
    .map((entry) => disableIf(entry, entry.raw.disabled === true && '"disabled": true'))
    .map((entry) => disableIf(entry, disabled.includes(entry.name) && 'listed in disabledMcpServers'))
    .map((entry) =>
      disableIf(
        entry,
        optionValues(argv, '--disable-mcp-server').includes(entry.name) && 'the agent runs with --disable-mcp-server',
      ),
    );
  const passedOver = entriesOf(
    workspace.map((one) => ({ ...one.passedOver, path: serversPath(one.passedOver.document) })),
    read,
  ).map((entry) => ({
    ...entry,
    state: 'ignored' as const,
    reason: 'Copilot CLI reads only .mcp.json where there is one',
    issues: [],
  }));

  const available = flagValues(argv, '--available-tools').flatMap(splitRules);
  const excluded = flagValues(argv, '--excluded-tools').flatMap(splitRules);
  const resolution: ResolvedConfig = {
    ...issuesAndSources(layers, [user.file, join(project, '.mcp.json')]),
    entries: [...entries, ...passedOver, ...misplacedEntries(layers, read, { title: TITLE, onlyServers: true })],
    trusted: trusts(project),
    viewTools: filterTools(({ name, raw }, tool) => {
      const lists = (rules: readonly string[]): boolean => rules.includes(name) || rules.includes(fullName(name, tool));
      if (raw.tools !== undefined && !stringsOf(raw.tools).some((one) => one === '*' || one === tool))
        return '"tools" of its entry';
      if (available.length > 0 && !lists(available)) return `--available-tools of agent ${agent?.label}`;
      return lists(excluded) ? `--excluded-tools of agent ${agent?.label}` : undefined;
    }),
  };
  // Claude Code reports on .mcp.json, unless a Copilot agent is running and so really lacks what it cannot read.
  const isGuest = !agent && claudeCode.installed(query);
  return withoutSharedFileIssues(
    resolution,
    isGuest ? layers.filter(({ document }) => document.file.endsWith('/.mcp.json')) : [],
  );
}
