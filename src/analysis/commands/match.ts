// How well a running process matches a config entry. Its arguments are rarely the entry's own: launchers such as npx
// exec another program, change their title or put an interpreter in front.
import { basename } from 'node:path';
import type { Files } from '../../files/files.js';
import { matchesGlob } from '../../model/glob.js';
import type { StdioLaunch } from '../../model/launch.js';
import { readWrapLine, unwrapped, type WrapLine } from '../../files/wrap-line.js';
import type { ProcessRow } from '../../model/process.js';
import { shellScriptOf } from './restart-loop.js';
import { SHELL } from './shell.js';

/** Higher is surer. `sameArguments` is another program with the entry's arguments; `likely` shares only a name. */
export const MATCH = { none: 0, likely: 1, sameArguments: 2, exact: 3 } as const;
export type MatchLevel = (typeof MATCH)[keyof typeof MATCH];

const INTERPRETER = /^(?:node|bun|deno|[pP]ython[\d.]*|ruby|php|perl|java|uv|npm)$/;
/** A framework Python on macOS, as from Homebrew, puts this in place of its first argument, in a virtualenv too. */
const FRAMEWORK_PYTHON = /\.app\/Contents\/MacOS\/Python[\w.]*$/;
const NPX_VALUE_FLAG = /^(?:-p|--package|--registry|--prefix|--cache|--loglevel|-w|--workspace)$/;
const REFERENCE = /\$\{(?:[^$}]|\$(?!\{))+\}|\{env:\w+\}|\$[A-Z_]\w*/g;
/** How many words may stand before the entry's command: an interpreter and its flags, or `uv tool uvx`. */
const MAX_LEADING_WORDS = 6;

/**
 * Joins words into a form that can be compared with `ps` output, which loses word boundaries and shows a line feed as
 * `?` or `\012`.
 */
function lineOf(words: readonly string[]): string {
  return words
    .join(' ')
    .replace(/\\012|[\s?]/g, ' ')
    .replace(/ +/g, ' ')
    .trim();
}

/** `env NAME=value program` becomes the program. */
function withoutEnv(words: readonly string[]): readonly string[] {
  if (basename(words[0] ?? '') !== 'env') return words;
  const program = words.findIndex((word, index) => index > 0 && !word.startsWith('-') && !/^\w+=/.test(word));
  return program < 0 ? words : words.slice(program);
}

/** The package and its arguments, which is all that npm keeps in its title. */
function npxPackageAndArgs(words: readonly string[]): readonly string[] | undefined {
  const program = basename(words[0] ?? '');
  const args =
    program === 'npx' ? words.slice(1) : program === 'npm' && /^(?:exec|x)$/.test(words[1] ?? '') ? words.slice(2) : [];
  const start = args.findIndex((arg, index) => !arg.startsWith('-') && !NPX_VALUE_FLAG.test(args[index - 1] ?? ''));
  return start < 0 ? undefined : args.slice(start).filter((arg) => arg !== '--');
}

function matchWords(argv: readonly string[], given: readonly string[]): MatchLevel {
  const words = withoutEnv(given);
  const [command = '', ...args] = words;
  const line = lineOf(argv);
  const tail = lineOf(args);
  const rest = npxPackageAndArgs(words);
  if (rest) {
    if (line === `npm exec ${lineOf(rest)}`) return MATCH.exact;
    // npm blanks out what looks like a credential, and a long title is cut.
    if (
      line.startsWith(`npm exec ${rest[0]} `) &&
      (line.includes('***') || `npm exec ${lineOf(rest)}`.startsWith(line))
    )
      return MATCH.likely;
    // The package's own process, which outlives the npm that started it.
    const name = basename(rest[0] ?? '').replace(/@.*/, '');
    const at = argv.findIndex((word) => word.includes('/node_modules/') && basename(word).endsWith(name));
    if (at >= 0 && at <= 1 && lineOf(argv.slice(at + 1)) === lineOf(rest.slice(1))) return MATCH.likely;
  }
  if (tail !== '' && !line.endsWith(` ${tail}`)) return MATCH.none;
  const front = line.slice(0, line.length - tail.length).trim();
  // The program's own path may have spaces.
  const program = lineOf(argv.slice(0, 1));
  const frontWords = front.startsWith(program)
    ? [program, ...front.slice(program.length).split(' ').slice(1)]
    : front.split(' ');
  // A shell that was handed this very command by the agent's own tools is not the server.
  if (frontWords.includes('-c') && !SHELL.test(basename(command))) return MATCH.none;
  if (
    front === command ||
    front.endsWith(` ${command}`) ||
    front.endsWith(`/${basename(command)}`) ||
    front === basename(command)
  ) {
    return frontWords.length <= MAX_LEADING_WORDS + command.split(' ').length ? MATCH.exact : MATCH.none;
  }
  // A version manager's shim, or `uvx`, has become another program with the same arguments.
  const hasDistinctiveArgument = args.some(
    (arg, at) => args[at - 1] === '-m' || (!arg.startsWith('-') && !/^(?:mcp|serve|server|stdio|start|run)$/.test(arg)),
  );
  return hasDistinctiveArgument &&
    frontWords.length <= MAX_LEADING_WORDS &&
    INTERPRETER.test(basename(frontWords[0] ?? ''))
    ? MATCH.sameArguments
    : MATCH.none;
}

function targetOf({ inner, remote }: WrapLine): string {
  return remote ? remote.url : lineOf(inner);
}

