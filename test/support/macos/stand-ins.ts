import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Whether the machine is Linux, whatever platform the tests play on it. The stand-ins need /proc. */
export const HAS_PROC = existsSync('/proc/self/stat');
export const STAND_INS = import.meta.dirname;
export const PRELOAD = join(STAND_INS, 'preload.cjs');
/** In seconds. */
export const BOOTED_AT = HAS_PROC
  ? String(Date.now() / 1000 - Number.parseFloat(readFileSync('/proc/uptime', 'utf8')))
  : undefined;

/** The variables with which a Node process plays macOS. */
export const MACOS_ENV = { NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}`, STAND_IN_BOOTED_AT: BOOTED_AT };

/**
 * Gives a scratch home stand-ins that keep state: a list of their runs, and of launchd's jobs. They serve the processes
 * that the box starts, and its `host`.
 */
export function standInState(box) {
  const runsFile = box.write('~/.stand-ins/runs', '');
  const variables = `STAND_IN_STATE='${box.path('~/.stand-ins')}' STAND_IN_BOOTED_AT=${BOOTED_AT}`;
  for (const tool of ['bin/ps', 'bin/launchctl', 'usr/sbin/lsof'])
    box.write(join(box.host.root, tool), `#!/bin/sh\n${variables} exec '${join(STAND_INS, tool)}' "$@"\n`, 0o755);
  return {
    /** The command lines that a process has run. */
    runs: (pid = process.pid) => readFileSync(runsFile, 'utf8').match(new RegExp(`(?<=^${pid} ).*`, 'gm')) ?? [],
    /** Hides the processes of the tests that run meanwhile. */
    hideOthers: () => box.write('~/.stand-ins/within', box.base),
    /** launchd shows a job without a plain `KeepAlive` as on demand. */
    setJob: (pid, label, { onDemand = false } = {}) => box.write('~/.stand-ins/jobs', `${pid} ${label} ${onDemand}\n`),
  };
}
