import { fstatSync } from 'node:fs';
import type { Host } from '../model/host.js';
import { processControlOf } from './process-control.js';

const POLL_MS = 1000;

/** Calls back when whatever reads our stdout has closed it. A write would fail, but we may write nothing for days. */
export function onStdoutClosed(host: Host, signal: AbortSignal, onClosed: () => void): void {
  process.stdout.on('error', onClosed).on('close', onClosed);
  const output = fstatSync(process.stdout.fd);
  if (output.isSocket()) {
    // An empty write fails on a socket whose peer has gone, though not on a pipe.
    const timer = setInterval(() => process.stdout.writableLength === 0 && process.stdout.write(''), POLL_MS);
    signal.addEventListener('abort', () => clearInterval(timer));
  } else if (output.isFIFO()) {
    processControlOf(host).watchStdoutPipe(onClosed, signal);
  }
}
