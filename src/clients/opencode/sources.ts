// OpenCode's config files, highest precedence first.
import { join } from 'node:path';
import { type Document, inlineDocument, type Parser } from '../../files/document.js';
import { ancestors, gitRoot } from '../../files/folders.js';
import { parseJsonDocument } from '../../files/json-document.js';
import { CLIENT_TITLES } from '../../model/client.js';
import type { Host } from '../../model/host.js';
import { isRecord, valueAt } from '../../model/record.js';
import type { Scope } from '../../model/snapshot.js';
import type { ConfigQuery } from '../adapter.js';
import { checkLayer, distinctLayers, type FileSyntax, type Layer, MANAGED } from '../shared/layers.js';
import { configHome, isProjectFile, override, systemFolder } from '../shared/user-folders.js';

export const TITLE = CLIENT_TITLES.opencode;

const SYNTAX: FileSyntax = {
  title: TITLE,
  accepts: ['bom', 'comment', 'trailing-comma', 'empty'],
  consequence: 'OpenCode does not start with it.',
};

/**
 * OpenCode replaces references before it parses, so one may appear unquoted. We read that as null, keeping positions.
 */
const parseWithReferences: Parser = (text) =>
  parseJsonDocument(
    text.replace(/"(?:\\.|[^"\\\n]+)*"?|\/\/.*|(\{(?:env|file):[^{}\n]+\})/g, (match, bare?: string) =>
      bare ? 'null'.padEnd(bare.length) : match,
    ),
  );

export function dataFolder(host: Host): string {
  return join(override(host, 'XDG_DATA_HOME') ?? join(host.home, '.local', 'share'), 'opencode');
}

export function userFolder(host: Host): string {
  return join(configHome(host), 'opencode');
}

/** Servers are under `mcp`, and also under `mcp.servers` unless that is a server named "servers". */
function layersIn(scope: Scope, document: Document, more?: Partial<Layer>): Layer[] {
  const layer = checkLayer({ scope, document, path: ['mcp'], ...more }, SYNTAX);
  const table = valueAt(document.value, 'mcp');
  if (!isRecord(table) || !isRecord(document.value)) return [layer];
  const isServer = (value: unknown): boolean =>
    ['type', 'enabled', 'command', 'url'].some((key) => valueAt(value, key) !== undefined);
  const isSetting = (key: string): boolean =>
    (key === 'servers' || key === 'timeout') && isRecord(table[key]) && !isServer(table[key]);
  const mcp = Object.fromEntries(Object.entries(table).filter(([key]) => !isSetting(key)));
  return [
    { ...layer, document: { ...document, value: { ...document.value, mcp } } },
    ...(isSetting('servers') ? [{ ...layer, path: ['mcp', 'servers'], issue: undefined }] : []),
  ];
}

export function sourcesOf(query: ConfigQuery): Layer[] {
  const { host, files, project } = query;
  const read = (file: string): Document => files.document(file, parseWithReferences);
  const inFolder = (scope: Scope, folder: string | undefined, more?: Partial<Layer>): Layer[] =>
    ['opencode.jsonc', 'opencode.json'].flatMap((name) =>
      folder ? layersIn(scope, read(join(folder, name)), more) : [],
    );
  const root = gitRoot(project, files) ?? '/';
  const skipsProject = /^(?:1|true)$/i.test(host.env.OPENCODE_DISABLE_PROJECT_CONFIG ?? '');
  const folders = skipsProject ? [] : ancestors(project, root);
  const content = host.env.OPENCODE_CONFIG_CONTENT;
  const inline = content && inlineDocument('$OPENCODE_CONFIG_CONTENT', content, parseWithReferences);
  const extraFolder = override(host, 'OPENCODE_CONFIG_DIR');
  const extraFile = override(host, 'OPENCODE_CONFIG');
  return distinctLayers([
    ...inFolder('managed', systemFolder(host, 'opencode', 'opencode'), { locked: MANAGED }),
    ...(inline ? layersIn('flag', inline, { locked: 'it comes from a variable' }) : []),
    ...inFolder('user', extraFolder, { fromProject: isProjectFile(query, extraFolder ?? '') }),
    // Among `.opencode` folders the farthest wins, and among plain files the nearest.
    ...inFolder('user', join(host.home, '.opencode')),
    ...folders.toReversed().flatMap((folder) => inFolder('project', join(folder, '.opencode'))),
    ...folders.flatMap((folder) => inFolder('project', folder)),
    ...(extraFile ? layersIn('user', read(extraFile), { fromProject: isProjectFile(query, extraFile) }) : []),
    ...inFolder('user', userFolder(host)),
    ...layersIn('user', read(join(userFolder(host), 'config.json'))),
  ]);
}
