import type { Environment } from '../model/host.js';
import { createMasker, type Masker, secretsInArguments, secretsInTable } from '../model/mask.js';

const LONGEST = 4000;

/** A secret cut in half would not be recognised, so the cut falls between words. */
function startOf(text: string): string {
  return text.length <= LONGEST ? text : `${text.slice(0, text.lastIndexOf(' ', LONGEST) + 1)}…`;
}

/**
 * Masks what a server prints. A wrapper cannot tell its entry's `env` from what the client passed on, so every
 * variable counts as a secret; and so do the values in recent tool calls.
 */
export function serverMask(
  env: Environment,
  command: readonly string[],
  privateTexts: () => readonly string[],
): (text: string) => string {
  let masker: Masker | undefined;
  return (text) => {
    masker ??= createMasker([...secretsInTable(env), ...secretsInArguments(command)]);
    const masked = masker.text(startOf(text));
    const quoted = privateTexts().filter((value) =>
      value.split('\n').some((line) => masked.includes(line.slice(0, 4))),
    );
    return quoted.length === 0 ? masked : createMasker(quoted).text(masked);
  };
}
