// From the flags that commands share to the monitor's options.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { realPath } from '../files/folders.js';
import type { Host } from '../model/host.js';
import type { MonitorOptions } from '../monitor/options.js';
import type { Installation } from '../repair/launcher.js';
import { parseReference } from '../analysis/whitelists/reference.js';
import type { ValuesOf } from './command.js';
import { DEFAULT_TIMEOUT_SECONDS, type DIAGNOSIS, type SELECTION } from './flags.js';

export type MonitorFlags = ValuesOf<typeof SELECTION & typeof DIAGNOSIS>;

export function thisHost(): Host {
  return {
    home: realPath(homedir()),
    cwd: process.cwd(),
    env: { ...process.env },
    platform: process.platform,
    root: '/',
    now: Date.now,
  };
}

export function thisInstallation(): Installation {
  return { node: process.execPath, cli: realPath(process.argv[1] ?? '') };
}

function folderOf(given: string, host: Host): string {
  const folder = realPath(resolve(host.cwd, given));
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`--project ${given} is not a folder.`);
  return folder;
}

type Manner = Pick<MonitorOptions, 'followAgents' | 'probing'> &
  Partial<Pick<MonitorOptions, 'gate' | 'baseline' | 'useCachedProbes'>>;

export function optionsOf(flags: MonitorFlags, manner: Manner, host = thisHost()): MonitorOptions {
  const whitelist = flags.whitelist === undefined ? undefined : parseReference(flags.whitelist, host.cwd, host.home);
  if (whitelist && !statSync(whitelist.file, { throwIfNoEntry: false }))
    throw new Error(`--whitelist ${whitelist.file} does not exist.`);
  return {
    host,
    projects: [...new Set((flags.project ?? ['.']).map((given) => folderOf(given, host)))],
    followAgents: manner.followAgents && !flags.project,
    clients: flags.client ?? [],
    servers: flags.server ?? [],
    whitelist,
    baseline: manner.baseline,
    useCachedProbes: manner.useCachedProbes,
    trustProject: flags.trustProject === true,
    production: flags.production === true,
    probing: flags.probe === false ? 'never' : manner.probing,
    gate: manner.gate === true,
    timeoutMs: (flags.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
  };
}
