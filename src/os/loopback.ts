import { connect } from 'node:net';

const TIMEOUT_MS = 500;

function accepts(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: TIMEOUT_MS });
    const end = (isOpen: boolean): void => {
      socket.destroy();
      resolve(isOpen);
    };
    // On loopback only a listener with a full queue, such as a stopped one, leaves a connection waiting.
    socket.on('connect', () => end(true)).on('timeout', () => end(true));
    socket.on('error', () => end(false));
  });
}

/** Whether anything listens on a TCP port of this machine. It opens a connection, and sends nothing. */
export async function isPortOpen(hostname: string, port: number): Promise<boolean> {
  if (/^127\.[\d.]+$/.test(hostname)) return accepts(hostname, port);
  return (await accepts('127.0.0.1', port)) || accepts('::1', port);
}
