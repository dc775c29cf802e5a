import { exitCodeOf } from '../model/caveats.js';
import { Monitor } from '../monitor/monitor.js';
import { statusLine } from '../reports/status-line.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { probe, production, readOnly, SELECTION_FLAGS, whitelist } from './flags.js';
import { monitorOptions } from './monitor-options.js';

const FLAGS = {
  ...SELECTION_FLAGS,
  whitelist,
  production,
  tmux: { usage: '--tmux', help: "colour it in tmux's syntax" },
  exitCode: { usage: '--exit-code', help: 'exit 1 if there is an error finding' },
};

async function status(flags: FlagValues<typeof FLAGS>, { host, output }: CommandContext): Promise<number> {
  const monitor = new Monitor(
    monitorOptions(flags, host, { followAgents: true, probing: 'never', useCachedProbes: true }),
  );
  try {
    await monitor.poll({ skipGracePeriod: true });
    output.print([statusLine(monitor.snapshot(), flags.tmux === true)]);
    return flags.exitCode ? exitCodeOf(monitor.snapshot()) : 0;
  } finally {
    await monitor.close();
  }
}

export const command = defineCommand({
  flags: FLAGS,
  impliedFlags: [probe, readOnly],
  examples: [["tmux set -g status-right '#(mcptether status --tmux)'", 'in the tmux bar']],
  run: status,
});
