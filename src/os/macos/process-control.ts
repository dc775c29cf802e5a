import type { Host } from '../../model/host.js';
import type { ProcessControl } from '../types.js';
import { workingFoldersSync } from './lsof.js';
import { argvOf, lookUp, viewPs, viewPsInBackground } from './ps.js';

export function macosControl(host: Host): ProcessControl {
  return {
    viewProcesses: () => viewPs(host),
    viewProcessesInBackground: () => viewPsInBackground(host),
    lookUp: (pid) => lookUp(host, pid),
    argvOf: (pid) => argvOf(host, pid),
    workingFoldersSync: (pids) => workingFoldersSync(host, pids),
    canReopenSockets: true,
    openMarkerFile: () => undefined,
    watchStdoutPipe: () => {},
  };
}
