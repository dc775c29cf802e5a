// From the flags that every command shares to the monitor's options.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { realPath } from '../files/folders.js';
import type { ClientId } from '../model/client.js';
import type { Host } from '../model/host.js';
import type { MonitorOptions } from '../monitor/options.js';
import type { Installation } from '../repair/launcher.js';
import { parseReference } from '../whitelist/reference.js';

export type Flags = {
  readonly project?: readonly string[];
  readonly client?: readonly ClientId[];
  readonly server?: readonly string[];
  readonly whitelist?: string;
  readonly probe: boolean;
  readonly trustProject?: boolean;
  readonly production?: boolean;
  readonly timeout: number;
  readonly json?: boolean;
  readonly from?: string;
  readonly readOnly?: boolean;
  readonly bell: boolean;
  readonly onEvent?: string;
  readonly onEventTimeout: number;
};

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
  Partial<Pick<MonitorOptions, 'gate' | 'baseline' | 'hearsay'>>;

export function optionsOf(flags: Flags, manner: Manner, host = thisHost()): MonitorOptions {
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
    hearsay: manner.hearsay,
    trustProject: flags.trustProject === true,
    production: flags.production === true,
    probing: flags.probe ? manner.probing : 'never',
    gate: manner.gate === true,
    timeoutMs: flags.timeout * 1000,
  };
}
