import type { Host } from '../../model/host.js';
import type { ProcessControl } from '../types.js';
import { workingFoldersSync } from './lsof.js';
import { viewPs, viewPsInBackground } from './ps.js';

export function macosControl(host: Host): ProcessControl {
  return {
    viewProcesses: () => viewPs(host),
    viewProcessesInBackground: () => viewPsInBackground(host),
    workingFoldersSync: (pids) => workingFoldersSync(host, pids),
    canReopenSockets: true,
    openMarkerFile: () => undefined,
    watchStdoutPipe: () => {},
  };
}
