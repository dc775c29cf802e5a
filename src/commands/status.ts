import { type Diagnosed, exitCodeOf } from '../model/caveats.js';
import { Monitor } from '../monitor/monitor.js';
import { statusLine } from '../reports/status-line.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { FROM_FLAGS, probe, production, readOnly, SELECTION_FLAGS, whitelist } from './flags/common.js';
import { monitorOptions } from './shared/monitor-options.js';
import { refuseMaxAge } from './flags/unused.js';

const FLAGS = {
  ...SELECTION_FLAGS,
  whitelist,
  production,
  ...FROM_FLAGS,
  tmux: { usage: '--tmux', help: "colour it in tmux's syntax" },
  exitCode: { usage: '--exit-code', help: 'exit 1 if there is an error finding' },
};

/** Room for a host's name and a server's. */
const MAX_FLEET_NAME_LENGTH = 45;

async function status(flags: FlagValues<typeof FLAGS>, { host, output }: CommandContext): Promise<number> {
  const print = (diagnosed: Diagnosed, maxNameLength?: number): number => {
    output.print([statusLine(diagnosed, flags.tmux === true, maxNameLength)]);
    return flags.exitCode ? exitCodeOf(diagnosed) : 0;
  };
  if (flags.from !== undefined) {
    const { openSavedSnapshots, requireFiles } = await import('./shared/saved-snapshot.js');
    const saved = await openSavedSnapshots(flags.from, flags, host);
    if (saved.kind === 'one') return print(saved.feed.snapshot());
    const { combined } = await import('../model/fleet/totals.js');
    return print(combined(requireFiles(saved.feed, flags.from)), MAX_FLEET_NAME_LENGTH);
  }
  refuseMaxAge(flags);
  const monitor = new Monitor(
    monitorOptions(flags, host, { followAgents: true, probing: 'never', useCachedProbes: true, history: 'all' }),
  );
  try {
    await monitor.poll({ skipGracePeriod: true });
    return print(monitor.snapshot());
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
