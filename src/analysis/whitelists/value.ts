export type SourceRange = { readonly from: number; readonly to: number };

/** A list as it is written in the file, where a name can be added. In `brackets` the span includes them. */
export type ListLiteral = SourceRange & {
  readonly layout: 'brackets' | 'lines';
  readonly items: readonly SourceRange[];
};

/** Stands for whatever cannot be read. It is an error only if the whitelist turns out to need it. */
export type UnknownValue = { readonly kind: 'unknown'; readonly at?: number; readonly why: string };

export type TextValue = { readonly kind: 'text'; readonly at: number; readonly text: string };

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

/** The value, unless something may have changed it in a way that we cannot follow. */
export const unlessInvalidated = (value: StaticValue): StaticValue =>
  ('invalidatedBy' in value && value.invalidatedBy) || value;
