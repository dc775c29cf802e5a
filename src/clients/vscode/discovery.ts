// The files of other clients that VS Code reads if `chat.mcp.discovery.enabled` says so.
import { join } from 'node:path';
import { valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { configFile } from '../claude-desktop/resolve.js';
import type { Layer } from '../shared/layers.js';
import { type EditorSettings, settingOf } from './settings.js';

/** The setting is one switch for all sources, or a table of them. Only Copilot's is on by default. */
export function discovers(settings: EditorSettings, source: string): boolean {
  const setting = settingOf(settings, 'chat.mcp.discovery.enabled');
  return (typeof setting === 'boolean' ? setting : (valueAt(setting, source) ?? source === 'copilot')) === true;
}

/** The file of one source, if it is switched on. VS Code skips it in silence unless it is strict JSON. */
export function discoveredLayers(
  { host, files, project }: ConfigQuery,
  settings: EditorSettings,
  source: 'cursor-workspace' | 'claude-desktop' | 'cursor-global' | 'windsurf',
): Layer[] {
  if (!discovers(settings, source)) return [];
  const document = files.json(
    {
      'cursor-workspace': join(project, '.cursor', 'mcp.json'),
      'claude-desktop': configFile(host),
      'cursor-global': join(host.home, '.cursor', 'mcp.json'),
      windsurf: join(host.home, '.codeium', 'windsurf', 'mcp_config.json'),
    }[source],
  );
  if (document.fault || document.quirks.some(({ kind }) => kind !== 'bom')) return [];
  return [{ scope: source === 'cursor-workspace' ? 'project' : 'user', document, path: ['mcpServers'] }];
}
