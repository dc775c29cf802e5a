import { basename, dirname, resolve } from 'node:path';
import { parse, type ParseEntry } from 'shell-quote';
import { findCommand } from '../../files/find-command.js';
import { firstLine, MEBIBYTE, readTextFile } from '../../files/text-file.js';
import type { Environment } from '../../model/host.js';
import type { StdioLaunch } from '../../model/launch.js';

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

const DEEPEST = 4;
const MOST_STEPS = 500;
const MAX_LINES = 20_000;
const MAX_LINE_LENGTH = 4000;
/** Lines such as `A=$A$A` and `sh -c '…' "$@" "$@"` multiply a value or the arguments. */
const MAX_WORD_LENGTH = 32 * 1024;
const MAX_WORDS = 1000;
const SHELL = /^(?:ba|da|z|k|a)?sh$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
/** Words that only lead up to the command. */
const LEAD_INS = new Set(
  'exec env nohup setsid nice stdbuf timeout time sudo export readonly local if then else elif while until do ! {'.split(
    ' ',
  ),
);
const SELF = String.raw`"?\$(?:0|\{0\}|BASH_SOURCE|\{BASH_SOURCE(?:\[0\])?\})"?`;
const OWN_FOLDER = new RegExp(
  String.raw`\$\( ?dirname (?:-- )?(?:${SELF}|"?\$\((?:readlink -f|realpath) ${SELF}\)"?) ?\)|\$\{0%/\*\}`,
  'g',
);
const ABSOLUTE_FOLDER =
  /\$\( ?cd (?:-- |-P )?"?(\$\{\w+\}[\w./-]*)(?![\w./-])"?([\w./-]*)(?![\w./-])[^()]*pwd(?: -P)? ?\)/g;

function expand(expression: string, env: Environment): string {
  const [, name = expression, fallback = ''] = /^(\w+):?[-=](.*)$/.exec(expression) ?? [];
  return env[name] || fallback.replace(/\$(\w+)/g, (_, inner: string) => env[inner] ?? '');
}

function shebangOf(file: string): string | undefined {
  return /^#!.*/.exec(firstLine(file))?.[0];
}

/** Reads a script as if every line ran once. That is enough to see what it may start. */
class StepReader {
  readonly steps: LaunchStep[] = [];
  #budget = MOST_STEPS;
  #linesLeft = MAX_LINES;

  command(all: readonly string[], place: ShellState, depth: number): void {
    let at = 0;
    for (const word of all) {
      const [, name, value] = ASSIGNMENT.exec(word) ?? [];
      if (name) place.env = { ...place.env, [name]: value };
      else if (!LEAD_INS.has(basename(word)) && !(at > 0 && /^(?:-|\d+s?$)/.test(word))) break;
      at += 1;
    }
    const words = all.slice(at);
    const [command, ...args] = words;
    this.#budget -= 1;
    if (command === undefined || depth > DEEPEST || this.#budget < 0) return;
    if (command === 'cd') {
      place.cwd = resolve(place.cwd, args.at(-1) ?? '.');
    } else if (SHELL.test(basename(command))) {
      const inline = args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
      const [script, ...rest] = inline >= 0 ? args.slice(inline + 1) : args.filter((arg) => !arg.startsWith('-'));
      if (script === undefined) return;
      if (inline >= 0) this.#script(script, rest, place, depth);
      else this.#file(resolve(place.cwd, script), rest, place, depth);
    } else {
      const program = findCommand({ command, cwd: place.cwd, env: {}, inherited: place.env });
      const shebang = program === undefined ? undefined : shebangOf(program);
      this.steps.push({ words, ...place, program, shebang });
      // A shim on the PATH (pyenv, asdf, pnpm) stands for the program that it is named after.
      const isShim = /^(?:python[\d.]*|node|np[mx]|pnp[mx]|yarn|bunx?|uvx?|pipx|poetry)$/.test(basename(command));
      if (program && !isShim && /[/ ](?:ba|da|z|k|a)?sh\b/.test(shebang ?? '')) this.#file(program, args, place, depth);
    }
  }

  #file(file: string, args: readonly string[], place: ShellState, depth: number): void {
    if (this.#linesLeft < 0) return;
    const read = readTextFile(file, MEBIBYTE);
    if (read.kind === 'text') this.#script(read.text, [file, ...args], place, depth);
  }

  #script(text: string, args: readonly string[], outer: ShellState, depth: number): void {
    const positional = Object.fromEntries(args.entries());
    const place: ShellState = {
      cwd: outer.cwd,
      env: { ...outer.env, ...positional, OWN_FOLDER: dirname(args[0] ?? '.') },
    };
    const lines = text.replace(/\\\r?\n/g, ' ').split('\n');
    for (const line of lines.filter(({ length }) => length < MAX_LINE_LENGTH)) {
      this.#linesLeft -= 1;
      if (this.#budget < 0 || this.#linesLeft < 0) return;
      const simplified = line.replace(OWN_FOLDER, '${OWN_FOLDER}').replace(ABSOLUTE_FOLDER, '$1$2');
      let words: string[] = [];
      for (const token of [...tokensOf(simplified, place), { comment: '' }]) {
        if (token === '$@') words.push(...args.slice(1, Math.max(1, MAX_WORDS - words.length)));
        else if (typeof token === 'string') words.push(token.replace(/^~(?=\/)/, () => place.env.HOME ?? '~'));
        else if ('op' in token && token.op === 'glob') words.push(token.pattern);
        else {
          // Expanded only now, so that `A=x; run "$A"` sees the assignment.
          const expanded = words.map((word) =>
            word.replace(/\0([^\0]*)\0/g, (_, name: string) => expand(name, place.env)).slice(0, MAX_WORD_LENGTH),
          );
          if (words.length > 0) this.command(expanded, place, depth + 1);
          words = [];
        }
      }
    }
  }
}

function tokensOf(line: string, place: ShellState): ParseEntry[] {
  try {
    return parse(line, (name) => (name === '@' || name === '*' ? '$@' : name === 'PWD' ? place.cwd : `\0${name}\0`));
  } catch {
    // A substitution that shell-quote cannot read. The other lines still count.
    return [];
  }
}

/** The commands that a launch runs, looking through `env`, `sh -c` and shell scripts. Nothing is run. */
export function stepsOf({ command, args, cwd, env, inherited }: StdioLaunch): LaunchStep[] {
  const reader = new StepReader();
  reader.command([command, ...args], { cwd, env: { ...inherited, ...env } }, 0);
  return reader.steps;
}
