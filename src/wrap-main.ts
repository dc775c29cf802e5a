// The entry of `mcptether wrap`. It is bundled apart from the other commands: one runs for every server, all day long,
// and loading a dozen shared chunks would add about 4 MiB to each.
import { FailureHandler } from './commands/failure.js';
import { wrap } from './commands/wrap.js';

new FailureHandler().run(async () => wrap(process.argv.slice(3)));
