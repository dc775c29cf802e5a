import { resolve } from 'node:path';
import { loadSnapshot } from '../files/snapshot-file.js';
import type { Snapshot } from '../model/snapshot.js';
import { Monitor } from '../monitor/monitor.js';
import type { MonitorOptions } from '../monitor/options.js';
import { defineCommand, type ValuesOf } from './command.js';
import { DIAGNOSIS, from, json, readOnly, SELECTION } from './flags.js';
import { optionsOf } from './monitor-options.js';
import { print } from './output.js';
import { openSaved } from './saved.js';
import { text } from './values.js';

const FLAGS = {
  ...SELECTION,
  ...DIAGNOSIS,
  json,
  from,
  baseline: { usage: '--baseline <file>', help: 'compare the tools with a saved snapshot', read: text },
};

/** Prints a snapshot as `check` does, and returns the exit code that it deserves. */
export async function printSnapshot(snapshot: Snapshot, asJson: boolean | undefined): Promise<number> {
  print(asJson ? [JSON.stringify(snapshot, null, 2)] : (await import('../reports/text.js')).reportOf(snapshot));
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

async function check(flags: ValuesOf<typeof FLAGS>): Promise<number> {
  if (flags.from !== undefined) return printSnapshot(await openSaved(flags.from, flags), flags.json);
  const baseline = flags.baseline === undefined ? undefined : await loadSnapshot(resolve(flags.baseline));
  const faults: unknown[] = [];
  const options = optionsOf(flags, { followAgents: false, probing: 'once', gate: true, baseline });
  const snapshot = await checkOnce({ ...options, onProbeFault: (error) => faults.push(error) });
  // A report that we could not finish must neither pass nor blame a server.
  if (faults.length > 0) throw faults[0];
  return printSnapshot(snapshot, flags.json);
}

export const command = defineCommand({
  flags: FLAGS,
  alwaysObeys: [readOnly],
  examples: [
    ['mcptether check --json > baseline.json', 'save a baseline'],
    ['mcptether check --trust-project --whitelist launcher.py#ESSENTIAL_TOOLS', 'in CI'],
  ],
  run: check,
});
