import { readProcFile, readProcFolder, readProcLink } from './proc.js';

/** TCP_LISTEN, as the state column of /proc/net/tcp has it. */
const LISTEN = '0A';
/** The wildcard and loopback addresses, as that file writes them, with the host by which each is reached. */
const LOOPBACK_HOSTS: Readonly<Record<string, string>> = {
  '00000000': '127.0.0.1',
  '0100007F': '127.0.0.1',
  '00000000000000000000000000000000': '[::1]',
  '00000000000000000000000001000000': '[::1]',
  '0000000000000000FFFF00000100007F': '127.0.0.1',
};

type ListeningSocket = { readonly address: string; readonly port: number };

/** By the name that the links in /proc/PID/fd give them. */
function listeningSockets(): Map<string, ListeningSocket> {
  const sockets = new Map<string, ListeningSocket>();
  for (const line of `${readProcFile('net/tcp')}\n${readProcFile('net/tcp6')}`.split('\n')) {
    const [, local = '', , state, , , , , , inode] = line.trim().split(/\s+/);
    const [address = '', port = ''] = local.split(':');
    if (state === LISTEN) sockets.set(`socket:[${inode}]`, { address, port: Number.parseInt(port, 16) });
  }
  return sockets;
}

function heldBy(pid: number, sockets: ReadonlyMap<string, ListeningSocket>): ListeningSocket[] {
  if (sockets.size === 0) return [];
  return readProcFolder(`${pid}/fd`).flatMap((fd) => sockets.get(readProcLink(`${pid}/fd/${fd}`) ?? '') ?? []);
}

export async function listeners(pids: readonly number[], port?: number): Promise<number[]> {
  if (pids.length === 0) return [];
  const sockets = new Map([...listeningSockets()].filter(([, socket]) => port === undefined || socket.port === port));
  return pids.filter((pid) => heldBy(pid, sockets).length > 0);
}

export async function loopbackListeners(pids: readonly number[]): Promise<string[]> {
  const sockets = listeningSockets();
  const held = pids.flatMap((pid) => heldBy(pid, sockets));
  return [
    ...new Set(
      held.flatMap(({ address, port }) => (LOOPBACK_HOSTS[address] ? `${LOOPBACK_HOSTS[address]}:${port}` : [])),
    ),
  ];
}
