// Reads the command line of a running agent.
import { basename } from 'node:path';
import type { ConfigQuery } from '../adapter.js';

/** The agent's command line; empty when the query is for a session that has yet to start. */
export function argvOf({ agent }: Pick<ConfigQuery, 'agent'>): readonly string[] {
  return agent?.process.argv ?? [];
}

/** The program and its arguments. For a script, that leaves out Node or Bun and their own flags. */
export function scriptLine(argv: readonly string[]): readonly string[] {
  if (!/^(?:node|bun)$/.test(basename(argv[0] ?? ''))) return argv;
  const at = argv.findIndex((word, index) => index > 0 && !word.startsWith('-'));
  return at < 0 ? [] : argv.slice(at);
}

/** The value of each use of a flag that takes one word. */
export function optionValues(argv: readonly string[], ...flags: readonly string[]): string[] {
  const words = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
  return words.flatMap((word, at) => {
    if (flags.includes(word)) return words[at + 1] ?? [];
    const flag = flags.find((one) => word.startsWith(`${one}=`));
    return flag ? word.slice(flag.length + 1) : [];
  });
}

export function hasOption(argv: readonly string[], ...flags: readonly string[]): boolean {
  return argv.some((word) => flags.some((flag) => word === flag || word.startsWith(`${flag}=`)));
}

/** The positional arguments. `takesValue` matches the flags that are followed by a value. */
export function positionals(args: readonly string[], takesValue: RegExp): string[] {
  return args.filter((word, at) => !word.startsWith('-') && !takesValue.test(args[at - 1] ?? ''));
}

/** Whether the program only prints its help or version, and so is not a session. */
export function asksForHelp(args: readonly string[]): boolean {
  return hasOption(args, '-h', '--help', '-v', '-V', '--version');
}

/** The values of a flag that takes every word up to the next flag. */
export function flagValues(argv: readonly string[], ...flags: readonly string[]): string[] {
  const values: string[] = [];
  let taking = false;
  for (const arg of argv) {
    if (arg === '--') break;
    if (arg.startsWith('-')) {
      const [flag = '', ...inline] = arg.split('=');
      taking = flags.includes(flag) && inline.length === 0;
      if (flags.includes(flag) && !taking) values.push(inline.join('='));
    } else if (taking) values.push(arg);
  }
  return values;
}
