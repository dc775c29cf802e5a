// Whether a config entry restarts its server after a crash: through `mcptether wrap`, a shell loop, or not at all.
import { basename, resolve } from 'node:path';
import { fallbackShellOf } from '../../files/fallback-shell.js';
import type { Files } from '../../files/files.js';
import { findCommand } from '../../files/find-command.js';
import { firstLine } from '../../files/text-file.js';
import type { Launch, StdioLaunch } from '../../model/launch.js';
import { wrapLineOf } from '../../files/wrap-line.js';
import { inlineFlagIndex, normalisedText, readShellScript, SHELL, SHELL_SHEBANG } from './shell.js';

// These patterns match the `normalisedText` of one statement.
/** A loop that reads input, parses arguments or follows symbolic links (`-h`, `-L`) restarts nothing. */
const WHILE_LOOP = /^(?:while|until)\b(?!.*(?:\bread\b|\bgetopts\b|\$\{(?:#\}|1\b)|\s-[hL]\s))/;
const COUNTING_LOOP = /^for (?:\( \(|\w+ in (?:\d|\{\d|\$ \( seq|`seq))/;
const FUNCTION_HEADER = /^(?:function )?(\w+) \( \)(?: \{)? ?/;
const KEYWORDS = /^(?:(?:while|until|if|elif|then|else|do|!|\{)(?: |$))+/;
/** Statements that start no server. */
const HOUSEKEEPING =
  /^(?:$|[\d<>})[:]|\( \(|\w+=(?:\$ \(.*\)|\S*)$|(?:done|fi|esac|case|for|true|false|test|echo|printf|logger|date|sleep|exit|return|break|continue|wait|kill|trap|rm|let|local)\b)/;

type ShellScript = { readonly text: string; readonly file?: string };

/** The shell code that a command runs: inline after `-c`, or in a script file. */
export function shellScriptOf(
  launch: Pick<StdioLaunch, 'command' | 'args' | 'cwd' | 'env' | 'inherited'>,
  files: Files,
): ShellScript | undefined {
  const { command, args, cwd } = launch;
  if (fallbackShellOf([command, ...args])) return undefined;
  let file: string | undefined;
  if (SHELL.test(basename(command))) {
    const inline = inlineFlagIndex(args);
    // `ps` gives the script split into words, so they are joined again.
    if (inline >= 0) return { text: args.slice(inline + 1).join(' ') };
    const script = args.find((arg) => !arg.startsWith('-'));
    file = script && resolve(cwd, script);
  } else {
    file = findCommand(launch);
    if (file && !SHELL_SHEBANG.test(firstLine(file))) return undefined;
  }
  const text = file && files.text(file);
  return text ? { text, file } : undefined;
}

/**
 * A script restarts its server when it ends in a loop that runs something. A loop that waits for a database, or follows
 * symbolic links, has the server after it.
 */
export function isRestartLoop({ text }: ShellScript): boolean {
  // Most scripts have no loop, and need not be parsed.
  if (!text.includes('done')) return false;
  const written = readShellScript(text).map(({ tokens }) => normalisedText(tokens));
  const statements = written.map((statement) => statement.replace(FUNCTION_HEADER, ''));
  const start = statements.findIndex((statement) => WHILE_LOOP.test(statement) || COUNTING_LOOP.test(statement));
  const end = statements.findLastIndex((statement) => /^done\b/.test(statement));
  if (start < 0 || end < start) return false;
  const commands = statements.map((statement) => statement.replace(KEYWORDS, ''));
  const functions = written.flatMap((statement) => FUNCTION_HEADER.exec(statement)?.[1] ?? []);
  const runs = (command: string): boolean => !HOUSEKEEPING.test(command);
  const body = commands.slice(start, end);
  // A loop that reads its input line by line is itself the server.
  if (!body.some(runs) || body.some((command) => /^(?:IFS=\S* )?read\b[^<]*$/.test(command))) return false;
  const after = commands
    .slice(end + 1)
    .filter((command) => runs(command) && !functions.includes(command.split(' ')[0] ?? ''));
  return after.length === 0 && !commands.some((command) => /^exec +[^\d<>]/.test(command));
}

/** The supervisor that an entry puts around its server. */
export function supervisorOf(launch: Launch | undefined, files: Files, depth = 0): 'mcptether' | 'shell-loop' | 'none' {
  if (launch?.transport !== 'stdio') return 'none';
  if (wrapLineOf(launch)) return 'mcptether';
  const script = shellScriptOf(launch, files);
  if (!script) return 'none';
  if (/^[^#\n]*mcptether\S* wrap /m.test(script.text)) return 'mcptether';
  if (isRestartLoop(script)) return 'shell-loop';
  // `bash -lc ./start.sh` is a common way to get a login PATH.
  const inner = script.file ? undefined : /^(?:exec )?([\w./-]+)/.exec(script.text)?.[1];
  return inner && depth === 0
    ? supervisorOf({ ...launch, command: inner, args: script.text.split(' ').slice(1) }, files, 1)
    : 'none';
}
