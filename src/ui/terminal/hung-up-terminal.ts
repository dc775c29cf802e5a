import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';

/** At exit Node resets the terminal, and aborts with a core dump if that has hung up. It skips a closed descriptor. */
export function closeAtExitIfHungUp(): void {
  const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
  process.once('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
}
