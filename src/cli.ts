#!/usr/bin/env node
// The executable. It imports nothing of ours statically, so it still runs when the rest of the installation is damaged.
import module from 'node:module';

/** The commands that `status-main` runs, with the flags that it takes. */
const FREQUENT_COMMANDS = new Map([
  ['status', ['--tmux', '--exit-code']],
  ['hook', ['--stop']],
]);

function loadProgram([name = '', ...flags]: readonly string[]): Promise<unknown> {
  if (name === 'wrap') return import('./wrap-main.js');
  // Node 22 and later can keep compiled code from one run to the next.
  if ('enableCompileCache' in module && typeof module.enableCompileCache === 'function') module.enableCompileCache();
  const known = FREQUENT_COMMANDS.get(name);
  return known && flags.every((flag) => known.includes(flag)) ? import('./status-main.js') : import('./main.js');
}

try {
  await loadProgram(process.argv.slice(2));
} catch (error) {
  const reason = error instanceof Error ? error.message : String(error);
  console.error(`mcptether: its own files cannot be loaded, so install it again: ${reason}`);
  // Claude Code takes 2 from a hook as an order to block the agent.
  process.exitCode = process.argv[2] === 'hook' ? 1 : 2;
}
