// Finding the server's own command inside a shell restart loop, so that a repair can replace the loop with
// `mcptether wrap`. A wrong guess would break the server, so anything but the plainest loop gives undefined.
import { basename } from 'node:path';
import type { Files } from '../../files/files.js';
import { findCommand } from '../../files/find-command.js';
import type { StdioLaunch } from '../../model/launch.js';
import { shellScriptOf } from './restart-loop.js';
import { isAllArguments, normalisedText, readShellScript, SHELL, type ShellToken, sourceOf } from './shell.js';

type Tokens = readonly ShellToken[];

const ALWAYS_TRUE = /^(?:true|:|\/(?:usr\/)?bin\/true|\[ (?:1|true) \]|sleep [\d.]+)$/;
/** Logging, waiting and saving the exit code. The wrapper does all of these, so they can be dropped. */
const DROPPABLE = /^(?:(?:echo|printf|sleep)(?: |$)|(?:true|:|break|continue)$|\w+=\$\{\?\}$)/;
const SHELL_OPTIONS = /^set(?: -[euxo]+| pipefail)+$/;
/** Variables, command substitution, `~`, braces and character classes. */
const EXPANDED_BY_SHELL = /[$`]|(?:^|=)~|\{.*(?:,|\.\.).*\}|\[.*\]/;

/** With `do` as a statement of its own. Empty if any line could not be read exactly. */
function statementsOf(script: string): Tokens[] {
  const statements = readShellScript(script);
  if (!statements.every(({ isExact }) => isExact)) return [];
  return statements
    .flatMap(({ tokens }) => (tokens[0]?.text === 'do' ? [tokens.slice(0, 1), tokens.slice(1)] : [tokens]))
    .filter((tokens) => tokens.length > 0 && !SHELL_OPTIONS.test(normalisedText(tokens)));
}

/** The one command of a script that is one loop and nothing else. */
function soleCommand(script: string): Tokens | undefined {
  const [[keyword, ...condition] = [], opening = [], ...body] = statementsOf(script);
  if (normalisedText(opening) !== 'do' || normalisedText(body.pop() ?? []) !== 'done') return undefined;
  if (keyword?.text === 'until') body.push(condition);
  else if (keyword?.text === 'while' && condition[0]?.text === '!') body.push(condition.slice(1));
  else if (keyword?.text !== 'while' || !ALWAYS_TRUE.test(normalisedText(condition))) return undefined;
  if (body.flat().some(({ kind, text }) => kind === 'operator' && /^(?:\||&|\|&)$/.test(text))) return undefined;
  const [command, ...others] = body.filter((tokens) => !DROPPABLE.test(normalisedText(tokens)));
  return others.length === 0 && command?.every(({ kind }) => kind === 'word') ? command : undefined;
}

function wordsOf(command: Tokens, scriptArguments: readonly string[]): string[] {
  return command.flatMap((token) => (isAllArguments(token) ? scriptArguments : sourceOf(token)));
}

/** Whether the command means the same without a shell: nothing in it is expanded, or taken as an assignment. */
function isLiteral(command: Tokens): boolean {
  const expands = (token: ShellToken): boolean => !isAllArguments(token) && EXPANDED_BY_SHELL.test(sourceOf(token));
  return !command.some(expands) && !command[0]?.text.includes('=');
}

/**
 * The command to wrap, as the config should have it: the client's variable references stay references.
 * `written` and `launch` are the same command line before and after the client expands them.
 */
export function loopCommand(written: readonly string[], launch: StdioLaunch, files: Files): string[] | undefined {
  const script = shellScriptOf(launch, files);
  if (!script || written.length !== launch.args.length + 1) return undefined;
  const inShell = SHELL.test(basename(launch.command));
  // A login or interactive shell has a PATH of its own.
  if (inShell && !(script.file ? /^[^-]/ : /^-[eu]*c$/).test(launch.args[0] ?? '')) return undefined;
  if (/^#!.* -\w*[li]/.test(script.text)) return undefined;

  // After `-c SCRIPT` comes the script's own name, and only then its arguments.
  const firstArgument = script.file ? Number(inShell) : 3;
  const expanded = soleCommand(script.file ? script.text : (launch.args[1] ?? ''));
  if (!expanded || !isLiteral(expanded)) return undefined;
  const [command, ...args] = wordsOf(expanded, launch.args.slice(firstArgument));
  if (!command || !findCommand({ ...launch, command })) return undefined;
  const unexpanded = script.file ? expanded : soleCommand(written[2] ?? '');
  const words = unexpanded && wordsOf(unexpanded, written.slice(firstArgument + 1));
  // Where the counts differ, the shell splits a variable's value into several words, and the wrapper would not.
  return words?.length === args.length + 1 ? words : undefined;
}
