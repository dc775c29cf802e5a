import { join } from 'node:path';
import type { Host } from '../../model/host.js';
import type { OperatingSystem } from '../types.js';
import { createJobLookup } from './launchd.js';
import { listeners, loopbackListeners, pipeReaders, workingFolders } from './lsof.js';
import { macosControl } from './process-control.js';
import { createPsReader } from './process-reader.js';

export function macos(host: Host): OperatingSystem {
  return {
    ...macosControl(host),
    createProcessReader: () => createPsReader(host),
    workingFolders: (pids) => workingFolders(host, pids),
    listeners: (pids, port) => listeners(host, pids, port),
    loopbackListeners: (pids) => loopbackListeners(host, pids),
    pipeReaders: (pids) => pipeReaders(host, pids),
    serviceManager: 'launchd',
    createServiceLookup: () => createJobLookup(host),
    folders: {
      appData: () => join(host.home, 'Library', 'Application Support'),
      cache: () => join(host.home, 'Library', 'Caches'),
      appLogs: (app) => join(host.home, 'Library', 'Logs', app),
      systemConfig: (names) => join(host.root, 'Library', 'Application Support', names.macos),
    },
  };
}
