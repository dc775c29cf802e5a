// Where Cline keeps its files.
import { join, resolve } from 'node:path';
import type { ConfigQuery } from '../adapter.js';
import { argvOf, optionValues } from '../shared/command-line.js';
import { override } from '../shared/user-folders.js';

type FolderQuery = Pick<ConfigQuery, 'host' | 'agent'>;

function givenFolder(query: FolderQuery, flag: string, variable: string): string | undefined {
  const [path] = optionValues(argvOf(query), flag);
  return path && query.agent ? resolve(query.agent.project, path) : override(query.host, variable);
}

export function clineFolder(query: FolderQuery): string {
  return givenFolder(query, '--config', 'CLINE_DIR') ?? join(query.host.home, '.cline');
}

export function dataFile(query: FolderQuery, ...path: readonly string[]): string {
  return join(givenFolder(query, '--data-dir', 'CLINE_DATA_DIR') ?? join(clineFolder(query), 'data'), ...path);
}

export function settingsFile(query: FolderQuery): string {
  return override(query.host, 'CLINE_MCP_SETTINGS_PATH') ?? dataFile(query, 'settings', 'cline_mcp_settings.json');
}

/** What stands before a tool's own name in the name that the model knows. */
export function toolPrefix(server: string): string {
  return `${server}__`.replace(/[^\w-]+/g, '_');
}
