import { startDemo } from '../demo/start.js';
import type { Snapshot } from '../model/snapshot.js';
import { checkOnce } from './check.js';
import { formatOf, printSnapshot } from './shared/print-snapshot.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { warnIgnoredEventCommand } from './shared/event-command.js';
import { json, probe, production, SCREEN_FLAGS, server, timeout, trustProject } from './flags/common.js';
import { type MonitorFlags, monitorOptions } from './shared/monitor-options.js';
import { showMonitor } from './shared/screen.js';

const FLAGS = { server, trustProject, production, probe, timeout, json, ...SCREEN_FLAGS };

async function demo(given: FlagValues<typeof FLAGS>, context: CommandContext): Promise<number> {
  const { installation, output } = context;
  const stop = context.listenForStop();
  const { host, startCrashes, scriptFinished, end } = startDemo(context.host, installation);
  // With one client named, editors that are really running on this machine are not shown.
  const flags: MonitorFlags & typeof given = { ...given, client: ['claude-code'] };
  try {
    if (output.isInteractive && !flags.json) {
      const options = monitorOptions(flags, host, { followAgents: false, probing: 'paced' });
      // The monitor takes a death during its own probe for the probe's doing, so the crashes wait for the first probes.
      const onSnapshot = ({ servers }: Snapshot): void => {
        if (!servers.some((one) => one.probe.state === 'pending' || one.probe.state === 'running')) startCrashes();
      };
      await showMonitor(options, flags, context, stop, { badge: 'demo', onSnapshot });
    } else {
      warnIgnoredEventCommand(flags);
      startCrashes();
      await scriptFinished;
      if (stop.signal.aborted) return 0;
      const snapshot = await checkOnce(monitorOptions(flags, host, { followAgents: false, probing: 'once' }));
      await printSnapshot(snapshot, formatOf(flags), context);
    }
    return 0;
  } finally {
    await end();
  }
}

export const command = defineCommand({ flags: FLAGS, run: demo });
