/** A table that also answers for a name that it lacks, as one in a snapshot from a later release may be. */
export function withFallback<Name extends string, Value>(
  table: Readonly<Record<Name, Value>>,
  fallback: (name: string) => Value,
): Readonly<Record<Name, Value>> {
  const known = new Map<string, Value>(Object.entries(table));
  return new Proxy(table, {
    get: (_, name) => (typeof name === 'string' ? (known.get(name) ?? fallback(name)) : undefined),
  });
}
