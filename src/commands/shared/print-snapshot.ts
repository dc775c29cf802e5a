// How `check` and `demo` print a snapshot, or a fleet of them. Only the format that is asked for is loaded.
import { resolve } from 'node:path';
import { Files } from '../../files/files.js';
import { gitRoot, realPath } from '../../files/folders.js';
import type { Line } from '../../model/actions.js';
import type { Fleet } from '../../model/fleet/fleet.js';
import { combined } from '../../model/fleet/totals.js';
import type { Host } from '../../model/host.js';
import type { Snapshot } from '../../model/snapshot.js';
import { exitCodeOf } from '../../model/caveats.js';
import type { FlagValues } from '../command.js';
import type { CommandContext } from '../context.js';
import { oneOf } from '../flags/parsers.js';
import { json } from '../flags/common.js';

const FORMATS = ['text', 'json', 'junit', 'github'] as const;
type ReportFormat = (typeof FORMATS)[number];

export const FORMAT_FLAGS = {
  format: { usage: '--format <format>', help: `${FORMATS.join(', ')} (default: text)`, parse: oneOf(FORMATS) },
  json: { ...json, help: 'the same as --format json' },
};

export function formatOf({ format, json: asJson }: FlagValues<typeof FORMAT_FLAGS>): ReportFormat {
  if (asJson && format && format !== 'json') throw new Error(`--json cannot be used with --format ${format}.`);
  return format ?? (asJson ? 'json' : 'text');
}

/** The folder that GitHub takes an annotation's path from: the root of the repository. */
function workspaceOf({ cwd, env }: Host): string {
  return realPath(env.GITHUB_WORKSPACE ? resolve(cwd, env.GITHUB_WORKSPACE) : (gitRoot(cwd, new Files()) ?? cwd));
}

async function report(snapshot: Snapshot, format: ReportFormat, { host, output }: CommandContext): Promise<string[]> {
  switch (format) {
    case 'text':
      return (await import('../../reports/text.js')).textReport(snapshot, output.paint);
    case 'json':
      return [JSON.stringify(snapshot, null, 2)];
    case 'junit':
      return (await import('../../reports/junit.js')).junitReport(snapshot);
    case 'github':
      return (await import('../../reports/github.js')).githubReport(snapshot, workspaceOf(host));
  }
}

/** Resolves to the exit code. `notes` are for a text report, whose verdict stays its last line. */
export async function printSnapshot(
  snapshot: Snapshot,
  format: ReportFormat,
  context: CommandContext,
  notes: readonly Line[] = [],
): Promise<number> {
  const lines: readonly (Line | string)[] = await report(snapshot, format, context);
  context.output.print(lines.toSpliced(-1, 0, ...notes));
  return exitCodeOf(snapshot);
}

async function fleetReport(fleet: Fleet, format: ReportFormat, { host, output }: CommandContext): Promise<string[]> {
  const now = host.now();
  switch (format) {
    case 'text':
      return (await import('../../reports/fleet/text.js')).fleetTextReport(fleet, now, output.paint);
    case 'json':
      return (await import('../../reports/fleet/json.js')).fleetJsonReport(fleet, now);
    case 'junit':
      return (await import('../../reports/fleet/junit.js')).fleetJunitReport(fleet, now);
    case 'github':
      return (await import('../../reports/fleet/github.js')).fleetGithubReport(fleet, now, workspaceOf(host));
  }
}

/** Resolves to the exit code. */
export async function printFleet(fleet: Fleet, format: ReportFormat, context: CommandContext): Promise<number> {
  context.output.print(await fleetReport(fleet, format, context));
  return exitCodeOf(combined(fleet));
}
