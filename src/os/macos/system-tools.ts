// Runs `ps`, `lsof` and `launchctl`. Their output counts even if they then fail: `lsof` does when any one process is
// unreadable.
import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Host } from '../../model/host.js';

type SystemTool = 'ps' | 'lsof' | 'launchctl';

const SYSTEM_PATH = ['/usr/bin', '/bin', '/usr/sbin', '/sbin'];

/** The user's PATH is not searched. The host's root comes first, so that a test can put stand-ins there. */
function optionsFor({ root, platform }: Host, timeout: number) {
  const PATH = [...new Set([...SYSTEM_PATH.map((folder) => join(root, folder)), ...SYSTEM_PATH])].join(':');
  // Without a UTF-8 locale, names come escaped. macOS has `C.UTF-8` only from version 15 on.
  const LC_CTYPE = platform === 'darwin' ? 'UTF-8' : 'C.UTF-8';
  // Dates must come in English and in UTC to be parsed.
  const env = { PATH, LC_TIME: 'C', LC_CTYPE, TZ: 'UTC' };
  return { env, timeout, maxBuffer: 64 * 1024 * 1024, encoding: 'utf8' } as const;
}

/** Empty if the tool could not be started or was cut short, since half a list would pass for a whole one. */
export function runTool(host: Host, tool: SystemTool, args: readonly string[]): Promise<string> {
  return new Promise((resolve) => {
    execFile(tool, args, optionsFor(host, 10_000), (error, stdout) => resolve(error?.signal ? '' : stdout));
  });
}

/** It blocks the event loop, so it gives up sooner than `runTool`. */
export function runToolSync(host: Host, tool: SystemTool, args: readonly string[]): string {
  const { error, stdout } = spawnSync(tool, args, optionsFor(host, 2000));
  return error ? '' : stdout;
}
