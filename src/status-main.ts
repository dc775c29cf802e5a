// The entry of `status` and `hook` with their usual flags. They run all day, so they are bundled apart from the other
// commands, and load neither the argument parser nor the chunks that those share.
import { createContext } from './commands/context.js';
import { failureHandlerFor } from './commands/failure.js';
import { command as hook } from './commands/hook.js';
import { command as status } from './commands/status.js';

const [name, ...flags] = process.argv.slice(2);
const failures = failureHandlerFor(name);
failures.run(async () => {
  const context = createContext([], failures);
  process.exitCode = await (name === 'hook'
    ? hook.run({ stop: flags.includes('--stop') }, context)
    : status.run({ tmux: flags.includes('--tmux'), exitCode: flags.includes('--exit-code') }, context));
});
