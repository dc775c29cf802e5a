const args = process.argv.slice(2);

// `wrap` lives as long as the agent's session, once per server, so it skips even the argument parser.
if (args[0] === 'wrap') void import('./commands/wrap.js').then(({ wrap }) => wrap(args.slice(1)));
else void import('./commands/program.js').then(({ run }) => run(args));
