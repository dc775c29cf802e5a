import type { Environment } from '../model/host.js';
import { createMasker, MASK, type Masker, secretsInArguments, secretsInTable } from '../model/mask.js';
import { truncateAtWord } from '../model/text.js';

const MAX_TEXT_LENGTH = 4000;
/** A shorter text could match the start of a secret by chance. */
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
 * Returns a function that masks what a server prints. A wrapper cannot tell its entry's `env` from what the client
 * passed on, so any variable may hold a secret. `privateTexts` gives the values of recent tool calls, which are masked
 * too. `laterSecrets` gives those found at run time, as a new array whenever they change.
 */
export function serverMask(
  env: Environment,
  command: readonly string[],
  privateTexts: () => readonly string[],
  laterSecrets?: () => readonly string[] | undefined,
): (text: string) => string {
  let masker: Masker | undefined;
  let later: readonly string[] | undefined;
  let prefixCandidates: string[] = [];
  return (text) => {
    if (!masker || later !== laterSecrets?.()) {
      later = laterSecrets?.();
      const secrets = [...secretsInTable(env), ...secretsInArguments(command), ...(later ?? [])];
      masker = createMasker(secrets);
      // Paths are left out: the start of one is an ordinary path, and errors often end with a path.
      prefixCandidates = secrets
        .flatMap((secret) => secret.split('\n'))
        .filter((line) => line.length > MIN_PREFIX && !/^\/[^/]*\//.test(line));
    }
    const masked = maskCutSecret(masker.text(truncateAtWord(text, MAX_TEXT_LENGTH)), prefixCandidates);
    const quoted = privateTexts().filter((value) =>
      value.split('\n').some((line) => masked.includes(line.slice(0, 4))),
    );
    return quoted.length === 0 ? masked : createMasker(quoted).text(masked);
  };
}
