import { join, resolve } from 'node:path';
import { type Document, inlineDocument } from '../../files/document.js';
import type { Files } from '../../files/files.js';
import { gitRoot, mainCheckout } from '../../files/folders.js';
import { parseJsonDocument } from '../../files/json-document.js';
import type { Host } from '../../model/host.js';
import { osOf } from '../../os/index.js';
import type { ConfigQuery } from '../adapter.js';

export type ClaudePaths = {
  readonly configFolder: string;
  /** Holds the user and local scopes, and which folders are trusted. */
  readonly userFile: string;
  readonly managedFolder: string;
  /** The git root, or the project itself outside git. */
  readonly root: string;
  readonly inGit: boolean;
  /** The project's key in the user file. */
  readonly key: string;
};

export function configFolderOf(host: Host): string {
  return host.env.CLAUDE_CONFIG_DIR ? resolve(host.cwd, host.env.CLAUDE_CONFIG_DIR) : join(host.home, '.claude');
}

export function pathsOf({ host, files, project }: ConfigQuery): ClaudePaths {
  const configFolder = configFolderOf(host);
  const legacy = join(configFolder, '.config.json');
  const usual = join(host.env.CLAUDE_CONFIG_DIR ? configFolder : host.home, '.claude.json');
  const root = gitRoot(project, files);
  return {
    configFolder,
    userFile: files.exists(legacy) ? legacy : usual,
    managedFolder: osOf(host).folders.systemConfig({ linux: 'claude-code', macos: 'ClaudeCode' }),
    root: root ?? project,
    inGit: root !== undefined,
    key: root ? mainCheckout(root, files) : project,
  };
}

/** `--mcp-config` and `--settings` take a file or the JSON itself. */
export function flagDocument(flag: string, value: string, project: string, files: Files): Document {
  if (!value.trimStart().startsWith('{')) return files.json(resolve(project, value));
  return { ...inlineDocument(flag, value, parseJsonDocument), exists: true };
}
