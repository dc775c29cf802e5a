// `wrap` under a drill. A launch script may start the wrapper, which would absorb every fault meant for the server.
import { spawn } from 'node:child_process';
import { constants } from 'node:os';

/** Runs the server on our own standard streams, and ends as it does. */
export function passThrough([command = '', ...args]: readonly string[]): void {
  const server = spawn(command, args, { stdio: 'inherit' });
  process.on('SIGTERM', () => server.kill('SIGTERM'));
  server.on('error', (error) => {
    process.stderr.write(`mcptether wrap: ${error.message}\n`);
    process.exitCode = 127;
  });
  server.on('exit', (code, signal) => {
    process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
  });
}
