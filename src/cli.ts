import { DEFAULT_FLAGS } from './commands/default-flags.js';
import { codeOf, messageOf, oneLine } from './model/text.js';

/** Two commands skip the argument parser: `wrap` runs once for every server, and a status bar runs `status` all day. */
async function main(args: readonly string[]): Promise<void> {
  const [command, ...rest] = args;
  if (command === 'wrap') return (await import('./commands/wrap.js')).wrap(rest);
  // `check | head` is no failure of ours.
  process.stdout.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'EIO') process.exitCode = 2;
  });
  if (command !== 'status' || rest.some((flag) => flag !== '--tmux'))
    return (await import('./commands/program.js')).run(args);
  process.exitCode = await (await import('./commands/status.js')).status({ ...DEFAULT_FLAGS, tmux: rest.length > 0 });
}

main(process.argv.slice(2)).catch((error: unknown) => {
  process.stderr.write(`mcptether: ${oneLine(messageOf(error), 2000)}\n`);
  process.exitCode = 2;
});
