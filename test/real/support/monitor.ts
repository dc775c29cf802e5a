import { createInterface } from 'node:readline';
import { CLI } from '../../support/scratch.js';
import { startTerminal } from './tmux.js';

/** The built monitor in a tmux pane. */
export const openMonitor = (box, args = [], options = {}) =>
  startTerminal(box, [process.execPath, CLI, ...args], options);

/** A `watch` beside it, which misses no finding that is on the screen only for a moment. */
export function recordAlarms(box, args = []) {
  const child = box.start(process.execPath, [CLI, 'watch', ...args]);
  const alarms = [];
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { type, severity, rule, server, message } = JSON.parse(line);
    // Whether a server misses a first turn depends on how busy the machine is.
    if (type === 'raised' && severity !== 'info' && rule !== 'misses-first-turn')
      alarms.push(`${severity} ${rule} ${server}: ${message}`);
  });
  return alarms;
}
