import { FailureHandler } from './commands/failure.js';
import { codeOf, messageOf } from './model/text.js';

/** Write errors that only mean that the reader has closed our stdout, as in `check | head`. */
const READER_CLOSED_CODES = ['EPIPE', 'EIO', 'ECONNRESET'];

/** Two commands skip the argument parser: `wrap` runs once for every server, and a status bar runs `status` all day. */
async function main(args: readonly string[], failures: FailureHandler): Promise<void> {
  const [name, ...rest] = args;
  if (name === 'wrap') return (await import('./commands/wrap.js')).wrap(rest);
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
