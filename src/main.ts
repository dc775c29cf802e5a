import { failAtEnd, runGuarded } from './commands/failure.js';
import { codeOf, messageOf } from './model/text.js';

/** `check | head` is no failure of ours. */
const READER_GONE = ['EPIPE', 'EIO', 'ECONNRESET'];

/** Two commands skip the argument parser: `wrap` runs once for every server, and a status bar runs `status` all day. */
async function main(args: readonly string[]): Promise<void> {
  const [name, ...rest] = args;
  if (name === 'wrap') return (await import('./commands/wrap.js')).wrap(rest);
  process.stdout.on('error', (error) => {
    if (!READER_GONE.includes(codeOf(error) ?? ''))
      failAtEnd(new Error(`cannot write its output: ${messageOf(error)}`));
  });
  if (name !== 'status' || rest.some((flag) => flag !== '--tmux'))
    return (await import('./commands/program.js')).run(args);
  process.exitCode = await (await import('./commands/status.js')).command.run({ tmux: rest.length > 0 }, []);
}

runGuarded(() => main(process.argv.slice(2)));
