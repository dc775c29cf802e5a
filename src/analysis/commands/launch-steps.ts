// Listing the commands that a server's launch would run, by reading through `env`, `sh -c` and shell scripts.
import { basename, dirname, resolve } from 'node:path';
import { findCommand } from '../../files/find-command.js';
import { firstLine, MEBIBYTE, readTextFile } from '../../files/text-file.js';
import { splitWrapLine } from '../../files/wrap-line.js';
import type { Environment } from '../../model/host.js';
import type { StdioLaunch } from '../../model/launch.js';
import {
  expandVariables,
  inlineFlagIndex,
  isAllArguments,
  linesOfScript,
  readShellLine,
  SHELL,
  SHELL_SHEBANG,
  type ShellToken,
  sourceOf,
} from './shell.js';

/** One plain command that a launch runs. `program` is its file, where that can be found. */
export type LaunchStep = {
  readonly words: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
  readonly program?: string;
  /** The first line of `program`, when it is a script. */
  readonly shebang?: string;
};

type ShellState = { cwd: string; env: Environment };

const MAX_NESTING = 4;
const MAX_STEPS = 500;
const MAX_LINES = 20_000;
const MAX_LINE_LENGTH = 4000;
/** Lines such as `A=$A$A` and `sh -c '…' "$@" "$@"` multiply a value or the arguments. */
const MAX_WORD_LENGTH = 32 * 1024;
const MAX_WORDS = 1000;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
/** Keywords and programs that stand in front of the command that really runs. */
const COMMAND_PREFIXES = new Set(
  'exec env nohup setsid nice stdbuf timeout time sudo export readonly local if then else elif while until do ! {'.split(
    ' ',
  ),
);
const SELF = String.raw`"?\$(?:0|\{0\}|BASH_SOURCE|\{BASH_SOURCE(?:\[0\])?\})"?`;
/** The usual ways in which a script names its own folder, such as `$(dirname "$0")`. */
const OWN_FOLDER = new RegExp(
  String.raw`\$\( ?dirname (?:-- )?(?:${SELF}|"?\$\((?:readlink -f|realpath) ${SELF}\)"?) ?\)|\$\{0%/\*\}`,
  'g',
);
/** `$(cd "$DIR/sub" && pwd)`, which comes to `$DIR/sub`. */
const ABSOLUTE_FOLDER =
  /\$\( ?cd (?:-- |-P )?"?(\$\{\w+\}[\w./-]*)(?![\w./-])"?([\w./-]*)(?![\w./-])[^()]*pwd(?: -P)? ?\)/g;

/** Takes `NAME` or `NAME:-default`. */
function valueOfVariable(expression: string, env: Environment): string {
  const [, name = expression, fallback = ''] = /^(\w+):?[-=](.*)$/.exec(expression) ?? [];
  return env[name] || fallback.replace(/\$(\w+)/g, (_, inner: string) => env[inner] ?? '');
}

function shebangOf(file: string): string | undefined {
  return /^#!.*/.exec(firstLine(file))?.[0];
}

/** Reads a script as if every line ran once. That is enough to see what it may start. */
class StepReader {
  readonly steps: LaunchStep[] = [];
  #stepsLeft = MAX_STEPS;
  #linesLeft = MAX_LINES;

