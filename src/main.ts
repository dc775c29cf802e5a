import { FailureHandler } from './commands/failure.js';
import { codeOf, messageOf } from './model/text.js';

/** Write errors that only mean that the reader has closed our stdout, as in `check | head`. */
const READER_CLOSED_CODES = ['EPIPE', 'EIO', 'ECONNRESET'];

/** Runs any command but `wrap`. Plain `status` skips the argument parser, since a status bar runs it all day. */
async function main(args: readonly string[], failures: FailureHandler): Promise<void> {
  const [name, ...rest] = args;
  process.stdout.on('error', (error) => {
    if (!READER_CLOSED_CODES.includes(codeOf(error) ?? ''))
      failures.failAtEnd(new Error(`cannot write its output: ${messageOf(error)}`));
  });
  if (name === 'status' && rest.every((flag) => flag === '--tmux'))
    return (await import('./commands/status.js')).runWithoutParser(rest.length > 0, failures);
  return (await import('./commands/program.js')).run(args, failures);
}

const failures = new FailureHandler();
failures.run(() => main(process.argv.slice(2), failures));
