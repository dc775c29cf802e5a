// Which program is behind a process: the one that started an agent from code, or a wrapper.
import { basename } from 'node:path';
import { LAUNCHER, SHELL } from '../../model/launchers.js';
import { createMasker } from '../../model/mask.js';
import type { ProcessRow } from '../../model/process.js';
import { oneLine } from '../../model/text.js';

const INTERPRETER = /^(?:node|bun|deno|tsx|[pP]ython[\d.]*|ruby|php|perl|java)$/;
const SCRIPT = /^[^\s=]+\.(?:[cm]?[jt]sx?|py|rb|php|pl|jar)$/;
const MAX_NAME_LENGTH = 60;
/** How many processes may stand between an agent and its wrapper: a launch script, or an editor's helpers. */
const MAX_BETWEEN = 3;

function isShell({ argv }: ProcessRow): boolean {
  return SHELL.test(basename(argv[0] ?? ''));
}

/** A shell that runs a script, `npx` and the like start a process on behalf of their own parent. */
export function isLauncher(row: ProcessRow): boolean {
  if (isShell(row)) return row.argv.slice(1).some((word) => !word.startsWith('-'));
  // npm retitles itself, and its title is one word.
  return LAUNCHER.test(nameIn(row)) || row.argv[0]?.startsWith('npm ') === true;
}

function nameIn({ argv: [first = '', ...args], name }: ProcessRow): string {
  const program = basename(first) || name;
  if (!INTERPRETER.test(program)) return program;
  // Up to its script, an interpreter's arguments are flags, and what those load.
  const own = args.filter((_, at) => !/^(?:-r|--require|--import|--loader|-[XW])$/.test(args[at - 1] ?? ''));
  const at = own.findIndex((word) => !word.startsWith('-') && word !== 'run');
  if (at < 0 || /^(?:-[cep]|--eval|--print)$/.test(own[at - 1] ?? '')) return program;
  return basename((own[at - 1] === '-m' ? undefined : own.find((word) => SCRIPT.test(word))) ?? own[at] ?? program);
}

/** What a person calls a program: `triage.py` for `python3 -u /srv/triage.py`. Masked, and safe to print. */
export function programName(row: ProcessRow): string {
  return oneLine(createMasker([]).text(nameIn(row)), MAX_NAME_LENGTH);
}

/** The first of these processes, the nearest first, that is no launcher. */
export function nearestProgram(above: readonly ProcessRow[]): ProcessRow | undefined {
  return above.find((row) => !isLauncher(row)) ?? above[0];
}

/** Which of the processes above a wrapper, the nearest first, is its client. */
export function clientAbove(
  above: readonly ProcessRow[],
  isAgent: (row: ProcessRow) => boolean,
): ProcessRow | undefined {
  const program = nearestProgram(above);
  const at = above.findIndex(isAgent);
  if (!program || at < 0 || at > MAX_BETWEEN) return program;
  // A program that a shell started below an agent is a command in its terminal, and not part of a server.
  return above.slice(above.indexOf(program) + 1, at).some(isShell) ? program : above[at];
}