  command(all: readonly string[], state: ShellState, depth: number): void {
    let at = 0;
    for (const word of all) {
      const [, name, value] = ASSIGNMENT.exec(word) ?? [];
      if (name) state.env = { ...state.env, [name]: value };
      else if (!COMMAND_PREFIXES.has(basename(word)) && !(at > 0 && /^(?:-|\d+s?$)/.test(word))) break;
      at += 1;
    }
    const words = all.slice(at);
    const [command, ...args] = words;
    this.#stepsLeft -= 1;
    if (command === undefined || depth > MAX_NESTING || this.#stepsLeft < 0) return;
    const wrapped = splitWrapLine(words, state.cwd)?.inner;
    if (wrapped) this.command(wrapped, state, depth);
    else if (command === 'cd') {
      state.cwd = resolve(state.cwd, args.at(-1) ?? '.');
    } else if (SHELL.test(basename(command))) {
      const inline = inlineFlagIndex(args);
      const [script, ...rest] = inline >= 0 ? args.slice(inline + 1) : args.filter((arg) => !arg.startsWith('-'));
      if (script === undefined) return;
      if (inline >= 0) this.#script(script, rest, state, depth);
      else this.#file(resolve(state.cwd, script), rest, state, depth);
    } else {
      const program = findCommand({ command, cwd: state.cwd, env: {}, inherited: state.env });
      const shebang = program === undefined ? undefined : shebangOf(program);
      this.steps.push({ words, ...state, program, shebang });
      // A shim on the PATH (pyenv, asdf, pnpm) stands for the program that it is named after.
      const isShim = /^(?:python[\d.]*|node|np[mx]|pnp[mx]|yarn|bunx?|uvx?|pipx|poetry)$/.test(basename(command));
      if (program && !isShim && SHELL_SHEBANG.test(shebang ?? '')) this.#file(program, args, state, depth);
    }
  }

  #file(file: string, args: readonly string[], state: ShellState, depth: number): void {
    if (this.#linesLeft < 0) return;
    const read = readTextFile(file, MEBIBYTE);
    if (read.kind === 'text') this.#script(read.text, [file, ...args], state, depth);
  }

  #script(text: string, args: readonly string[], outer: ShellState, depth: number): void {
    const positional = Object.fromEntries(args.entries());
    const state: ShellState = {
      cwd: outer.cwd,
      env: { ...outer.env, ...positional, OWN_FOLDER: dirname(args[0] ?? '.') },
    };
    for (const line of linesOfScript(text).filter(({ length }) => length < MAX_LINE_LENGTH)) {
      this.#linesLeft -= 1;
      if (this.#stepsLeft < 0 || this.#linesLeft < 0) return;
      const simplified = line.replace(OWN_FOLDER, '${OWN_FOLDER}').replace(ABSOLUTE_FOLDER, '$1$2');
      for (const tokens of readShellLine(simplified).flatMap((statement) => splitAtOperators(statement.tokens))) {
        // Expanded one command at a time, so that `A=x; run "$A"` sees the assignment.
        this.command(expandWords(tokens, args.slice(1), state), state, depth + 1);
      }
    }
  }
}

/** Each side of a pipe is a command, and so is what stands inside `$(…)`. */
function splitAtOperators(tokens: readonly ShellToken[]): ShellToken[][] {
  const commands: ShellToken[][] = [[]];
  for (const token of tokens) {
    if (token.kind === 'operator') commands.push([]);
    else commands.at(-1)?.push(token);
  }
  return commands.filter((command) => command.length > 0);
}

function expandWords(tokens: readonly ShellToken[], args: readonly string[], { cwd, env }: ShellState): string[] {
  const lookUp = (expression: string): string => (expression === 'PWD' ? cwd : valueOfVariable(expression, env));
  const words: string[] = [];
  for (const token of tokens) {
    if (isAllArguments(token) || sourceOf(token) === '${*}') {
      words.push(...args.slice(0, Math.max(0, MAX_WORDS - words.length)));
    } else {
      const text = token.text.replace(/^~(?=\/)/, () => env.HOME ?? '~');
      words.push(expandVariables(text, lookUp).slice(0, MAX_WORD_LENGTH));
    }
  }
  return words;
}

/** The commands that a launch runs, looking through `env`, `sh -c`, shell scripts and our wrapper. Nothing is run. */
export function stepsOf({ command, args, cwd, env, inherited }: StdioLaunch): LaunchStep[] {
  const reader = new StepReader();
  reader.command([command, ...args], { cwd, env: { ...inherited, ...env } }, 0);
  return reader.steps;
}
