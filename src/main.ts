// The entry of every command line that needs the argument parser.
import { failureHandlerFor } from './commands/failure.js';
import { run } from './commands/program.js';

const args = process.argv.slice(2);
const failures = failureHandlerFor(args[0]);
failures.run(() => run(args, failures));
