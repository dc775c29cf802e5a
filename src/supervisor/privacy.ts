import type { Environment } from '../model/host.js';
import { createMasker, MASK, type Masker, secretsInArguments, secretsInTable } from '../model/mask.js';
import { truncateAtWord } from '../model/text.js';

const MAX_TEXT_LENGTH = 4000;
/** Fewer characters than this match the start of some secret by chance. */
const MIN_PREFIX = 6;

/** Masks the start of a secret at the end of a text that was cut short: by us, by the server, or by its death. */
function maskCutSecret(text: string, secrets: readonly string[]): string {
  const kept = text.replace(/ ?(?:…|\.{3})$/, '');
  let cut = kept.length;
  for (const secret of secrets) {
    const prefix = secret.slice(0, MIN_PREFIX);
    let at = kept.indexOf(prefix, kept.length - secret.length);
    while (at >= 0 && !secret.startsWith(kept.slice(at))) at = kept.indexOf(prefix, at + 1);
    if (at >= 0) cut = Math.min(cut, at);
  }
  return cut === kept.length ? text : kept.slice(0, cut) + MASK + text.slice(kept.length);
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
  let cuttable: string[] = [];
  return (text) => {
    if (!masker) {
      const secrets = [...secretsInTable(env), ...secretsInArguments(command)];
      masker = createMasker(secrets);
      // The start of a path is another path, and an error often ends with one.
      cuttable = secrets
        .flatMap((secret) => secret.split('\n'))
        .filter((line) => line.length > MIN_PREFIX && !/^\/[^/]*\//.test(line));
    }
    const masked = maskCutSecret(masker.text(truncateAtWord(text, MAX_TEXT_LENGTH)), cuttable);
    const quoted = privateTexts().filter((value) =>
      value.split('\n').some((line) => masked.includes(line.slice(0, 4))),
    );
    return quoted.length === 0 ? masked : createMasker(quoted).text(masked);
  };
}
