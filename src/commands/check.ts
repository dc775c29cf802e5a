import { resolve } from 'node:path';
import type { Snapshot } from '../model/snapshot.js';
import { awaitRemoteServers } from '../monitor/actions/await-remote.js';
import { drillAll } from '../monitor/actions/drill-all.js';
import { Monitor } from '../monitor/monitor.js';
import type { MonitorOptions } from '../monitor/options.js';
import { recentTrouble } from '../reports/history/recent-trouble.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { DIAGNOSIS_FLAGS, FROM_FLAGS, mcpConfig, readOnly, SELECTION_FLAGS } from './flags/common.js';
import { givenServers } from './shared/given-servers.js';
import { monitorOptions } from './shared/monitor-options.js';
import { FORMAT_FLAGS, formatOf, printFleet, printSnapshot } from './shared/print-snapshot.js';
import { givenFlags, refuseFlags, refuseMaxAge } from './flags/unused.js';
import { text } from './flags/parsers.js';

const FLAGS = {
  mcpConfig,
  ...SELECTION_FLAGS,
  ...DIAGNOSIS_FLAGS,
  ...FORMAT_FLAGS,
  ...FROM_FLAGS,
  baseline: { usage: '--baseline <file>', help: 'compare the tools with a baseline or a saved snapshot', parse: text },
  saveBaseline: {
    usage: '--save-baseline <file>',
    help: "write each server's tools, with no paths or times",
    parse: text,
  },
  drill: { usage: '--drill', help: 'also drill each stdio server' },
};

type CheckFlags = FlagValues<typeof FLAGS>;
type ExtraSteps = { readonly awaitsRemote?: boolean; readonly drill?: boolean };

/** Loaded on demand, because it builds the snapshot's schema. */
const baselineFile = (): Promise<typeof import('../monitor/baseline-file.js')> => import('../monitor/baseline-file.js');

export async function checkOnce(options: MonitorOptions, { awaitsRemote, drill }: ExtraSteps = {}): Promise<Snapshot> {
  const deadline = performance.now() + options.timeoutMs;
  const monitor = new Monitor(options);
  try {
    await monitor.settle({ withUsage: true });
    if (awaitsRemote) await awaitRemoteServers(monitor, deadline);
    if (drill) await drillAll(monitor);
    return monitor.snapshot();
  } finally {
    await monitor.close();
  }
}

/** A plain `check` at a terminal reports a dead server at once. */
function isGate({ timeout, production, mcpConfig: files }: CheckFlags, { host }: CommandContext): boolean {
  return [timeout, production, files, host.env.CI].some(Boolean);
}

async function check(flags: CheckFlags, context: CommandContext): Promise<number> {
  const { host } = context;
  const format = formatOf(flags);
  const needProbes = { '--drill': flags.drill, '--save-baseline': flags.saveBaseline };
  if (flags.from !== undefined) {
    const others = {
      '--baseline': flags.baseline,
      '--mcp-config': flags.mcpConfig,
      '-- COMMAND': context.serverCommand,
      ...needProbes,
    };
    const { openSavedSnapshots, requireFiles } = await import('./shared/saved-snapshot.js');
    const saved = await openSavedSnapshots(flags.from, flags, host, others);
    return saved.kind === 'one'
      ? printSnapshot(saved.feed.snapshot(), format, context)
      : printFleet(requireFiles(saved.feed, flags.from), format, context);
  }
  refuseMaxAge(flags);
  if (flags.probe === false) refuseFlags(givenFlags(needProbes), 'with --no-probe');
  const given = givenServers(flags, context);
  // Servers that are given on the command line belong to no agent, and have no past.
  const history = given?.length ? undefined : 'events';
  const options = monitorOptions(flags, host, { followAgents: false, probing: 'once', gate: true, given, history });
  const [project = host.cwd] = options.projects;
  const baseline =
    flags.baseline === undefined
      ? undefined
      : (await baselineFile()).loadBaseline(resolve(host.cwd, flags.baseline), project);
  const faults: unknown[] = [];
  const snapshot = await checkOnce(
    { ...options, baseline, onProbeFault: (error) => faults.push(error) },
    { awaitsRemote: isGate(flags, context), drill: flags.drill },
  );
  // A probe that failed on our side must neither pass nor blame its server, so the command itself fails.
  if (faults.length > 0) throw faults[0];
  const notes = history && format === 'text' ? recentTrouble({ ...options, followAgents: !flags.project }) : [];
  const code = await printSnapshot(snapshot, format, context, notes);
  if (flags.saveBaseline !== undefined)
    (await baselineFile()).saveBaseline(resolve(host.cwd, flags.saveBaseline), snapshot);
  return code;
}

export const command = defineCommand({
  flags: FLAGS,
  impliedFlags: [readOnly],
  examples: [
    ['mcptether check --production --drill --mcp-config roles/cto.json', "one role's servers"],
    ['mcptether check -- python3 -m hub', 'one server, with no config'],
    ['mcptether check --trust-project --whitelist launcher.py#ESSENTIAL_TOOLS', 'in CI'],
    ['mcptether check --format junit > mcp.xml', 'for a CI test report'],
    ['mcptether check --from /mnt/fleet', 'every machine that saves a snapshot there'],
  ],
  run: check,
});
