import { catchLimits } from './parser-limits.js';
import type { Encoding } from './text-file.js';

export type KeyPath = readonly string[];

/** An irregularity that mcptether tolerates but some clients refuse. */
export type Quirk = {
  readonly kind: 'bom' | 'utf-16' | 'comment' | 'trailing-comma' | 'empty';
  readonly line: number;
  readonly column: number;
};

/** Why a file could not be read or parsed. */
export type Fault = {
  readonly problem: string;
  readonly line?: number;
  readonly column?: number;
  /** The file exceeds one of mcptether's own limits. It may be valid, and the client may load it. */
  readonly isOurLimit?: boolean;
};

/** A structured file, read as leniently as we can. Whether a client accepts it is for that client's adapter to say. */
export type Document = {
  readonly file: string;
  readonly exists: boolean;
  /** The parsed contents. If there is a `fault`, whatever could be recovered. */
  readonly value: unknown;
  /** Why it cannot be read. */
  readonly fault?: Fault;
  /** The first quirk of each kind. */
  readonly quirks: readonly Quirk[];
  /** Keys written twice in one object, at the later of the two. An ordinary parser hides them. */
  readonly duplicates: readonly { readonly path: KeyPath; readonly line: number }[];
  readonly lineOf: (path: KeyPath) => number | undefined;
};

export type Parser = (text: string) => Omit<Document, 'file' | 'exists'>;

export function encodingQuirks(encoding: Encoding): Quirk[] {
  if (encoding === 'utf-8-bom') return [{ kind: 'bom', line: 1, column: 1 }];
  return encoding.startsWith('utf-16') ? [{ kind: 'utf-16', line: 1, column: 1 }] : [];
}

export function blankDocument(file: string): Document {
  return { file, exists: false, value: undefined, quirks: [], duplicates: [], lineOf: () => undefined };
}

/** A parser that throws a `LimitError` gives a document with that fault instead. */
export function withLimits(parser: Parser): Parser {
  return (text) => {
    const parsed = catchLimits(() => parser(text));
    if (!('why' in parsed)) return parsed;
    const fault = { problem: parsed.why, isOurLimit: true };
    return { value: undefined, fault, quirks: [], duplicates: [], lineOf: () => undefined };
  };
}

/**
 * A document for config given in a flag or a variable. `name` stands in for the file, and there are no line numbers.
 */
export function inlineDocument(name: string, text: string, parser: Parser): Document {
  return { ...blankDocument(name), ...parser(text), lineOf: () => undefined };
}
