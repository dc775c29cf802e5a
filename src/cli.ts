#!/usr/bin/env node
// The executable. It has no static imports, so it still runs when the rest of the installation is missing or damaged.
try {
  await (process.argv[2] === 'wrap' ? import('./wrap-main.js') : import('./main.js'));
} catch (error) {
  const reason = error instanceof Error ? error.message : String(error);
  console.error(`mcptether: its own files cannot be loaded, so install it again: ${reason}`);
  // Claude Code takes 2 from a hook as an order to block the agent.
  process.exitCode = process.argv[2] === 'hook' ? 1 : 2;
}
