export type Span = { readonly from: number; readonly to: number };

/** A list as it is written in the file, where a name can be added. In `brackets` the span includes them. */
export type Site = Span & { readonly layout: 'brackets' | 'lines'; readonly items: readonly Span[] };

/** Stands for whatever cannot be read. It is an error only if the whitelist turns out to need it. */
export type Unknown = { readonly kind: 'unknown'; readonly at?: number; readonly why: string };

export type Text = { readonly kind: 'text'; readonly at: number; readonly text: string };

/** Lists and maps are shared and changed in place, as they are in the running program. */
export type List = {
  readonly kind: 'list';
  items: Value[];
  sites: Site[];
  readonly frozen?: boolean;
  spoilt?: Unknown;
};

export type Mapping = { readonly kind: 'map'; readonly entries: Map<string, Value>; spoilt?: Unknown };

/** What a file holds, whatever its format. */
export type Value = Text | List | Mapping | Unknown;

export const unknown = (at: number | undefined, why: string): Unknown => ({ kind: 'unknown', at, why });

/** The value, unless something may have changed it in a way that we cannot follow. */
export const settled = (value: Value): Value => ('spoilt' in value && value.spoilt) || value;
