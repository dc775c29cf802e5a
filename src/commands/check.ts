import { resolve } from 'node:path';
import { loadSnapshot } from '../files/snapshot-file.js';
import type { Snapshot } from '../model/snapshot.js';
import { Monitor } from '../monitor/monitor.js';
import type { MonitorOptions } from '../monitor/options.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { DIAGNOSIS_FLAGS, from, readOnly, SELECTION_FLAGS } from './flags.js';
import { monitorOptions } from './monitor-options.js';
import { FORMAT_FLAGS, formatOf, printSnapshot } from './print-snapshot.js';
import { loadSavedSnapshot } from './saved-snapshot.js';
import { text } from './flag-parsers.js';

const FLAGS = {
  ...SELECTION_FLAGS,
  ...DIAGNOSIS_FLAGS,
  ...FORMAT_FLAGS,
  from,
  baseline: { usage: '--baseline <file>', help: 'compare the tools with a saved snapshot', parse: text },
};

export async function checkOnce(options: MonitorOptions): Promise<Snapshot> {
  const monitor = new Monitor(options);
  try {
    await monitor.settle();
    return monitor.snapshot();
  } finally {
    await monitor.close();
  }
}

async function check(flags: FlagValues<typeof FLAGS>, context: CommandContext): Promise<number> {
  const { host } = context;
  const format = formatOf(flags);
  if (flags.from !== undefined) return printSnapshot(loadSavedSnapshot(flags.from, flags, host), format, context);
  const baseline = flags.baseline === undefined ? undefined : loadSnapshot(resolve(host.cwd, flags.baseline));
  const faults: unknown[] = [];
  const options = monitorOptions(flags, host, { followAgents: false, probing: 'once', gate: true, baseline });
  const snapshot = await checkOnce({ ...options, onProbeFault: (error) => faults.push(error) });
  // A probe that failed on our side must neither pass nor blame its server, so the command itself fails.
  if (faults.length > 0) throw faults[0];
  return printSnapshot(snapshot, format, context);
}

export const command = defineCommand({
  flags: FLAGS,
  impliedFlags: [readOnly],
  examples: [
    ['mcptether check --json > baseline.json', 'save a baseline'],
    ['mcptether check --trust-project --whitelist launcher.py#ESSENTIAL_TOOLS', 'in CI'],
    ['mcptether check --format junit > mcp.xml', 'for a CI test report'],
  ],
  run: check,
});
