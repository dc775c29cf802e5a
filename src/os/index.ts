import type { Host } from '../model/host.js';
import { linux, xdgFolders } from './linux/index.js';
import { macos } from './macos/index.js';
import type { OperatingSystem } from './types.js';

export function osOf(host: Host): OperatingSystem {
  if (host.platform === 'linux') return linux(host);
  if (host.platform === 'darwin') return macos(host);
  // Other Unix systems have `ps` and `lsof` like macOS, and folders like Linux.
  return {
    ...macos(host),
    serviceManager: undefined,
    createServiceLookup: () => async () => undefined,
    folders: xdgFolders(host),
  };
}
