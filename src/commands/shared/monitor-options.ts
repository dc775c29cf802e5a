// Turns the flags that commands share into the monitor's options.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { realPath } from '../../files/folders.js';
import type { Host } from '../../model/host.js';
import type { MonitorOptions } from '../../monitor/options.js';
import { referenceFromFlag } from '../../analysis/whitelists/piped-list.js';
import type { FlagValues } from '../command.js';
import { DEFAULT_TIMEOUT_SECONDS, type DIAGNOSIS_FLAGS, type SELECTION_FLAGS } from '../flags/common.js';

export type MonitorFlags = FlagValues<typeof SELECTION_FLAGS & typeof DIAGNOSIS_FLAGS>;

function projectFolder(given: string, host: Host): string {
  const folder = realPath(resolve(host.cwd, given));
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`--project ${given} is not a folder.`);
  return folder;
}

/** The options that a command sets for itself. */
type RunMode = Pick<MonitorOptions, 'followAgents' | 'probing'> &
  Partial<Pick<MonitorOptions, 'gate' | 'given' | 'useCachedProbes' | 'history'>>;

export function monitorOptions(flags: MonitorFlags, host: Host, mode: RunMode): MonitorOptions {
  return {
    host,
    projects: [...new Set((flags.project ?? ['.']).map((given) => projectFolder(given, host)))],
    followAgents: mode.followAgents && !flags.project,
    clients: flags.client ?? [],
    servers: flags.server ?? [],
    whitelists: [...new Set(flags.whitelist)].map((given) => referenceFromFlag(given, host)),
    given: mode.given,
    history: mode.history,
    useCachedProbes: mode.useCachedProbes,
    trustProject: flags.trustProject === true,
    production: flags.production === true,
    probing: flags.probe === false ? 'never' : mode.probing,
    gate: mode.gate === true,
    timeoutMs: (flags.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
  };
}
