import type { AgentTraits } from '../../model/agent.js';
import type { ProcessRow } from '../../model/process.js';
import type { Adapter } from '../adapter.js';
import { asksForHelp, hasOption, scriptLine } from '../shared/command-line.js';
import { isInstalled, trustRules } from '../shared/gemini-family.js';
import { accepts } from './accepts.js';
import { fullNames, resolve } from './resolve.js';
import { QWEN } from './sources.js';

const PROGRAM = /(?:^|\/)qwen$|\/qwen-code\/(?:lib\/)?cli(?:-entry)?\.js$/;
const NOT_A_SESSION = /^(?:mcp|extensions|auth|hooks?|channel|review|serve|sessions|update)$/;

/** Like Gemini CLI it relaunches itself, and the last of those processes is the servers' parent. */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const [program = '', ...args] = scriptLine(argv);
  if (!PROGRAM.test(program) || NOT_A_SESSION.test(args[0] ?? '') || asksForHelp(args)) return undefined;
  if (hasOption(args, '--acp', '--experimental-acp')) return { mode: 'unknown', servesAllFolders: true };
  return { mode: hasOption(args, '-p', '--prompt') ? 'headless' : 'interactive' };
}

export const qwenCode: Adapter = {
  id: 'qwen-code',
  installed: (query) => isInstalled(QWEN, query),
  resolve,
  knownProjects: (query) => Object.keys(trustRules(QWEN, query)),
  recognise,
  usage: { loading: () => 'on-demand' },
  capabilities: { roots: {} },
  accepts,
  qualify: fullNames,
  afterDeath: (mode) => (mode === 'unknown' ? 'unknown' : 'respawns'),
  reconnect: () => 'restart Qwen Code with --continue',
  fields: { command: 'split', env: 'env' },
};
