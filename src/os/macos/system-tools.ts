// Runs `ps` and `lsof`. Their output counts even if they then fail: `lsof` does when any one process is unreadable.
import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Host } from '../../model/host.js';

const SYSTEM_PATH = ['/usr/bin', '/bin', '/usr/sbin', '/sbin'];

/** The user's PATH is not searched. The host's root comes first, so that a test can put stand-ins there. */
function optionsFor({ root }: Host, timeout: number) {
  const PATH = [...new Set([...SYSTEM_PATH.map((folder) => join(root, folder)), ...SYSTEM_PATH])].join(':');
  // Dates must come in English and in UTC to be parsed.
  const env = { PATH, LC_ALL: '', LC_TIME: 'C', LC_CTYPE: 'C.UTF-8', TZ: 'UTC' };
  return { env, timeout, maxBuffer: 64 * 1024 * 1024, encoding: 'utf8' } as const;
}

export function runTool(host: Host, tool: string, args: readonly string[]): Promise<string> {
  return new Promise((resolve) => {
    execFile(tool, args, optionsFor(host, 10_000), (_error, stdout) => resolve(stdout));
  });
}

/** It blocks the event loop, so it gives up sooner than `runTool`. */
export function runToolSync(host: Host, tool: string, args: readonly string[]): string {
  return spawnSync(tool, args, optionsFor(host, 2000)).stdout ?? '';
}
