// The process table where there is no /proc.
import { basename } from 'node:path';
import type { ProcessRow } from '../model/process.js';

const LINE = /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(\S+)\s+(\w{3} \w{3} +\d+ [\d:]{8} \d{4})\s+(.*)$/;

/** The output of a system tool, in English and UTC. What it printed counts even if it then failed. */
export async function outputOf(tool: string, args: readonly string[]): Promise<string> {
  // Not at the top: on Linux `status` starts no program, and this module takes milliseconds to load.
  const { execFile } = await import('node:child_process');
  const env = { PATH: '/usr/bin:/bin:/usr/sbin:/sbin', LC_ALL: '', LC_TIME: 'C', LC_CTYPE: 'C.UTF-8', TZ: 'UTC' };
  return new Promise((resolve) => {
    execFile(tool, args, { env, maxBuffer: 64 * 1024 * 1024, timeout: 10_000 }, (_error, stdout) => resolve(stdout));
  });
}

export function parsePs(output: string): ProcessRow[] {
  return output.split('\n').flatMap((line) => {
    const [, pid, parent, state = 'Z', terminal = '', started = '', command = ''] = LINE.exec(line) ?? [];
    const startedAt = Date.parse(`${started} UTC`);
    if (state.startsWith('Z') || Number.isNaN(startedAt)) return [];
    const argv = command.split(' ').filter(Boolean);
    return {
      pid: Number(pid),
      parentPid: Number(parent),
      startedAt,
      startKey: started.replace(/ +/g, ' '),
      name: basename(argv[0] ?? ''),
      argv,
      stopped: state.startsWith('T'),
      hasTerminal: !/^[?-]+$/.test(terminal),
    };
  });
}

export async function psRows(): Promise<ProcessRow[]> {
  const columns = ['pid=', 'ppid=', 'state=', 'tty=', 'lstart=', 'args='].flatMap((column) => ['-o', column]);
  return parsePs(await outputOf('ps', ['-ww', '-U', String(process.getuid?.() ?? 0), ...columns]));
}
