// `wrap` loads this module and stays in memory beside every server, so nothing under it may import a package.
import type { Host } from '../model/host.js';
import { linuxControl } from './linux/process-control.js';
import { macosControl } from './macos/process-control.js';
import type { ProcessControl } from './types.js';

export function processControlOf(host: Host): ProcessControl {
  return host.platform === 'linux' ? linuxControl : macosControl(host);
}
