import { createContext } from './commands/context.js';
import { FailureHandler } from './commands/failure.js';
import { codeOf, messageOf } from './model/text.js';

/** Write errors that only mean that the reader has closed our stdout, as in `check | head`. */
const READER_CLOSED_CODES = ['EPIPE', 'EIO', 'ECONNRESET'];

/** Runs any command but `wrap`. `status` and `hook` run all day, so with their usual flags they skip the argument parser. */
async function main(args: readonly string[], failures: FailureHandler): Promise<void> {
  const [name, ...rest] = args;
  process.stdout.on('error', (error) => {
    if (!READER_CLOSED_CODES.includes(codeOf(error) ?? ''))
      failures.failAtEnd(new Error(`cannot write its output: ${messageOf(error)}`));
  });
  const hasOnly = (...flags: readonly string[]): boolean => rest.every((flag) => flags.includes(flag));
  if (name === 'hook') failures.neverBlockAgent();
  if (name === 'status' && hasOnly('--tmux', '--exit-code')) {
    const flags = { tmux: rest.includes('--tmux'), exitCode: rest.includes('--exit-code') };
    process.exitCode = await (await import('./commands/status.js')).command.run(flags, createContext([], failures));
  } else if (name === 'hook' && hasOnly('--stop')) {
    const flags = { stop: rest.length > 0 };
    process.exitCode = await (await import('./commands/hook.js')).command.run(flags, createContext([], failures));
  } else await (await import('./commands/program.js')).run(args, failures);
}

const failures = new FailureHandler();
failures.run(() => main(process.argv.slice(2), failures));
