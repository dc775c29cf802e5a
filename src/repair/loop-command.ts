// The server's own command inside a shell restart loop, where there can be no doubt of it.
import { basename } from 'node:path';
import { type ParseEntry, parse } from 'shell-quote';
import type { Files } from '../files/files.js';
import { findCommand } from '../files/find-command.js';
import type { StdioLaunch } from '../model/launch.js';
import { SHELL, shellScriptOf } from '../analysis/commands/restart-loop.js';

type Statement = readonly ParseEntry[];

/** Stands for `"$@"`; no config or script holds a NUL. */
const ARGUMENTS = '\0@';
const FOREVER = /^(?:true|:|\/(?:usr\/)?bin\/true|\[ (?:1|true) \]|sleep [\d.]+)$/;
/** What a loop does besides running its server, all of which the wrapper does too. */
const CHATTER = /^(?:(?:echo|printf|sleep)(?: |$)|(?:true|:|break|continue)$|\w+=\$\{\?\}$)/;
const SHELL_OPTIONS = /^set(?: -[euxo]+| pipefail)+$/;

const isOperator = (entry: ParseEntry, pattern: RegExp): boolean =>
  typeof entry === 'object' && 'op' in entry && pattern.test(entry.op);
const spelt = (statement: Statement): string =>
  statement.map((entry) => (typeof entry === 'string' ? entry : '\0')).join(' ');

/** shell-quote reads one line, so a quote that is left open at the end of one is past what we can be sure of. */
function statementsOf(script: string): Statement[] | undefined {
  const statements: ParseEntry[][] = [];
  for (const line of script.replaceAll('\\\n', '').split('\n')) {
    const bare = line.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?:^|\s)#.*/g, '_');
    if (/['"#]/.test(bare)) return undefined;
    statements.push([]);
    for (const entry of parse(line, (name) => (name === '@' ? ARGUMENTS : `\${${name}}`))) {
      if (typeof entry === 'object' && 'comment' in entry) break;
      if (isOperator(entry, /^(?:;|&&|\|\|)$/)) statements.push([]);
      else if (entry === 'do' && statements.at(-1)?.length === 0) statements.splice(-1, 0, ['do']);
      else statements.at(-1)?.push(entry);
    }
  }
  return statements.filter((statement) => statement.length > 0);
}

/** The one command of a script that is one loop and nothing else. */
function soleCommand(script: string): string[] | undefined {
  const all = statementsOf(script)?.filter((statement) => !SHELL_OPTIONS.test(spelt(statement))) ?? [];
  const [[keyword, ...condition] = [], opening = [], ...body] = all;
  if (spelt(opening) !== 'do' || spelt(body.pop() ?? []) !== 'done') return undefined;
  if (keyword === 'until') body.push(condition);
  else if (keyword === 'while' && condition[0] === '!') body.push(condition.slice(1));
  else if (keyword !== 'while' || !FOREVER.test(spelt(condition))) return undefined;
  if (body.flat().some((entry) => isOperator(entry, /^(?:\||&|\|&)$/))) return undefined;
  const [command, ...others] = body.filter((statement) => !CHATTER.test(spelt(statement)));
  if (!command || others.length > 0) return undefined;
  const words = command.filter((entry) => typeof entry === 'string');
  return words.length === command.length ? words : undefined;
}

function certain(script: string, rest: readonly string[]): string[] | undefined {
  const words = soleCommand(script);
  // Whatever the shell would expand, or take as an assignment.
  const expands = (word: string): boolean =>
    word !== ARGUMENTS && /[$`\0]|(?:^|=)~|\{.*(?:,|\.\.).*\}|\[.*\]/.test(word);
  if (!words || words.some(expands) || words[0]?.includes('=')) return undefined;
  return words.flatMap((word) => (word === ARGUMENTS ? rest : word));
}

/**
 * The command to wrap, as the config should have it: the client's variable references stay references.
 * `written` and `launch` are the same invocation before and after the client expands them.
 */
export function loopCommand(written: readonly string[], launch: StdioLaunch, files: Files): string[] | undefined {
  const script = shellScriptOf(launch, files);
  if (!script || written.length !== launch.args.length + 1) return undefined;
  const inShell = SHELL.test(basename(launch.command));
  // A login or interactive shell has a PATH of its own.
  if (inShell && !(script.file ? /^[^-]/ : /^-[eu]*c$/).test(launch.args[0] ?? '')) return undefined;
  if (/^#!.* -\w*[li]/.test(script.text)) return undefined;

  // After `-c SCRIPT` comes the script's own name, and only then its arguments.
  const first = script.file ? Number(inShell) : 3;
  const text = script.file ? script.text : (launch.args[1] ?? '');
  const run = certain(text, launch.args.slice(first));
  const [command] = run ?? [];
  if (!run || !command || !findCommand({ ...launch, command })) return undefined;
  const source = script.file ? text : (written[2] ?? '');
  const words = soleCommand(source)?.flatMap((word) => (word === ARGUMENTS ? written.slice(first + 1) : word));
  return words?.length === run.length ? words : undefined;
}
