// The variable syntaxes and `.env` files that several clients support.
import util from 'node:util';
import type { Files } from '../../files/files.js';
import type { TextFile } from '../../files/text-file.js';
import { stringTable } from './fields.js';
import type { LaunchDialect, VariableLookup } from './invocation.js';

/** For a client that passes every reference on as text. */
export const LITERAL: Pick<LaunchDialect, 'variables' | 'expand' | 'formatReference'> = {
  variables: {},
  expand: (text) => text,
  formatReference: () => undefined,
};

export function formatBraced(name: string): string {
  return `\${${name}}`;
}

/** `${NAME}` and `${NAME:-default}`. An unset one stays as it is, and an empty value beats the default. */
export function expandBraced(text: string, lookup: VariableLookup): string {
  return text.replace(/\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}?/g, (reference: string, name: string, fallback?: string) => {
    // Matching an unclosed reference too keeps the search linear.
    if (!reference.endsWith('}')) return reference;
    return lookup(name, fallback !== undefined) ?? fallback ?? reference;
  });
}

/** `${NAME}` alone, for a client that knows no defaults. An unset one stays as it is. */
export function expandPlainBraced(text: string, lookup: VariableLookup): string {
  return text.replace(/\$\{([A-Za-z_]\w*)\}/g, (reference, name: string) => lookup(name) ?? reference);
}

export function formatEnvPrefixed(name: string): string {
  return `\${env:${name}}`;
}

/** `${env:NAME}`. An unset one stays as it is. */
export function expandEnvPrefixed(text: string, lookup: VariableLookup): string {
  return text.replace(/\$\{env:(\w+)\}/g, (reference, name: string) => lookup(name) ?? reference);
}

/** As `expandBraced`, and `$NAME` too. */
export function expandShellLike(text: string, lookup: VariableLookup): string {
  return expandBareAnd(expandBraced, text, lookup);
}

/** `$NAME`, and what `braced` expands. */
export function expandBareAnd(braced: typeof expandBraced, text: string, lookup: VariableLookup): string {
  const start = text.replace(/^Bearer /, '').split('/', 1)[0];
  return text.replace(/\$\{[^}]*\}?|\$([A-Za-z_]\w*)/g, (reference: string, name?: string) => {
    if (name === undefined) return braced(reference, lookup);
    // A `$` inside a value may be part of a password, which a finding must not repeat as a variable's name.
    const isWhole = start === reference && /^[A-Z][A-Z_]+$/.test(name);
    return lookup(name, !isWhole) ?? reference;
  });
}

/** Node's parser takes quadratic time on some text, and cannot be interrupted. */
const MAX_ENV_KIB = 128;

function envText(file: string, files: Files): TextFile {
  const read = files.textFile(file);
  if (read.kind !== 'text' || read.text.length <= MAX_ENV_KIB * 1024) return read;
  return { kind: 'unreadable', reason: `it is larger than ${MAX_ENV_KIB} KiB`, isOurLimit: true };
}

/** The variables of a `.env` file; undefined if it cannot be read. */
export function readEnvFile(file: string, files: Files): Record<string, string> | undefined {
  const read = envText(file, files);
  return read.kind === 'text' ? stringTable(util.parseEnv(read.text)) : undefined;
}

/**
 * A reason not to probe, if the `.env` file is too large for us or is not a regular file (a password manager's pipe,
 * say). The client may still load it, and the probe would run without its variables.
 */
export function envFileSkipReason(file: string | undefined, files: Files): string | undefined {
  const read = file === undefined ? undefined : envText(file, files);
  return read?.kind === 'unreadable' && read.isOurLimit ? `mcptether does not read ${file}: ${read.reason}` : undefined;
}

export function pickVariables(
  variables: LaunchDialect['variables'],
  keep: (name: string, value: string) => boolean,
): Record<string, string> {
  return Object.fromEntries(Object.entries(stringTable(variables)).filter(([name, value]) => keep(name, value)));
}
