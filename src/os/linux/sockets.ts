import { readProcFile, readProcFolder, readProcLink } from './proc.js';

/** TCP_LISTEN, as the state column of /proc/net/tcp has it. */
const LISTEN = '0A';

/** The sockets that listen on the port, or on any port, named as the links in /proc/PID/fd name them. */
function listeningSockets(port: number | undefined): Set<string> {
  const sockets = new Set<string>();
  for (const line of `${readProcFile('net/tcp')}\n${readProcFile('net/tcp6')}`.split('\n')) {
    const [, address = '', , state, , , , , , inode] = line.trim().split(/\s+/);
    const isOnPort = port === undefined || Number.parseInt(address.split(':')[1] ?? '', 16) === port;
    if (state === LISTEN && isOnPort) sockets.add(`socket:[${inode}]`);
  }
  return sockets;
}

export async function findListener(pids: readonly number[], port?: number): Promise<number | undefined> {
  const sockets = listeningSockets(port);
  if (sockets.size === 0) return undefined;
  return pids.find((pid) =>
    readProcFolder(`${pid}/fd`).some((fd) => sockets.has(readProcLink(`${pid}/fd/${fd}`) ?? '')),
  );
}
