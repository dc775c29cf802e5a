// The values that every whitelist format is read into. `at` is an offset in the file's text. A value that is
// read from source code also has its `file`, since constants can be imported.
export type SourceRange = { readonly from: number; readonly to: number };

/** Where a list is written in the file, so that a name can be added to it. With `brackets` the range includes them. */
export type ListLiteral = SourceRange & {
  readonly layout: 'brackets' | 'lines';
  readonly items: readonly SourceRange[];
  readonly file?: string;
};

/** Stands for whatever cannot be read. It is an error only if the whitelist turns out to need it. */
export type UnknownValue = {
  readonly kind: 'unknown';
  readonly at?: number;
  readonly file?: string;
  readonly why: string;
  /** Set if this is a function that the source defines. */
  readonly functionName?: string;
};

export type TextValue = { readonly kind: 'text'; readonly at: number; readonly file?: string; readonly text: string };

/** Lists and maps are shared and changed in place, as they are in the running program. */
export type ListValue = {
  readonly kind: 'list';
  items: StaticValue[];
  literals: ListLiteral[];
  readonly frozen?: boolean;
  invalidatedBy?: UnknownValue;
};

export type MapValue = {
  readonly kind: 'map';
  readonly entries: Map<string, StaticValue>;
  invalidatedBy?: UnknownValue;
};

/** What a file holds, whatever its format. */
export type StaticValue = TextValue | ListValue | MapValue | UnknownValue;

export const unknown = (at: number | undefined, why: string): UnknownValue => ({ kind: 'unknown', at, why });

/** The value or, if code that the evaluator cannot follow may have changed it, the reason why it is unknown. */
export const unlessInvalidated = (value: StaticValue): StaticValue =>
  ('invalidatedBy' in value && value.invalidatedBy) || value;
