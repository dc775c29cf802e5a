// Parses a command line against the declaration of the command that it names.
import { CommanderError, InvalidArgumentError, Option, Command as Parser } from 'commander';
import { version } from '../../package.json';
import { nearestName } from '../model/nearest-name.js';
import { messageOf, oneLine } from '../model/text.js';
import type { Command, Flag } from './command.js';
import { COMMANDS } from './command-list.js';
import { PARSED_EVERYWHERE, RESTRICTING } from './flags.js';
import { command as monitor } from './monitor.js';
import { ignoreFlags, refuseFlags } from './unused-flags.js';

function optionOf({ usage, help, conflicts, read }: Flag): Option {
  const option = new Option(usage, help).conflicts(conflicts ?? []);
  if (!read) return option;
  return option.argParser((text, earlier: unknown) => {
    try {
      return read(text, earlier);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
}

function examplesOf({ examples = [] }: Command): string {
  const width = Math.max(...examples.map(([line]) => line.length));
  const lines = examples.map(([line, meaning]) => `  ${line.padEnd(width)}  # ${meaning}`);
  return lines.length > 0 ? ['\nExamples:', ...lines].join('\n') : '';
}

function declare(parser: Parser, command: Command): void {
  const own = Object.values(command.flags).map(optionOf);
  const foreign = PARSED_EVERYWHERE.map((flag) => ({
    option: optionOf(flag).hideHelp(),
    isRefused: RESTRICTING.includes(flag) && !command.alwaysObeys?.includes(flag),
  })).filter(({ option }) => !own.some(({ long }) => long === option.long));
  for (const option of [...own, ...foreign.map(({ option }) => option)]) parser.addOption(option);

  parser.addHelpText('after', examplesOf(command)).action(async () => {
    const given = foreign.filter(({ option }) => parser.getOptionValueSource(option.attributeName()) === 'cli');
    const names = (list: typeof given): string[] => list.map(({ option }) => `--${option.name()}`);
    refuseFlags(names(given.filter(({ isRefused }) => isRefused)), `with ${parser.name()}`);
    ignoreFlags(names(given), `on ${parser.name()}`);
    const values = own.map((option) => [option.attributeName(), parser.getOptionValue(option.attributeName())]);
    process.exitCode = await command.run(Object.fromEntries(values), parser.args);
  });
}

/** Finds the command's name, which only the monitor's flags may precede. `rest` has those too: they are the command's. */
function splitName(args: readonly string[]): { name?: string; rest: readonly string[] } {
  const options = Object.values(monitor.flags).map(optionOf);
  for (let index = 0; index < args.length; index += 1) {
    const word = args[index] ?? '';
    if (!word.startsWith('-')) return { name: word, rest: args.toSpliced(index, 1) };
    const option = options.find(({ long }) => long === word.split('=')[0]);
    if (!option && word !== '--') break;
    if (option?.required && !word.includes('=')) index += 1;
  }
  return { rest: args };
}

/** Lists every command, and knows the flags of those that are named. */
export async function programOf(named: readonly (string | undefined)[]): Promise<Parser> {
  const program = new Parser('mcptether')
    .description(
      'Shows why an AI agent lost its MCP tools, and puts it right.\nWith no command it opens the live monitor; with no terminal it prints check.',
    )
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError('(mcptether --help lists the commands and flags)');
  declare(program, monitor);
  for (const { name, args, summary, load } of COMMANDS) {
    const parser = program.command(args ? `${name} ${args}` : name).description(summary);
    if (!named.includes(name)) continue;
    declare(parser, (await load()).command);
    parser.version(version).showHelpAfterError(`(mcptether ${name} --help lists its flags)`);
  }
  // `cli.ts` takes `wrap` before we are loaded. It is here to be listed, and to say where its flags go.
  program
    .command('wrap')
    .description('the supervisor that a client launches (see: mcptether wrap --help)')
    .allowExcessArguments()
    .allowUnknownOption()
    .action(() => program.error('error: wrap must come first: mcptether wrap --name NAME -- COMMAND'));
  return program.version(version).helpCommand(true);
}

export async function run(args: readonly string[]): Promise<void> {
  const { name, rest } = splitName(args);
  const topic = name === 'help' ? splitName(rest).name : undefined;
  const program = await programOf([name, topic]);
  const names = [...program.commands.map((command) => command.name()), 'help'];
  try {
    if (name !== undefined && !names.includes(name)) {
      const nearest = nearestName(name, names);
      program.error(`error: unknown command '${oneLine(name)}'${nearest ? `\n(Did you mean ${nearest}?)` : ''}`);
    }
    await program.parseAsync(
      [name, ...(name === 'help' ? [topic] : rest)].filter((word) => word !== undefined),
      { from: 'user' },
    );
  } catch (error) {
    // Commander has already said what was wrong.
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  }
}
