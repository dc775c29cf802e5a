import { basename } from 'node:path';
import type { ProcessRow } from '../../model/process.js';
import type { Adapter, AgentTraits, ClientLogs } from '../adapter.js';
import { asksForHelp, hasOption } from '../shared/command-line.js';
import { override } from '../shared/user-folders.js';
import { fullName, resolve } from './resolve.js';
import { systemFile, userFile } from './sources.js';

const PROGRAM = /(?:^|\/)gemini$|\/gemini-cli\/(?:bundle\/gemini|dist\/index)\.js$/;
const NOT_A_SESSION = /^(?:mcp|extensions?|skills?|hooks?|gemma)$/;

/** It starts a second copy of itself with Node flags in front, and that copy is the servers' parent. */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const isScript = /^(?:node|bun)$/.test(basename(argv[0] ?? ''));
  const at = isScript ? argv.findIndex((word, index) => index > 0 && !word.startsWith('-')) : 0;
  const args = argv.slice(at + 1);
  if (!PROGRAM.test(argv[at] ?? '') || NOT_A_SESSION.test(args[0] ?? '') || asksForHelp(args)) return undefined;
  return { mode: hasOption(args, '-p', '--prompt', '--acp', '--experimental-acp') ? 'headless' : 'interactive' };
}

/** It keeps a log only where a variable says so, and nothing in that file tells two agents apart. */
const logs: ClientLogs = {
  find: ({ host, files, others }) => {
    const file = override(host, 'GEMINI_DEBUG_LOG_FILE');
    return file && others.length === 0 && files.exists(file) ? [{ file }] : [];
  },
  parse: (line) => {
    const [, stamp = '', rest = ''] = /^\[([^\]]+)\] \[\w+\] (.*)/.exec(line) ?? [];
    const at = Date.parse(stamp);
    const failed = /Error during discovery for MCP server '(.+?)': (.*)/.exec(rest);
    const [, server, text] = failed ?? /\[MCP STDERR \((.+?)\)\]: +(.*)/.exec(rest) ?? [];
    if (text === undefined || Number.isNaN(at)) return undefined;
    return { at, kind: failed ? 'connect-failed' : 'stderr', server, text };
  },
  namesConnections: false,
};

export const geminiCli: Adapter = {
  id: 'gemini-cli',
  // Other Google tools create `~/.gemini` too.
  installed: ({ host, files }) =>
    [
      ...['settings.json', 'trustedFolders.json', 'extensions'].map((name) => userFile(host, name)),
      systemFile(host),
    ].some((path) => files.exists(path)),
  resolve,
  recognise,
  logs,
  capabilities: { roots: { listChanged: true } },
  qualify: (server, tool) => [fullName(server, tool)],
  // Its API refuses the whole request.
  toolLimit: { tools: 512, firm: true },
  afterDeath: () => 'stays-dead',
  reconnect: () => 'run /mcp reload in the agent',
  fields: { command: 'split', env: 'env' },
};
