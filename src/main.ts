// The entry of every command but `wrap`.
import { FailureHandler } from './commands/failure.js';
import { run } from './commands/program.js';

const args = process.argv.slice(2);
const failures = new FailureHandler();
failures.watchOutput(process.stdout);
if (args[0] === 'hook') failures.neverBlockAgent();
failures.run(() => run(args, failures));
