import { basename } from 'node:path';
import type { AgentTraits } from '../../model/agent.js';
import type { ProcessRow } from '../../model/process.js';

/** Subcommands that are not a session. `mcp list` does start servers, but only for a moment. */
const SUBCOMMANDS = /^(?:mcp|plugins?|config|doctor|update|upgrade|install|auth|setup-token|-v|--version|-h|--help)$/;
const PROGRAM = /(?:^|\/)claude(?:\.exe)?$|\/claude-code\/cli\.js$|\/claude\/versions\/[\d.]+$/;

function isScripted([first = '', second = '']: readonly string[]): boolean {
  return /^(?:node|bun)$/.test(basename(first)) && PROGRAM.test(second);
}

/** The word of a command line that names the program: its script, or else the first. */
export function programOf(argv: readonly string[]): string | undefined {
  return argv[isScripted(argv) ? 1 : 0];
}

export function recognise({ argv, name }: ProcessRow): AgentTraits | undefined {
  if (!PROGRAM.test(programOf(argv) ?? '') && name !== 'claude') return undefined;
  const args = argv.slice(isScripted(argv) ? 2 : 1);
  if (SUBCOMMANDS.test(args[0] ?? '')) return undefined;
  const headless = args.some((arg) => /^(?:-p|--print|--(?:in|out)put-format(?:=.*)?)$/.test(arg));
  // The Agent SDK sends its servers in the first message, and this flag makes the client wait for that.
  const startedFromCode = args.includes('--await-initialize') || undefined;
  return { mode: headless ? 'headless' : 'interactive', startedFromCode };
}
