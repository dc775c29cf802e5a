// A snapshot from a later release may have a rule, client, cause or state that this one does not know. It is kept as it
// is. The types list only the known names, so a table that is indexed by one goes through `withFallback`.
import * as z from 'zod/mini';

const NAME = /^[a-z][a-z0-9-]{0,59}$/;

/** One of these names, or any other that a later release could add. */
export function openEnum<const Name extends string>(known: readonly Name[]): z.ZodMiniType<Name> {
  return z.custom<Name>(
    (value) => typeof value === 'string' && NAME.test(value),
    `expected a name such as ${known[0]}`,
  );
}
