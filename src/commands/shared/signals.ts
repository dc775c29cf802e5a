/** How long a command may take to end what it started. Probes are ended even if we exit first. */
const SHUTDOWN_TIMEOUT_MS = 5000;
const HUNG_READ_MS = 2000;

/**
 * Aborts on a signal that asks us to stop, so that a command can end what it started before it exits.
 * Handling a signal takes away its default effect, so a shutdown that is stuck, say on a `ps` that never answers,
 * is cut short with exit 2.
 */
export function stopSignal(): AbortController {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const) process.on(signal, () => stop.abort());
  stop.signal.addEventListener('abort', () => setTimeout(() => process.exit(2), SHUTDOWN_TIMEOUT_MS).unref());
  return stop;
}

/**
 * Waits for a read that may never end, as on a network folder that hangs. Node does not exit while one is open, not even
 * by `process.exit`, so we then end as Ctrl-C would end a program that does not handle it.
 */
export async function endIfHung(read: Promise<unknown>): Promise<void> {
  const timer = setTimeout(() => process.removeAllListeners('SIGINT').kill(process.pid, 'SIGINT'), HUNG_READ_MS);
  await read;
  clearTimeout(timer);
}
