#!/usr/bin/env node
// `wrap` lives as long as the agent's session, once per server, so it skips even the argument parser.
if (process.argv[2] === 'wrap') {
  const { wrap } = await import('./commands/wrap.js');
  wrap(process.argv.slice(3));
} else {
  const { run } = await import('./commands/program.js');
  await run(process.argv.slice(2));
}
