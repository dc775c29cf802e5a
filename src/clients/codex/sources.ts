// Codex's config files, highest precedence first.
import { join } from 'node:path';
import { blankDocument, type Document } from '../../files/document.js';
import { ancestors, gitRoot, mainCheckout, realPath } from '../../files/folders.js';
import { parseTomlDocument } from '../../files/toml-document.js';
import type { Host } from '../../model/host.js';
import { mergeTables } from '../../model/merge-tables.js';
import { isRecord, valueAt } from '../../model/record.js';
import type { Scope } from '../../model/snapshot.js';
import type { ConfigQuery } from '../adapter.js';
import { argvOf, optionValues } from '../shared/command-line.js';
import { checkLayer, distinctLayers, type FileSyntax, type Layer, MANAGED } from '../shared/layers.js';
import { override } from '../shared/user-folders.js';
import { TITLE } from './entries.js';

const SYNTAX: FileSyntax = {
  title: TITLE,
  accepts: ['bom'],
  onlyUtf8: true,
  consequence: 'Codex does not start with it.',
};

export function codexHome(host: Host): string {
  return override(host, 'CODEX_HOME') ?? join(host.home, '.codex');
}

export function systemFile({ root }: Host, name: string): string {
  return join(root, 'etc', 'codex', name);
}

/** The `-c key=value` flags as one file. A value that is not TOML is a string. */
function flagDocument(argv: readonly string[]): Document {
  const tables = optionValues(argv, '-c', '--config').flatMap((setting) => {
    const [key, ...rest] = setting.split('=');
    const forms = [setting, `${key} = ${JSON.stringify(rest.join('='))}`].map((text) => parseTomlDocument(text));
    const value = forms.find(({ fault }) => !fault)?.value;
    return isRecord(value) ? [value] : [];
  });
  return { ...blankDocument('--config'), value: tables.reduce(mergeTables, {}) };
}

export function sourcesOf(query: ConfigQuery): {
  readonly layers: Layer[];
  readonly trusted: boolean;
  readonly usual: string[];
} {
  const { host, files, project } = query;
  const read = (...path: string[]): Document => files.document(join(...path), parseTomlDocument);
  const layer = (scope: Scope, document: Document, more?: Partial<Layer>): Layer =>
    checkLayer({ scope, document, path: ['mcp_servers'], ...more }, SYNTAX);
  const home = codexHome(host);
  const user = read(home, 'config.toml');
  const argv = argvOf(query);

  // The folder's own `trust_level` counts first, then its repository's. No other parent folder passes its trust on.
  const root = gitRoot(project, files) ?? project;
  const listed = valueAt(user.value, 'projects');
  const keys = Object.keys(isRecord(listed) ? listed : {});
  const levelOf = (folder: string): unknown =>
    valueAt(
      listed,
      keys.includes(folder) ? folder : (keys.find((key) => realPath(key) === folder) ?? ''),
      'trust_level',
    );
  const trusts = (folder: string): boolean =>
    query.trustProject || (levelOf(folder) ?? levelOf(root) ?? levelOf(mainCheckout(root, files))) === 'trusted';
  const folders = ancestors(project, root).filter((folder) => realPath(join(folder, '.codex')) !== realPath(home));

  const layers = distinctLayers([
    layer('managed', read(systemFile(host, 'managed_config.toml')), { locked: MANAGED }),
    layer('flag', flagDocument(argv), { locked: 'it comes from --config' }),
    ...folders.map((folder) => layer('project', read(folder, '.codex', 'config.toml'), { untrusted: !trusts(folder) })),
    ...optionValues(argv, '-p', '--profile').map((name) => layer('user', read(home, `${name}.config.toml`))),
    layer('user', user),
    layer('system', read(systemFile(host, 'config.toml')), { locked: MANAGED }),
  ]);
  return { layers, trusted: trusts(project), usual: [user.file, join(project, '.codex', 'config.toml')] };
}

export function knownProjects({ host, files }: ConfigQuery): string[] {
  const listed = valueAt(files.document(join(codexHome(host), 'config.toml'), parseTomlDocument).value, 'projects');
  return Object.keys(isRecord(listed) ? listed : {});
}
