import { Monitor } from '../monitor/monitor.js';
import { statusLine } from '../reports/status-line.js';
import { defineCommand, type FlagValues } from './command.js';
import { type CommandContext, createContext } from './context.js';
import type { FailureHandler } from './failure.js';
import { probe, production, readOnly, SELECTION_FLAGS, whitelist } from './flags.js';
import { monitorOptions } from './monitor-options.js';

const FLAGS = {
  ...SELECTION_FLAGS,
  whitelist,
  production,
  tmux: { usage: '--tmux', help: "colour it in tmux's syntax" },
};

async function status(flags: FlagValues<typeof FLAGS>, { host, output }: CommandContext): Promise<number> {
  const monitor = new Monitor(
    monitorOptions(flags, host, { followAgents: true, probing: 'never', useCachedProbes: true }),
  );
  try {
    await monitor.poll({ skipGracePeriod: true });
    output.print([statusLine(monitor.snapshot(), flags.tmux === true)]);
    return 0;
  } finally {
    await monitor.close();
  }
}

/** `status [--tmux]`, without the cost of loading the argument parser. */
export async function runWithoutParser(tmux: boolean, failures: FailureHandler): Promise<void> {
  process.exitCode = await status({ tmux }, createContext([], failures));
}

export const command = defineCommand({
  flags: FLAGS,
  impliedFlags: [probe, readOnly],
  examples: [["tmux set -g status-right '#(mcptether status --tmux)'", 'in the tmux bar']],
  run: status,
});
