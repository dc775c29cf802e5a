// The two files that Copilot CLI and VS Code share: a project's `.mcp.json` and the user's `mcp-config.json`.
import { join } from 'node:path';
import type { Document, KeyPath } from '../../files/document.js';
import type { Host } from '../../model/host.js';
import { valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { hasTopLevelServers } from './fields.js';
import { vscodeFolders } from './editor-folders.js';
import { override } from './user-folders.js';

export function copilotFile(host: Host, name: string): string {
  return join(override(host, 'COPILOT_HOME') ?? join(host.home, '.copilot'), name);
}

/** VS Code creates the folder and the list of servers too, but never the CLI's own state. */
export function hasCopilotCli(query: ConfigQuery): boolean {
  const has = (name: string): boolean => query.files.exists(copilotFile(query.host, name));
  return has('config.json') || has('settings.json') || (has('mcp-config.json') && vscodeFolders(query).length === 0);
}

/** A project's file may leave out the `mcpServers` key. */
export function serversPath({ value }: Document): KeyPath {
  return hasTopLevelServers(value) && valueAt(value, 'mcpServers') === undefined ? [] : ['mcpServers'];
}
