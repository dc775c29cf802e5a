// Parses a command line against the declaration of the command that it names.
import { existsSync } from 'node:fs';
import { CommanderError, InvalidArgumentError, Option, Command as Parser } from 'commander';
import { version } from '../../package.json';
import { nearestName } from '../model/nearest-name.js';
import { messageOf, oneLine } from '../model/text.js';
import type { CliCommand, CliFlag } from './command.js';
import { COMMANDS } from './command-list.js';
import { createContext } from './context.js';
import type { FailureHandler } from './failure.js';
import { GLOBAL_FLAGS, RESTRICTING_FLAGS } from './flags/common.js';
import { command as monitor } from './monitor.js';
import { warnIgnoredFlags, refuseFlags } from './flags/unused.js';

function toOption({ usage, help, conflicts, parse }: CliFlag): Option {
  const option = new Option(usage, help).conflicts(conflicts ?? []);
  if (!parse) return option;
  return option.argParser((text, previous: unknown) => {
    try {
      return parse(text, previous);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
}

function examplesHelp({ examples = [] }: CliCommand): string {
  const width = Math.max(...examples.map(([line]) => line.length));
  const lines = examples.map(([line, meaning]) => `  ${line.padEnd(width)}  # ${meaning}`);
  return lines.length > 0 ? ['\nExamples:', ...lines].join('\n') : '';
}

/** Gives a parser the command's flags, help and action. Global flags that the command lacks are refused or ignored. */
function addCommand(
  parser: Parser,
  command: CliCommand,
  failures: FailureHandler,
  serverCommand?: readonly string[],
): void {
  const own = Object.values(command.flags).map(toOption);
  const undeclared = GLOBAL_FLAGS.map((flag) => ({
    option: toOption(flag).hideHelp(),
    isRefused: RESTRICTING_FLAGS.includes(flag) && !command.impliedFlags?.includes(flag),
  })).filter(({ option }) => !own.some(({ long }) => long === option.long));
  for (const option of [...own, ...undeclared.map(({ option }) => option)]) parser.addOption(option);

  parser.addHelpText('after', examplesHelp(command)).action(async () => {
    const given = undeclared.filter(({ option }) => parser.getOptionValueSource(option.attributeName()) === 'cli');
    const names = (list: typeof given): string[] => list.map(({ option }) => `--${option.name()}`);
    refuseFlags(names(given.filter(({ isRefused }) => isRefused)), `with ${parser.name()}`);
    warnIgnoredFlags(names(given), `on ${parser.name()}`);
    const values = own.map((option) => [option.attributeName(), parser.getOptionValue(option.attributeName())]);
    process.exitCode = await command.run(Object.fromEntries(values), {
      ...createContext(parser.args, failures),
      serverCommand,
    });
  });
}

/** Finds the command's name. Global flags may come before it, and stay in `rest` for the command to parse. */
function splitName(args: readonly string[]): { name?: string; rest: readonly string[] } {
  const options = Object.values(monitor.flags).map(toOption);
  const commandNames = ['help', 'wrap', ...COMMANDS.map(({ name }) => name)];
  const isMeantAsCommand = (word: string): boolean =>
    commandNames.includes(word) || (/^\w+$/.test(word) && !existsSync(word) && !!nearestName(word, commandNames));
  let takesMore = false;
  for (let index = 0; index < args.length; index += 1) {
    const word = args[index] ?? '';
    // In `--from a.json b.json check`, the files end at the name of a command, even a mistyped one.
    if (takesMore && !word.startsWith('-') && !isMeantAsCommand(word)) continue;
    if (!word.startsWith('-')) return { name: word, rest: args.toSpliced(index, 1) };
    const option = options.find(({ long }) => long === word.split('=')[0]);
    if (!option && word !== '--') break;
    takesMore = option?.variadic === true && !word.includes('=');
    if (option?.required && !word.includes('=')) index += 1;
  }
  return { rest: args };
}

/** Takes the words after `--` off the line of a command that takes a server that way. */
function splitServerCommand(
  name: string | undefined,
  words: readonly string[],
): { own: readonly string[]; serverCommand?: readonly string[] } {
  const at = words.indexOf('--');
  const takesOne = COMMANDS.some((entry) => entry.name === name && entry.takesServerCommand);
  return takesOne && at >= 0 ? { own: words.slice(0, at), serverCommand: words.slice(at + 1) } : { own: words };
}

/** A parser that lists every command, but loads only the `named` ones and their flags. */
export async function createProgram(
  named: readonly (string | undefined)[],
  failures: FailureHandler,
  serverCommand?: readonly string[],
): Promise<Parser> {
  const program = new Parser('mcptether')
    .description(
      'Shows why an AI agent lost its MCP tools, and puts it right.\nWith no command it opens the live monitor; with no terminal it prints check.',
    )
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError('(mcptether --help lists the commands and flags)');
  addCommand(program, monitor, failures);
  for (const { name, args, takesServerCommand, summary, load } of COMMANDS) {
    const parser = program.command(args ? `${name} ${args}` : name).description(summary);
    if (!named.includes(name)) continue;
    if (takesServerCommand) parser.usage(`${parser.usage()} [-- command [arg...]]`);
    addCommand(parser, (await load()).command, failures, serverCommand);
    parser.version(version).showHelpAfterError(`(mcptether ${name} --help lists its flags)`);
  }
  // `cli.ts` runs `wrap` without this parser. This entry lists it in the help, and rejects a flag before its name.
  program
    .command('wrap')
    .description('the supervisor that a client launches (see: mcptether wrap --help)')
    .allowExcessArguments()
    .allowUnknownOption()
    .action(() => program.error('error: wrap must come first: mcptether wrap --name NAME -- COMMAND'));
  return program.version(version).helpCommand(true);
}

export async function run(args: readonly string[], failures: FailureHandler): Promise<void> {
  const { name, rest } = splitName(args);
  // No name is found when a flag of the hook's own comes before it.
  if (name === 'hook' || (name === undefined && args.includes('hook') && args.includes('--stop')))
    failures.neverBlockAgent();
  const topic = name === 'help' ? splitName(rest).name : undefined;
  const { own, serverCommand } = splitServerCommand(name, rest);
  const program = await createProgram([name, topic], failures, serverCommand);
  const names = [...program.commands.map((command) => command.name()), 'help'];
  try {
    if (name !== undefined && !names.includes(name)) {
      const nearest = nearestName(name, names);
      program.error(`error: unknown command '${oneLine(name)}'${nearest ? `\n(Did you mean ${nearest}?)` : ''}`);
    }
    await program.parseAsync(
      [name, ...(name === 'help' ? [topic] : own)].filter((word) => word !== undefined),
      { from: 'user' },
    );
  } catch (error) {
    // Commander has already said what was wrong.
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : failures.exitCode;
  }
}
