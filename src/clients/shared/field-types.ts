// Checks of a field's type, for the clients that refuse a file or an entry because of one.
import * as z from 'zod/mini';
import { valueAt } from '../../model/record.js';

/** `name` completes "Make it …" in a message. */
type FieldType = { readonly name: string; readonly schema: z.ZodMiniType };

export const OBJECT: FieldType = { name: 'an object', schema: z.object({}) };
export const LIST: FieldType = { name: 'a list', schema: z.array(z.unknown()) };
export const NAMES: FieldType = { name: 'a list of names', schema: z.array(z.string()) };
export const BOOLEAN: FieldType = { name: 'true or false', schema: z.boolean() };
export const TEXT: FieldType = { name: 'text', schema: z.string() };
/** TOML also has `inf` and `nan`, which `z.number()` refuses. */
export const NUMBER: FieldType = { name: 'a number', schema: z.custom((value) => typeof value === 'number') };

/** The first field that is present and has the wrong type. The keys of `types` are dotted paths. */
export function firstWrongType(
  value: unknown,
  types: Readonly<Record<string, FieldType>>,
): { readonly field: string; readonly expected: string } | undefined {
  for (const [field, { name, schema }] of Object.entries(types)) {
    const found = valueAt(value, ...field.split('.'));
    if (found !== undefined && !schema.safeParse(found).success) return { field, expected: name };
  }
  return undefined;
}
