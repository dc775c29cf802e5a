import { basename, join } from 'node:path';
import type { AgentTraits } from '../../model/agent.js';
import type { ProcessRow } from '../../model/process.js';
import type { Adapter, ClientLogs } from '../adapter.js';
import { asksForHelp, hasOption, positionals } from '../shared/command-line.js';
import { accepts } from './accepts.js';
import { followCalls } from './live-calls.js';
import { resolve } from './resolve.js';
import { dataFolder, userFolder } from './sources.js';
import { fullName } from './tools.js';

const TAKES_VALUE =
  /^(?:-[ms]|--(?:model|session|prompt|agent|port|hostname|log-level|cors|mdns-domain|replay-limit))$/;
const NOT_A_SESSION =
  /^(?:completion|mcp|attach|debug|providers|auth|agent|upgrade|uninstall|models|stats|export|import|github|pr|session|plug(?:in)?|db|generate)$/;
/** The binary doubles as Bun, to install plugins and to run language servers. */
const AS_BUN = /^(?:x|add|install|info|--bun)$|^run \S+\.[cm]?[jt]s$|^\S+\.[cm]?[jt]s$|^(?:run )?\S*\/node_modules\//;

function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const [program = '', ...args] = argv;
  if (!/^\.?opencode(?:\.exe|-cli)?$/.test(basename(program)) || asksForHelp(args)) return undefined;
  const [command = ''] = positionals(args, TAKES_VALUE);
  if (AS_BUN.test(args[0] ?? '') || AS_BUN.test(args.slice(0, 2).join(' '))) return undefined;
  if (NOT_A_SESSION.test(command) || hasOption(args, '--attach')) return undefined;
  if (/^(?:serve|web|acp)$/.test(command)) return { mode: 'unknown', servesAllFolders: true };
  return { mode: command === 'run' ? 'headless' : 'interactive' };
}

/** All OpenCode processes share one log whose lines name no pid, so it is read only while one agent runs. */
const logs: ClientLogs = {
  find: ({ host, files, others }) => {
    const file = join(dataFolder(host), 'log', 'opencode.log');
    return others.length === 0 && files.exists(file) ? [{ file }] : [];
  },
  parse: (line) => {
    const [, stamp = '', text, quoted, bare] =
      /^timestamp=(\S+) level=\w+ run=\w+ message="(server unavailable|MCP connection closed)" (?:key|server)=(?:"([^"]*)"|(\S+))/.exec(
        line,
      ) ?? [];
    const at = Date.parse(stamp);
    if (!text || Number.isNaN(at) || /\bstatus=needs_/.test(line)) return undefined;
    return { at, kind: text === 'server unavailable' ? 'connect-failed' : 'closed', server: quoted ?? bare, text };
  },
  namesConnections: false,
};

export const openCode: Adapter = {
  id: 'opencode',
  installed: ({ host, files }) =>
    Boolean(host.env.OPENCODE_CONFIG || host.env.OPENCODE_CONFIG_DIR || host.env.OPENCODE_CONFIG_CONTENT) ||
    files.anyExists([userFolder(host), dataFolder(host)]),
  resolve,
  recognise,
  logs,
  followCalls,
  usage: { openCallLog: async (host) => (await import('./call-log.js')).openCallLog(host) },
  capabilities: { roots: {} },
  accepts,
  qualify: (server, tool) => [fullName(server, tool)],
  // `opencode serve` also stops a folder's MCP servers when it closes that folder, which looks like a crash.
  afterDeath: (mode) => (mode === 'unknown' ? 'unknown' : 'stays-dead'),
  reconnect: () => 'restart OpenCode',
  fields: { command: 'array', env: 'environment' },
};
