import { valueAt } from '../model/record.js';
import * as z from 'zod/mini';

type Stored<Data> =
  | { readonly kind: 'valid'; readonly data: Data }
  /** A later release wrote it. It is not damaged, so it must not be repaired or overwritten. */
  | { readonly kind: 'newer'; readonly version: number }
  /** `problem` names the first field that is wrong, and why. */
  | { readonly kind: 'invalid'; readonly problem: string };

/** Checks the JSON of a file that mcptether stored with a `version` field. `latest` is the version that we write. */
export function parseStored<Data>(value: unknown, schema: z.core.$ZodType<Data>, latest: number): Stored<Data> {
  const version = valueAt(value, 'version');
  if (typeof version === 'number' && version > latest) return { kind: 'newer', version };
  const parsed = z.safeParse(schema, value);
  if (parsed.success) return { kind: 'valid', data: parsed.data };
  const [issue] = parsed.error.issues;
  return { kind: 'invalid', problem: `${issue?.path.join('.') || 'top level'}: ${issue?.message}` };
}
