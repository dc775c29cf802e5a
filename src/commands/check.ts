import { resolve } from 'node:path';
import { loadSnapshot } from '../files/snapshot-file.js';
import type { Snapshot } from '../model/snapshot.js';
import { Monitor } from '../monitor/monitor.js';
import type { MonitorOptions } from '../monitor/options.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { DIAGNOSIS_FLAGS, from, json, readOnly, SELECTION_FLAGS } from './flags.js';
import { monitorOptions } from './monitor-options.js';
import type { CommandOutput } from './output.js';
import { loadSavedSnapshot } from './saved-snapshot.js';
import { text } from './flag-parsers.js';

const FLAGS = {
  ...SELECTION_FLAGS,
  ...DIAGNOSIS_FLAGS,
  json,
  from,
  baseline: { usage: '--baseline <file>', help: 'compare the tools with a saved snapshot', parse: text },
};

/** Prints a snapshot as `check` does, and returns the exit code: 1 if it has an error finding. */
export async function printSnapshot(
  snapshot: Snapshot,
  asJson: boolean | undefined,
  output: CommandOutput,
): Promise<number> {
  output.print(
    asJson
      ? [JSON.stringify(snapshot, null, 2)]
      : (await import('../reports/text.js')).textReport(snapshot, output.paint),
  );
  return snapshot.findings.some(({ severity }) => severity === 'error') ? 1 : 0;
}

export async function checkOnce(options: MonitorOptions): Promise<Snapshot> {
  const monitor = new Monitor(options);
  try {
    await monitor.settle();
    return monitor.snapshot();
  } finally {
    await monitor.close();
  }
}

async function check(flags: FlagValues<typeof FLAGS>, { host, output }: CommandContext): Promise<number> {
  if (flags.from !== undefined) return printSnapshot(loadSavedSnapshot(flags.from, flags, host), flags.json, output);
  const baseline = flags.baseline === undefined ? undefined : loadSnapshot(resolve(host.cwd, flags.baseline));
  const faults: unknown[] = [];
  const options = monitorOptions(flags, host, { followAgents: false, probing: 'once', gate: true, baseline });
  const snapshot = await checkOnce({ ...options, onProbeFault: (error) => faults.push(error) });
  // A probe that failed on our side must neither pass nor blame its server, so the command itself fails.
  if (faults.length > 0) throw faults[0];
  return printSnapshot(snapshot, flags.json, output);
}

export const command = defineCommand({
  flags: FLAGS,
  impliedFlags: [readOnly],
  examples: [
    ['mcptether check --json > baseline.json', 'save a baseline'],
    ['mcptether check --trust-project --whitelist launcher.py#ESSENTIAL_TOOLS', 'in CI'],
  ],
  run: check,
});
