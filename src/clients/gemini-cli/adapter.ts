import type { AgentTraits } from '../../model/agent.js';
import type { ProcessRow } from '../../model/process.js';
import type { Adapter, ClientLogs } from '../adapter.js';
import { asksForHelp, hasOption, scriptLine } from '../shared/command-line.js';
import { isInstalled, trustRules } from '../shared/gemini-family.js';
import { override } from '../shared/user-folders.js';
import { accepts } from './accepts.js';
import { followCalls } from './live-calls.js';
import { fullName, resolve } from './resolve.js';
import { GEMINI } from './sources.js';

const PROGRAM = /(?:^|\/)gemini$|\/gemini-cli\/(?:bundle\/gemini|dist\/index)\.js$/;
const NOT_A_SESSION = /^(?:mcp|extensions?|skills?|hooks?|gemma)$/;

/** Gemini CLI relaunches itself with Node flags before the script, and that child process is the servers' parent. */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const [program = '', ...args] = scriptLine(argv);
  if (!PROGRAM.test(program) || NOT_A_SESSION.test(args[0] ?? '') || asksForHelp(args)) return undefined;
  return { mode: hasOption(args, '-p', '--prompt', '--acp', '--experimental-acp') ? 'headless' : 'interactive' };
}

/** Gemini CLI logs only to GEMINI_DEBUG_LOG_FILE. Its lines name no agent, so it is read only while one agent runs. */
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
  installed: (query) => isInstalled(GEMINI, query),
  resolve,
  knownProjects: (query) => Object.keys(trustRules(GEMINI, query)),
  recognise,
  logs,
  followCalls,
  usage: { openCallLog: async (host) => (await import('./call-log.js')).openCallLog(host) },
  capabilities: { roots: { listChanged: true } },
  accepts,
  httpFor: ({ raw }) => ({ fallsBackToSse: raw.type === undefined && raw.httpUrl === undefined }),
  qualify: (server, tool) => [fullName(server, tool)],
  // With more tools than this, the Gemini API refuses the whole request.
  toolLimit: { tools: 512, firm: true },
  afterDeath: () => 'stays-dead',
  reconnect: () => 'run /mcp reload in the agent',
  fields: { command: 'split', env: 'env' },
};
