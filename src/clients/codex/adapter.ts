import { basename } from 'node:path';
import type { AgentTraits } from '../../model/agent.js';
import type { ProcessRow } from '../../model/process.js';
import type { Adapter } from '../adapter.js';
import { asksForHelp, hasOption, positionals } from '../shared/command-line.js';
import { accepts } from './accepts.js';
import { followCalls } from './live-calls.js';
import { resolve } from './resolve.js';
import { codexHome, knownProjects, systemFile } from './sources.js';

/** The native binary. The npm launcher above it starts no server, and its helpers have names of their own. */
const PROGRAM = /^codex(?:-(?:x86_64|aarch64)-[\w-]+)?$/;
const TAKES_VALUE =
  /^(?:-[cimpsCa]|--(?:config|enable|disable|image|model|profile|sandbox|cd|add-dir|ask-for-approval|local-provider|listen))$/;
const NOT_A_SESSION =
  /^(?:log(?:in|out)|mcp(?:-server)?|plugin|remote-control|completion|update|doctor|sandbox|debug|queue|(?:un)?archive|delete|migrate-[\w-]+|exec-server|features|help|apply|cloud|app|agents|responses-api-proxy|stdio-to-uds)$/;

function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const [program = '', ...args] = argv;
  if (!PROGRAM.test(basename(program)) || asksForHelp(args)) return undefined;
  if (args[0]?.startsWith('--codex-run-as') || hasOption(args, '--remote', '--cloud')) return undefined;
  const [command = '', subcommand] = positionals(args, TAKES_VALUE);
  // The terminal, the desktop app and the editor extension hand their threads, in any folder, to an app server.
  if (command === 'app-server') return subcommand ? undefined : { mode: 'unknown', servesAllFolders: true };
  if (NOT_A_SESSION.test(command)) return undefined;
  return { mode: /^(?:exec|e|review)$/.test(command) ? 'headless' : 'interactive' };
}

const normalise = (name: string): string => name.replace(/\W/g, '_');

export const codex: Adapter = {
  id: 'codex',
  installed: ({ host, files }) => files.anyExists([codexHome(host), systemFile(host, 'config.toml')]),
  resolve,
  knownProjects,
  recognise,
  followCalls,
  // It defers MCP tools only for a model that can search for them.
  usage: { loading: () => 'varies', openCallLog: async (host) => (await import('./call-log.js')).openCallLog(host) },
  capabilities: { elicitation: { form: {}, url: {} } },
  accepts,
  qualify: (server, tool) => [`mcp__${normalise(server)}__${normalise(tool)}`, `mcp__${server}__${tool}`],
  // An app server also ends a thread's servers when the thread closes, and we cannot tell that from a death.
  afterDeath: (mode) => (mode === 'unknown' ? 'unknown' : 'stays-dead'),
  reconnect: () => 'start a new Codex session',
  fields: { command: 'split', env: 'env' },
};
