// Where each edition of VS Code keeps its data: `User`, with the settings, and `logs`.
import { isAbsolute, join } from 'node:path';
import type { Host } from '../../model/host.js';
import type { ConfigQuery } from '../adapter.js';
import { argvOf } from './command-line.js';
import { appData, override } from './user-folders.js';

type Edition = {
  readonly folder: string;
  /** Matches the command line of its extension host. */
  readonly program: RegExp;
};

/** code-server's is in `~/.local/share` on macOS too. A tunnel's program lies elsewhere than its data. */
function editionsOf(host: Host): Edition[] {
  const dataHome = override(host, 'XDG_DATA_HOME') ?? join(host.home, '.local', 'share');
  return [
    { folder: join(appData(host), 'Code'), program: /^\S*\/code |\/Code Helper / },
    { folder: join(appData(host), 'Code - Insiders'), program: /^\S*\/code-insiders |\/Code - Insiders Helper / },
    { folder: join(host.home, '.vscode-server', 'data'), program: /\/\.vscode-server\/|\/\.vscode\/cli\/servers\// },
    {
      folder: join(host.home, '.vscode-server-insiders', 'data'),
      program: /\/\.vscode-server-insiders\/|\/\.vscode-insiders\/cli\/servers\//,
    },
    { folder: join(dataHome, 'code-server'), program: /\/lib\/vscode\/out\/bootstrap-fork / },
  ];
}

/** The folders of the editions in this home: stable, Insiders, the servers of their remote windows, and code-server. */
export function vscodeFolders({ host, files }: Pick<ConfigQuery, 'host' | 'files'>): string[] {
  return editionsOf(host)
    .map(({ folder }) => folder)
    .filter((folder) => files.exists(join(folder, 'User')));
}

/** The running edition's folder, or the first that exists. */
export function editionFolder(query: Pick<ConfigQuery, 'host' | 'files' | 'agent'>): string {
  const line = argvOf(query).join(' ');
  // Electron passes the folder to each of its helpers. It may have spaces, which `ps` does not quote.
  const [, given = ''] = / --user-data-dir=(.+?)(?= --|$)/.exec(line) ?? [];
  if (isAbsolute(given)) return given;
  const running = editionsOf(query.host).find(({ program }) => program.test(line));
  const folders = vscodeFolders(query);
  return folders.find((folder) => folder === running?.folder) ?? folders[0] ?? join(appData(query.host), 'Code');
}
