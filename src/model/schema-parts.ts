// Parts of the schemas that every monitor loads. Those use `zod/mini`, which is quicker to load, build and first run.
import * as z from 'zod/mini';

/** The value, or undefined if it is missing or does not fit the schema. */
export function ifValid<Schema extends z.ZodMiniType>(schema: Schema): z.ZodMiniCatch<z.ZodMiniOptional<Schema>> {
  return z.catch(z.optional(schema), undefined);
}

/** Any string, as `clean` returns it. */
export function cleanedText(clean: (text: string) => string): z.ZodMiniString<string> {
  return z.string().check(z.overwrite(clean));
}
