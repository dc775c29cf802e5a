import { startDemo } from '../demo/start.js';
import { checkOnce, printSnapshot } from './check.js';
import { defineCommand, type ValuesOf } from './command.js';
import { ignoreEventCommand } from './event-command.js';
import { json, probe, production, SCREEN, server, timeout, trustProject } from './flags.js';
import { type MonitorFlags, optionsOf, thisHost, thisInstallation } from './monitor-options.js';
import { hasTerminal } from './output.js';
import { showMonitor } from './screen.js';
import { stopSignal } from './signals.js';

const FLAGS = { server, trustProject, production, probe, timeout, json, ...SCREEN };

async function demo(given: ValuesOf<typeof FLAGS>): Promise<number> {
  const stop = stopSignal();
  const { host, played, end } = startDemo(thisHost(), thisInstallation());
  // Naming the client keeps this machine's real editors out of the picture.
  const flags: MonitorFlags & typeof given = { ...given, client: ['claude-code'] };
  try {
    if (hasTerminal() && !flags.json) {
      await showMonitor(optionsOf(flags, { followAgents: false, probing: 'paced' }, host), flags, stop, 'demo');
    } else {
      ignoreEventCommand(flags);
      await played;
      if (!stop.signal.aborted)
        await printSnapshot(
          await checkOnce(optionsOf(flags, { followAgents: false, probing: 'once' }, host)),
          flags.json,
        );
    }
    return 0;
  } finally {
    await end();
  }
}

export const command = defineCommand({ flags: FLAGS, run: demo });
