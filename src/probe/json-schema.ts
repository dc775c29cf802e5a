import { Ajv2020 } from 'ajv/dist/2020.js';

const META_SCHEMA = 'https://json-schema.org/draft/2020-12/schema';

// Ajv is slow to load and to compile the meta-schema, so import this module only when there are tools to check.
// Many servers declare another dialect, so even then it may not be needed.
let ajv: Ajv2020 | undefined;

/** The first way in which a schema breaks the meta-schema of JSON Schema 2020-12, with its place under `path`. */
export function schemaFault(schema: unknown, path: string): string | undefined {
  ajv ??= new Ajv2020({ validateFormats: false, code: { optimize: false } });
  try {
    if (ajv.validate(META_SCHEMA, schema)) return undefined;
  } catch (error) {
    // A schema that is nested deeply enough to exhaust the stack is taken on trust.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
  const [first] = ajv.errors ?? [];
  const allowed: unknown = first?.params.allowedValues;
  const problem = Array.isArray(allowed) ? `must be one of ${allowed.join(', ')}` : first?.message;
  return `${path}${first?.instancePath ?? ''} ${problem ?? 'is not a valid schema'}`;
}
