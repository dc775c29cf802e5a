import { basename, join, resolve as resolvePath } from 'node:path';
import type { AgentTraits } from '../../model/agent.js';
import type { ProcessRow } from '../../model/process.js';
import { parseJson } from '../../model/record.js';
import type { Adapter, ClientLogs } from '../adapter.js';
import { asksForHelp, hasOption, optionValues } from '../shared/command-line.js';
import { copilotFile, hasCopilotCli } from '../shared/copilot-files.js';
import { stringTable } from '../shared/fields.js';
import { accepts } from './accepts.js';
import { followCalls } from './live-calls.js';
import { fullName, resolve, trustedFolders } from './resolve.js';

/** Subcommands that are not a session: Copilot CLI's, then those of AWS Copilot, whose program has the same name. */
const NOT_A_SESSION =
  /^(?:app|login|help|init|config|update|version|workflow|sessions|memories|plugin|mcp|skill|instruction|lsp|sandbox|completion|env|svc|job|task|run|pipeline|deploy|storage|secret)$|\.[cm]?js$/;

/** The native binary, whose `comm` is `MainThread`. The npm launcher above it starts no server. */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const [program = '', ...args] = argv;
  if (basename(program) !== 'copilot' || NOT_A_SESSION.test(args[0] ?? '') || asksForHelp(args)) return undefined;
  if (hasOption(args, '--acp', '--headless', '--server')) return { mode: 'unknown', servesAllFolders: true };
  return { mode: hasOption(args, '-p', '--prompt') ? 'headless' : 'interactive' };
}

const logs: ClientLogs = {
  find: ({ host, files, agent: { process, project } }) => {
    const [given] = optionValues(process.argv, '--log-dir');
    const folder = given ? resolvePath(project, given) : copilotFile(host, 'logs');
    const names = files
      .names(folder)
      .filter((name) => name.startsWith('process-') && name.endsWith(`-${process.pid}.log`));
    return names.map((name) => ({ file: join(folder, name) }));
  },
  // Only a failed start names its server.
  parse: (line) => {
    const [, stamp = '', json = ''] = /^(\S+) \[\w+\] \[[\w:]+\] MCP server connection failed (\{.*)/.exec(line) ?? [];
    const { server_name: server, raw_error: error, stderr_detail: stderr } = stringTable(parseJson(json));
    const at = Date.parse(stamp);
    if (!server || !error || Number.isNaN(at)) return undefined;
    return { at, kind: 'connect-failed', server, text: stderr ? `${error}: ${stderr}` : error };
  },
  namesConnections: false,
};

export const copilotCli: Adapter = {
  id: 'copilot-cli',
  installed: hasCopilotCli,
  resolve,
  knownProjects: trustedFolders,
  recognise,
  logs,
  followCalls,
  usage: {
    // Its documentation says that tool search starts at about 30 tools, and only with some models.
    loading: ({ raw }) => (raw.deferTools === 'never' ? 'always' : 'varies'),
    openCallLog: async (host) => (await import('./call-log.js')).openCallLog(host),
  },
  capabilities: { sampling: {}, elicitation: { form: {}, url: {} } },
  accepts,
  qualify: (server, tool) => [fullName(server, tool)],
  // A server for many sessions also ends MCP servers on purpose.
  afterDeath: (mode) => (mode === 'unknown' ? 'unknown' : 'stays-dead'),
  reconnect: () => 'run /mcp reload in the agent',
  fields: { command: 'split', env: 'env' },
};
