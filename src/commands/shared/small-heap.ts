import { setFlagsFromString } from 'node:v8';

/**
 * Stops V8's young generation from growing. It doubles whenever enough has survived in it, up to 32 MiB, which buys
 * nothing in a program that is idle nearly all of the time.
 *
 * Call this once the code is loaded: after a change of flag, Node compiles its own modules afresh.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}
