// What a process has open: its standard input, and the ports that it listens on.
import { readdirSync, readFileSync } from 'node:fs';
import type { Host } from '../model/host.js';
import { readProcLink } from './proc-table.js';
import { outputOf } from './ps-table.js';

const LISTEN = '0A';

/** Port by socket, as `/proc/PID/fd` names sockets. */
function listeningSockets(): Map<string, number> {
  const sockets = new Map<string, number>();
  for (const table of ['tcp', 'tcp6']) {
    try {
      for (const line of readFileSync(`/proc/net/${table}`, 'latin1').split('\n')) {
        const [, local = '', , state, , , , , , inode] = line.trim().split(/\s+/);
        if (state === LISTEN) sockets.set(`socket:[${inode}]`, Number.parseInt(local.split(':')[1] ?? '', 16));
      }
    } catch {
      // A kernel without IPv6 has no tcp6.
    }
  }
  return sockets;
}

function descriptorsOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => readProcLink(`${pid}/fd/${fd}`) ?? []);
  } catch {
    return [];
  }
}

/** The first of these processes that listens on the port, or on any port if none is given. */
export async function findListener(host: Host, pids: readonly number[], port?: number): Promise<number | undefined> {
  if (host.platform !== 'linux') {
    const listening = (await outputOf('lsof', ['-nP', '-t', `-iTCP${port ? `:${port}` : ''}`, '-sTCP:LISTEN']))
      .split('\n')
      .map(Number);
    return pids.find((pid) => listening.includes(pid));
  }
  const wanted = new Set(
    [...listeningSockets()].filter(([, found]) => found === (port ?? found)).map(([socket]) => socket),
  );
  return wanted.size === 0 ? undefined : pids.find((pid) => descriptorsOf(pid).some((target) => wanted.has(target)));
}

/** An agent gives its server a pipe or a socket. A person gives it a terminal, and a service manager /dev/null. */
export async function readsFromPipe(host: Host, pid: number): Promise<boolean> {
  if (host.platform === 'linux') return /^(?:pipe|socket):/.test(readProcLink(`${pid}/fd/0`) ?? '');
  return /^t(?:PIPE|FIFO|unix)$/m.test(await outputOf('lsof', ['-a', '-p', String(pid), '-d', '0', '-Ft']));
}
