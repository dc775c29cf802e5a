import { spawn } from 'node:child_process';
import { fstatSync } from 'node:fs';

const POLL_MS = 1000;

/** Calls back when whatever reads our stdout has closed it. A write would fail, but we may write nothing for days. */
export function onStdoutClosed(platform: NodeJS.Platform, signal: AbortSignal, onClosed: () => void): void {
  process.stdout.on('error', onClosed).on('close', onClosed);
  const output = fstatSync(process.stdout.fd);
  if (output.isSocket()) {
    // An empty write fails on a socket whose peer has gone, though not on a pipe.
    const timer = setInterval(() => process.stdout.writableLength === 0 && process.stdout.write(''), POLL_MS);
    signal.addEventListener('abort', () => clearInterval(timer));
  } else if (output.isFIFO() && platform === 'linux') {
    // Node cannot poll a pipe that it only writes to. GNU tail does, and dies of SIGPIPE; any other tail just exits.
    spawn('tail', ['-f', `--pid=${process.pid}`, '/dev/null'], { stdio: ['ignore', 'inherit', 'ignore'], signal })
      .on('error', () => undefined)
      .on('exit', (_, endedBy) => endedBy === 'SIGPIPE' && onClosed());
  }
}
