import { onFailure } from './failure.js';

/** How long a command may take to end what it started. After that, the probe guard ends whatever is left. */
const SHUTDOWN_LIMIT_MS = 5000;

/**
 * Aborts when we are asked to stop or have failed, so that a command can end what it started before it exits.
 * Handling a signal takes away its default effect, so a shutdown that is stuck, say on a `ps` that never answers,
 * is cut short with exit 2.
 */
export function stopSignal(): AbortController {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const) process.on(signal, () => stop.abort());
  stop.signal.addEventListener('abort', () => setTimeout(() => process.exit(2), SHUTDOWN_LIMIT_MS).unref());
  onFailure(() => stop.abort());
  return stop;
}
