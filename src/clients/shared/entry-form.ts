// Some clients take an entry in a second form, with the usual fields under other keys: `transport.command`, `command.path`.
import type { KeyPath } from '../../files/document.js';
import { isRecord, valueAt } from '../../model/record.js';

/** Where one entry keeps each usual field, such as `command` or `env`, that is not under its own name. */
export type FieldPaths = Readonly<Record<string, KeyPath>>;

/** Tells which form an entry is written in. */
export type EntryForm = (entry: unknown) => FieldPaths;

export function fieldsUnder(key: string, fields: readonly string[]): FieldPaths {
  return Object.fromEntries(fields.map((field) => [field, [key, field]]));
}

/** The entry as it would be written in the usual form. */
export function inUsualForm(entry: unknown, form: EntryForm | undefined): unknown {
  if (!form || !isRecord(entry)) return entry;
  const paths = Object.entries(form(entry));
  const kept = Object.entries(entry).filter(([key]) => !paths.some(([field, [top]]) => key === field || key === top));
  const moved = paths.map(([field, path]) => [field, valueAt(entry, ...path)]);
  return Object.fromEntries([...moved.filter(([, value]) => value !== undefined), ...kept]);
}

/** Where the entry keeps what the usual form has at `keys`. */
export function pathInEntry(entry: unknown, form: EntryForm | undefined, keys: KeyPath): KeyPath {
  const [field, ...rest] = keys;
  const [, path] = Object.entries(form?.(entry) ?? {}).find(([name]) => name === field) ?? [];
  return path ? [...path, ...rest] : keys;
}
