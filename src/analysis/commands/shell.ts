// The one reader of shell code. shell-quote splits a line into words and operators; this file groups them into
// statements. It knows no grammar beyond that: `while`, `do` and `done` are ordinary words.
import { type ParseEntry, parse } from 'shell-quote';

export { SHELL } from '../../model/launchers.js';
export const SHELL_SHEBANG = /^#!.*[/ ](?:ba|da|z|k|a)?sh\b/;

/**
 * The text of a word or glob has its quotes removed, and its variables still to be filled in by `expandVariables`.
 * An operator is a pipe, a redirection, a parenthesis or `&`.
 */
export type ShellToken = { readonly kind: 'word' | 'glob' | 'operator'; readonly text: string };

/** What stands between two of `;`, `&&`, `||` and the end of a line. */
type ShellStatement = {
  readonly tokens: readonly ShellToken[];
  /** False when its line has an unclosed quote or `${`, so that the tokens are a best guess. */
  readonly isExact: boolean;
};

const SEPARATOR = /^(?:;;?|&&|\|\|)$/;
/** An escape, a quoted string, a variable with a `#` in it, or a comment: text in which nothing else is special. */
const OPAQUE = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$#|\$\{#?\w*#{0,2}|(?:^|[\s;&|(])#.*/;
const SPECIAL = new RegExp(String.raw`${OPAQUE.source}|(#)|(\(\([^()]*\)\))|(['"])`, 'g');

/** A variable is kept in a word as its name between two NULs, which no argument can contain. */
const placeholder = (name: string): string => `\0${name}\0`;

/** `lookUp` gets what stood after `$` or inside `${…}`, such as `HOME` or `PORT:-80`. For a lone `$` that is `''`. */
export function expandVariables(text: string, lookUp: (expression: string) => string): string {
  return text.replace(/\0([^\0]*)\0/g, (_, expression: string) => lookUp(expression));
}

/** The token's text with each variable written as `${NAME}`. */
export function sourceOf({ text }: ShellToken): string {
  return expandVariables(text, (expression) => (expression === '' ? '$' : `\${${expression}}`));
}

/** Whether the token is `"$@"`, which stands for all the arguments of the script. */
export function isAllArguments({ text }: ShellToken): boolean {
  return text === placeholder('@');
}

/** For matching against a pattern: one space between tokens, and `_` for any white space inside one. */
export function normalisedText(tokens: readonly ShellToken[]): string {
  return tokens.map((token) => sourceOf(token).replace(/\s/g, '_')).join(' ');
}

/** The position of `-c`, alone or among other flags as in `-lc`, in a shell's arguments; -1 if it runs a file. */
export function inlineFlagIndex(args: readonly string[]): number {
  return args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
}

/** The lines of a script, with those that end in a backslash joined to the next. */
export function linesOfScript(script: string): string[] {
  return script.replace(/\\\r?\n/g, '').split('\n');
}

function tokenise(line: string): { readonly entries: readonly ParseEntry[]; readonly isExact: boolean } {
  let isExact = true;
  const prepared = line.replace(SPECIAL, (match, hash?: string, arithmetic?: string, openQuote?: string) => {
    if (openQuote) isExact = false;
    // shell-quote would start a comment in the middle of a word, and end a statement inside `for ((…; …; …))`.
    return hash ? '\\#' : arithmetic ? '(())' : match;
  });
  try {
    return { entries: parse(prepared, placeholder), isExact };
  } catch {
    // shell-quote throws on a `${` that does not close within its word, as in an unquoted `${A:-b c}`.
    return { entries: parse(prepared.replace(/\$+\{/g, '{'), placeholder), isExact: false };
  }
}

/** The statements of one line, without its comment. */
export function readShellLine(line: string): ShellStatement[] {
  const { entries, isExact } = tokenise(line);
  const groups: ShellToken[][] = [[]];
  for (const entry of entries) {
    const tokens = groups.at(-1);
    if (typeof entry === 'string') tokens?.push({ kind: 'word', text: entry });
    else if ('comment' in entry) break;
    else if (entry.op === 'glob') tokens?.push({ kind: 'glob', text: entry.pattern });
    else if (SEPARATOR.test(entry.op)) groups.push([]);
    else tokens?.push({ kind: 'operator', text: entry.op });
  }
  return groups.filter((tokens) => tokens.length > 0).map((tokens) => ({ tokens, isExact }));
}

export function readShellScript(script: string): ShellStatement[] {
  return linesOfScript(script).flatMap(readShellLine);
}
