import { join, resolve } from 'node:path';
import type { Host } from '../../model/host.js';
import type { OperatingSystem, PlatformFolders } from '../types.js';
import { serviceOf } from './cgroup.js';
import { readProcLink } from './proc.js';
import { linuxControl } from './process-control.js';
import { createProcReader } from './process-reader.js';
import { listeners, loopbackListeners } from './sockets.js';

/** The folders of the XDG Base Directory Specification. */
export function xdgFolders({ home, cwd, env, root }: Host): PlatformFolders {
  const appData = (): string => (env.XDG_CONFIG_HOME ? resolve(cwd, env.XDG_CONFIG_HOME) : join(home, '.config'));
  return {
    appData,
    cache: () => env.XDG_CACHE_HOME || join(home, '.cache'),
    appLogs: (app) => join(appData(), app, 'logs'),
    systemConfig: (names) => join(root, 'etc', names.linux),
  };
}

export function linux(host: Host): OperatingSystem {
  return {
    ...linuxControl,
    createProcessReader: () => createProcReader(host.now),
    workingFolders: async (pids) => linuxControl.workingFoldersSync(pids),
    listeners,
    loopbackListeners,
    pipeReaders: async (pids) => pids.filter((pid) => /^(?:pipe|socket):/.test(readProcLink(`${pid}/fd/0`) ?? '')),
    serviceManager: 'systemd',
    createServiceLookup: () => async (row) => serviceOf(row),
    folders: xdgFolders(host),
  };
}
