import { resolve } from 'node:path';
import { loadSnapshot } from '../files/snapshot-file.js';
import type { Snapshot } from '../model/snapshot.js';
import { Monitor } from '../monitor/monitor.js';
import type { MonitorOptions } from '../monitor/options.js';
import { type Flags, optionsOf } from './flags.js';
import { print } from './output.js';

/** Prints a snapshot as `check` does, and returns the exit code that it deserves. */
export async function printSnapshot(snapshot: Snapshot, json: boolean | undefined): Promise<number> {
  print(json ? [JSON.stringify(snapshot, null, 2)] : (await import('./report.js')).reportOf(snapshot));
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

export async function check(flags: Flags & { readonly baseline?: string }): Promise<number> {
  if (flags.from !== undefined) return printSnapshot(await loadSnapshot(resolve(flags.from)), flags.json);
  const baseline = flags.baseline === undefined ? undefined : await loadSnapshot(resolve(flags.baseline));
  return printSnapshot(
    await checkOnce(optionsOf(flags, { followAgents: false, probing: 'once', gate: true, baseline })),
    flags.json,
  );
}
