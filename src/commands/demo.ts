import { startDemo } from '../demo/start.js';
import { checkOnce, printSnapshot } from './check.js';
import { type Flags, optionsOf, thisHost, thisInstallation } from './flags.js';
import { showMonitor } from './monitor.js';
import { hasTerminal } from './output.js';
import { stopSignal } from './signals.js';

export async function demo(given: Flags): Promise<number> {
  const stop = stopSignal();
  const { host, played, end } = startDemo(thisHost(), thisInstallation());
  // Naming the client keeps this machine's real editors out of the picture.
  const flags: Flags = { ...given, project: undefined, whitelist: undefined, client: ['claude-code'] };
  try {
    if (hasTerminal() && !flags.json) {
      await showMonitor(optionsOf(flags, { followAgents: false, probing: 'paced' }, host), flags, stop, 'demo');
    } else {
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
