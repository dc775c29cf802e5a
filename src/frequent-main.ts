// The entry of the screen, `status` and `hook` with their usual flags. It spares them the argument parser.
import { createContext } from './commands/context.js';
import { failureHandlerFor } from './commands/failure.js';
import { command as hook } from './commands/hook.js';
import { command as monitor } from './commands/monitor.js';
import { command as status } from './commands/status.js';

const [name, ...flags] = process.argv.slice(2);
const failures = failureHandlerFor(name);

function run(): Promise<number> {
  const context = createContext([], failures);
  if (name === 'hook') return hook.run({ stop: flags.includes('--stop') }, context);
  if (name === 'status')
    return status.run({ tmux: flags.includes('--tmux'), exitCode: flags.includes('--exit-code') }, context);
  return monitor.run({}, context);
}

failures.run(async () => {
  process.exitCode = await run();
});
