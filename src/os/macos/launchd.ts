// Finds the launchd job of a process. `ps` cannot tell a job from an orphan: both have parent 1.
// `launchctl print` is not used, since it shows the job's environment.
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Host } from '../../model/host.js';
import type { ServiceLookup, SupervisorInfo } from '../types.js';
import { runTool } from './system-tools.js';

/** launchd lists each open app and its own helpers as jobs, yet does not bring back what those start. */
const NOT_A_SERVICE = /^(?:application\.|com\.apple\.|0x)/;
/** The label goes into a path, and into a command that the user may paste. */
const PLAIN_LABEL = /^\w[\w.@+-]*$/;

/** By pid. `launchctl list` prints the pid or `-`, the last exit status and the label, with tabs between. */
async function listJobs(host: Host): Promise<Map<number, string>> {
  const rows = [...(await runTool(host, 'launchctl', ['list'])).matchAll(/^(\d+)\t\S+\t(.+)$/gm)];
  return new Map(rows.flatMap(([, pid, label = '']) => (NOT_A_SERVICE.test(label) ? [] : [[Number(pid), label]])));
}

async function readJobFile({ home, root }: Host, label: string): Promise<string | undefined> {
  for (const base of [home, root]) {
    const path = join(base, 'Library', 'LaunchAgents', `${label}.plist`);
    try {
      if ((await stat(path)).isFile()) return await readFile(path, 'utf8');
    } catch {
      // The job comes from another folder.
    }
  }
  return undefined;
}

/**
 * `launchctl list LABEL` shows `KeepAlive` as `"OnDemand" = false`, but not the conditions that it may have instead,
 * such as `SuccessfulExit`. So a job counts as kept alive unless its file is there and shows otherwise.
 */
async function isKeptAlive(host: Host, label: string): Promise<boolean> {
  if (!/^\s*"OnDemand" = true;$/m.test(await runTool(host, 'launchctl', ['list', label]))) return true;
  const file = await readJobFile(host, label);
  if (file === undefined) return true;
  return /KeepAlive(?!<\/key>\s*<false)|Sockets/.test(file.replace(/<!--.*?-->/gs, ''));
}

async function describeJob(host: Host, label: string): Promise<SupervisorInfo> {
  if (!PLAIN_LABEL.test(label)) return { supervisor: 'launchd', unit: label };
  const uid = process.getuid?.() ?? 0;
  return {
    supervisor: (await isKeptAlive(host, label)) ? 'launchd' : 'none',
    unit: label,
    // For root, `launchctl list` shows the system's jobs.
    restart: ['launchctl', 'kickstart', '-k', `${uid === 0 ? 'system' : `gui/${uid}`}/${label}`],
  };
}

export function createJobLookup(host: Host): ServiceLookup {
  let jobs: Promise<Map<number, string>> | undefined;
  return async (row, ancestors) => {
    // A job may be a launcher such as npx. It may also be tmux, but launchd does not restart what a person starts there.
    const top = ancestors.findLast(({ pid }) => pid !== 1) ?? row;
    if (row.hasTerminal || top.parentPid !== 1) return undefined;
    jobs ??= listJobs(host);
    const label = (await jobs).get(top.pid);
    return label === undefined ? undefined : describeJob(host, label);
  };
}
