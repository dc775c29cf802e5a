// Hides secrets in text before it is shown or stored: values known from a config, and whatever looks like a credential.
import type { Environment } from './host.js';
import { createBlockFinder } from './secrets/blocks.js';
import { isOrdinaryVariable, isReference, isSecretName } from './secrets/names.js';
import { findInArgument, findInText } from './secrets/search.js';
import { MASK, maskSpans, type Span } from './secrets/spans.js';
import { plain } from './text.js';

export { isSecretName, MASK };

/** Below this length a value such as `1`, `true` or `debug` would blank out ordinary words. */
const MIN_SECRET_LENGTH = 6;

/** The credentials in arguments or a URL, so that they are also caught when a server echoes them bare. */
export function secretsInArguments(args: readonly string[]): string[] {
  const found = args.flatMap((argument, index) =>
    findInArgument(args, index).map((span) => argument.slice(...span).replace(/^\\?["']|\\?["']$/g, '')),
  );
  return [...new Set(found)].filter((value) => !value.includes(MASK));
}

/** A variable may hold a whole JSON object of headers. */
function quotedValues(text: string): string[] {
  return text.startsWith('{') ? [...text.matchAll(/:\s*"([^"]+)"/g)].flatMap(([, value]) => value ?? []) : [];
}

/** The values of an `env` or `headers` table, except those of ordinary variables such as HOME and PATH. */
export function secretsInTable(table: Environment): string[] {
  return Object.entries(table).flatMap(([name, value]) =>
    value === undefined || isOrdinaryVariable(name) || isReference(value)
      ? []
      : [value, ...secretsInArguments([value]), ...quotedValues(value)],
  );
}

/** A cache: hundreds of entries inherit the same environment object. */
const secretsByEnvironment = new WeakMap<Environment, readonly string[]>();

/** The secrets in the environment that a server inherits. It can print these as easily as those of its entry. */
export function inheritedSecrets(inherited: Environment): readonly string[] {
  const found =
    secretsByEnvironment.get(inherited) ??
    Object.entries(inherited).flatMap(([name, value = '']) =>
      isSecretName(name) ? secretsInTable({ [name]: value }) : value.includes('://') ? secretsInArguments([value]) : [],
    );
  secretsByEnvironment.set(inherited, found);
  return found;
}

/** The ways in which a server may print a value that it was given. */
function printedForms(secret: string): string[] {
  const cookies = /^[\w.-]+=[^;]+; ?[\w.-]+=/.test(secret) ? secret.split(';') : [];
  return [
    secret,
    secret.replace(/^(?:Bearer|Basic|Token) +/i, ''),
    // ODBC connection strings quote a value with braces.
    secret.replace(/^\{(.*)\}$/, '$1'),
    JSON.stringify(secret).slice(1, -1),
    new URLSearchParams({ '': secret }).toString().slice(1),
    secret.replace(/%([2-7][\da-f])/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16))),
    ...cookies.map((cookie) => cookie.slice(cookie.indexOf('=') + 1)),
    // Stderr is masked a line at a time, so each line of a multi-line key is a secret of its own.
    ...secret.split(/\r?\n/),
  ];
}

function occurrences(text: string, values: readonly string[]): Span[] {
  const spans: Span[] = [];
  for (const value of values) {
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length))
      spans.push([at, at + value.length]);
  }
  return spans;
}

export type Masker = {
  /** Outside text, of one line or many, without control sequences or secrets. */
  readonly text: (text: string) => string;
  /** For a tool's name, where `production` in `deploy_production` is a word and not a leak. */
  readonly name: (name: string) => string;
  readonly args: (args: readonly string[]) => string[];
};

/** Masks the given values wherever they appear, and anything else that has the shape of a credential. */
export function createMasker(secrets: Iterable<string>): Masker {
  const known = [...new Set([...secrets].flatMap(printedForms).map(plain))].filter(
    (form) => form.length >= MIN_SECRET_LENGTH,
  );
  const knownNonWords = known.filter((secret) => !/^[a-z_-]{1,15}$/i.test(secret));
  const mask = (text: string, found: readonly Span[]): string =>
    maskSpans(text, [...found, ...occurrences(text, known)]);
  return {
    name(raw) {
      const name = plain(raw);
      return maskSpans(name, occurrences(name, knownNonWords));
    },
    text(raw) {
      const text = plain(raw);
      return mask(text, findInText(text));
    },
    args: (raw) => raw.map(plain).map((argument, index, args) => mask(argument, findInArgument(args, index))),
  };
}

/**
 * For a stream that is masked a line at a time: masks the secrets that take several lines, such as a PEM private key.
 * Give it every line in order, also those that will not be shown, and give what is shown to `Masker.text` afterwards.
 */
export function createBlockMasker(): (line: string) => string {
  const find = createBlockFinder();
  return (raw) => {
    const line = plain(raw);
    const spans = find(line);
    return spans.length > 0 ? maskSpans(line, spans) : raw;
  };
}