/** The process's arguments, with the entry's own word for Python where a framework Python has replaced it. */
function withWrittenPython(argv: readonly string[], words: readonly string[]): readonly string[] {
  const python = FRAMEWORK_PYTHON.test(argv[0] ?? '') && words.find((word) => /^python[\d.]*$/.test(basename(word)));
  return python ? [python, ...argv.slice(1)] : argv;
}

function matchCommand(shown: readonly string[], words: readonly string[]): MatchLevel {
  const argv = withWrittenPython(shown, words);
  const wrap = readWrapLine(words);
  const running = readWrapLine(argv);
  if (running) {
    if (!wrap) return MATCH.none;
    // `ps` splits a name that has spaces, so the flags are compared as one line too.
    const fromWrap = (all: readonly string[]): string => lineOf(all.slice(all.indexOf('wrap')));
    const isSame =
      wrap.name === running.name ? targetOf(wrap) === targetOf(running) : fromWrap(argv) === fromWrap(words);
    return isSame ? MATCH.exact : MATCH.none;
  }
  const level = matchWords(argv, words);
  if (level !== MATCH.none || wrap) return level;
  // `nice`, `mise exec` and the like replace themselves with the command that they were given.
  const at = words.findIndex((word, index) => index > 0 && basename(word) === basename(argv[0] ?? ''));
  return at > 0 && matchWords(argv, words.slice(at)) === MATCH.exact ? MATCH.sameArguments : MATCH.none;
}

/** The script that an interpreter runs, or else the program itself. */
function mainProgramOf(argv: readonly string[]): string {
  const [program = '', ...args] = argv;
  if (!INTERPRETER.test(basename(program))) return basename(program);
  return basename(args.find((arg) => !arg.startsWith('-') && !/^(?:exec|run|tool|uvx)$/.test(arg)) ?? '');
}

/** The script, package or program, with neither its version nor its arguments. */
function programName(words: readonly string[]): string {
  const line = readWrapLine(words);
  // Every wrapper of a remote server is the same program, so its name tells them apart.
  if (line?.remote) return `wrap ${line.name}`;
  const inner = withoutEnv(line?.inner ?? words);
  const fetched =
    npxPackageAndArgs(inner)?.[0] ??
    (basename(inner[0] ?? '') === 'uvx' ? mainProgramOf(['uv', ...inner.slice(1)]) : undefined);
  return basename(fetched ?? mainProgramOf(inner)).replace(/(?:@|==).*/, '');
}

/**
 * Matches a process that was started before the entry was edited: before it was wrapped or, less surely, with other
 * arguments.
 */
export function matchEarlierForm({ argv }: ProcessRow, launch: StdioLaunch): MatchLevel {
  const { command, args } = unwrapped(launch);
  const words = [command, ...args];
  const level = matchCommand(readWrapLine(argv)?.inner ?? argv, words);
  if (level !== MATCH.none) return level;
  // npm retitles itself, and its title is one word.
  const name = programName(argv.length === 1 ? lineOf(argv).split(' ') : argv);
  return name !== '' && !SHELL.test(name) && name === programName(words) ? MATCH.likely : MATCH.none;
}

/**
 * The values that the agent gave the entry's variable references, read from the process's arguments, by word position.
 * The agent's environment may have variables that ours lacks. Empty if the arguments do not end as the entry does.
 */
export function filledReferences(argv: readonly string[], written: readonly string[]): Map<number, string> {
  const patterns = written.map((word) => word.replace(REFERENCE, '*'));
  const first = patterns.findIndex((pattern, at) => at > 0 && pattern !== written[at]);
  const processWord = (at: number): string => argv[argv.length - written.length + at] ?? '';
  // Counted from the end, since a launcher changes only the front. The word before them anchors the match.
  const anchored = first > 0 && basename(processWord(first - 1)) === basename(written[first - 1] ?? '');
  const matches = anchored && patterns.every((pattern, at) => at < first || matchesGlob(pattern, processWord(at)));
  return new Map(
    matches
      ? patterns.flatMap((pattern, at) =>
          at >= first && pattern !== written[at] ? [[at, processWord(at)] as const] : [],
        )
      : [],
  );
}

/**
 * Returns a function that matches processes against this launch. The launch's shell script, if any, is read only once.
 */
export function matcherFor(
  launch: StdioLaunch,
  files: Files,
  written: readonly string[] = [],
): (row: ProcessRow) => MatchLevel {
  const words = [launch.command, ...launch.args];
  const script = shellScriptOf(launch, files)?.text.replace(/(?:^|\s)#.*$/gm, '') ?? '';
  const scriptWords = new Set(script.split(/[\s"'`;&|()/]+/));
  const scriptLine = ` ${lineOf([script.replace(/["']/g, '')])} `;
  return ({ argv }) => {
    const level = matchCommand(argv, words);
    if (level !== MATCH.none) return level;
    const filled = filledReferences(argv, written);
    if (
      filled.size > 0 &&
      matchCommand(
        argv,
        words.map((word, at) => filled.get(at) ?? word),
      ) !== MATCH.none
    )
      return MATCH.sameArguments;
    const running = readWrapLine(argv);
    // A script that ends in `exec` leaves nothing of itself in the process.
    const mainProgram = mainProgramOf(running?.inner ?? argv);
    if (mainProgram === '' || SHELL.test(mainProgram) || /^(?:git|sleep|rg|cat)$/.test(mainProgram)) return MATCH.none;
    if (!scriptWords.has(mainProgram)) return MATCH.none;
    // Of several scripts that run a program of this name, it is the one that has its very arguments.
    return argv.length > 1 && scriptLine.includes(` ${lineOf(argv.slice(1))} `) ? MATCH.sameArguments : MATCH.likely;
  };
}
