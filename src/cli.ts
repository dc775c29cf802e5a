#!/usr/bin/env node
// The executable. It imports nothing of ours statically, so it still runs when the rest of the installation is damaged.
import module from 'node:module';

/** The commands that `frequent-main` runs, with the flags that it takes. With no command it opens the screen. */
const FREQUENT_COMMANDS = new Map([
  ['status', ['--tmux', '--exit-code']],
  ['hook', ['--stop']],
]);

function isFrequent([name, ...flags]: readonly string[]): boolean {
  if (name === undefined) return true;
  const known = FREQUENT_COMMANDS.get(name);
  return known !== undefined && flags.every((flag) => known.includes(flag));
}

function loadProgram(args: readonly string[]): Promise<unknown> {
  if (args[0] === 'wrap') return import('./wrap-main.js');
  // Node 22 and later can keep compiled code from one run to the next.
  if ('enableCompileCache' in module && typeof module.enableCompileCache === 'function') module.enableCompileCache();
  return isFrequent(args) ? import('./frequent-main.js') : import('./main.js');
}

try {
  await loadProgram(process.argv.slice(2));
} catch (error) {
  const reason = error instanceof Error ? error.message : String(error);
  console.error(`mcptether: its own files cannot be loaded, so install it again: ${reason}`);
  // Claude Code takes 2 from a hook as an order to block the agent.
  process.exitCode = process.argv[2] === 'hook' ? 1 : 2;
}
