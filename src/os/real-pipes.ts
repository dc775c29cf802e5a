import { spawnSync } from 'node:child_process';
import { closeSync, constants, fstatSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Host } from '../model/host.js';
import { processControlOf } from './process-control.js';

type RealPipe = { readonly theirs: number; readonly ours: Socket };

function openPipe(path: string, stream: number): RealPipe {
  // The reading end has to be open first. The child's end becomes blocking when it is spawned.
  const reading = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const writing = openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
    const [theirs, fd] = stream === 0 ? [reading, writing] : [writing, reading];
    return { theirs, ours: new Socket({ fd, readable: stream !== 0, writable: stream === 0 }) };
  } catch (error) {
    closeSync(reading);
    throw error;
  }
}

/**
 * Node gives a child sockets for its streams, and Linux cannot open /dev/stdin or /dev/stderr on a socket. A server
 * that does so works under a client that uses pipes, and must still work under us. So for each of our own streams
 * that is not a socket, this makes a real pipe. Where that fails, the server gets a socket.
 */
export function realPipes(host: Host): (RealPipe | undefined)[] {
  const pipes: (RealPipe | undefined)[] = [];
  if (processControlOf(host).canReopenSockets) return pipes;
  try {
    const streams = [0, 1, 2].filter((stream) => !fstatSync(stream).isSocket());
    if (streams.length === 0) return pipes;
    const folder = mkdtempSync(join(tmpdir(), 'mcptether-'));
    try {
      spawnSync('mkfifo', streams.map(String), { cwd: folder, env: { PATH: '/bin:/usr/bin' }, stdio: 'ignore' });
      for (const stream of streams) pipes[stream] = openPipe(join(folder, String(stream)), stream);
    } finally {
      rmSync(folder, { recursive: true });
    }
  } catch {
    // No mkfifo, or nowhere to write.
  }
  return pipes;
}
