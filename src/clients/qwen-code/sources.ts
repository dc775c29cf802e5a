// Where Qwen Code keeps its files, and which release reads them.
import { dirname, join, resolve } from 'node:path';
import { inlineDocument } from '../../files/document.js';
import { findCommand } from '../../files/find-command.js';
import { realPath } from '../../files/folders.js';
import { parseJsonDocument } from '../../files/json-document.js';
import { CLIENT_TITLES } from '../../model/client.js';
import { textAt, valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { argvOf, optionValues, scriptLine } from '../shared/command-line.js';
import type { FamilyMember } from '../shared/gemini-family.js';
import { checkLayer, type Layer } from '../shared/layers.js';
import { expandHome, isProjectFile, override } from '../shared/user-folders.js';

export const TITLE = CLIENT_TITLES['qwen-code'];

export const QWEN: FamilyMember = {
  id: 'qwen-code',
  name: 'qwen',
  prefix: 'QWEN_CODE',
  userFolder: ({ env, cwd, home }) => resolve(cwd, expandHome(env.QWEN_HOME || '~/.qwen', home)),
  systemFolder: { linux: 'qwen-code', macos: 'QwenCode' },
  consequence: 'Qwen Code sets this file aside, and starts without what is in it.',
};

/** Early releases do not read `.mcp.json`, ask for no approval and take no patterns. 0.15 is one, and 0.21 is not. */
const LAST_EARLY_MINOR = 17;

/** Goes by the package of the running agent, or else of the `qwen` on the PATH. Undefined if neither is found. */
export function releaseOf(query: ConfigQuery): 'early' | 'current' | undefined {
  const { host, files, project, agent } = query;
  const [command = 'qwen'] = agent ? scriptLine(argvOf(query)) : [];
  const script = command.includes('/')
    ? resolve(project, command)
    : findCommand({ command, cwd: project, env: {}, inherited: host.env });
  const manifest = script && files.json(join(dirname(realPath(script)), 'package.json')).value;
  if (valueAt(manifest, 'name') !== '@qwen-code/qwen-code') return undefined;
  const [, minor] = /^0\.(\d+)\./.exec(textAt(manifest, 'version') ?? '') ?? [];
  return Number(minor) <= LAST_EARLY_MINOR ? 'early' : 'current';
}

/** Inline JSON that does not parse is skipped: the agent has accepted it, so `ps` must have split it at its spaces. */
export function flagLayers(query: ConfigQuery): Layer[] {
  const flag = '--mcp-config';
  return optionValues(argvOf(query), flag)
    .map((value) =>
      value.trimStart().startsWith('{')
        ? inlineDocument(flag, value, parseJsonDocument)
        : query.files.json(resolve(query.project, value)),
    )
    .filter(({ fault }) => !fault)
    .map((document) => ({
      scope: 'flag',
      document,
      path: valueAt(document.value, 'mcpServers') ? ['mcpServers'] : [],
      locked: `it comes from ${flag}`,
      fromProject: isProjectFile(query, document.file),
    }));
}

/** The project's `.mcp.json`, which people write for Claude Code. */
export function sharedLayer({ files, project }: ConfigQuery): Layer {
  return checkLayer(
    { scope: 'project', document: files.json(join(project, '.mcp.json')), path: ['mcpServers'] },
    { title: TITLE, accepts: ['comment'], consequence: 'Qwen Code drops this whole file.' },
  );
}

/** What the user has answered when asked to run this project's servers. */
export function approvalsOf({ host, files, project }: ConfigQuery): {
  readonly exists: boolean;
  readonly statusOf: (server: string) => unknown;
} {
  const file = override(host, 'QWEN_CODE_MCP_APPROVALS_PATH') ?? join(QWEN.userFolder(host), 'mcpApprovals.json');
  const { exists, value } = files.json(file);
  return { exists, statusOf: (server) => valueAt(value, project, server, 'status') };
}
