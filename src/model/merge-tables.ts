import { isRecord, type UnknownRecord } from './record.js';

/** Tables merge key by key. Anything else, a list included, is replaced. */
export function mergeTables(lower: UnknownRecord, upper: UnknownRecord): UnknownRecord {
  const merged = Object.entries(upper).map(([key, value]) => {
    const earlier = Object.hasOwn(lower, key) ? lower[key] : undefined;
    return [key, isRecord(earlier) && isRecord(value) ? mergeTables(earlier, value) : value];
  });
  return { ...lower, ...Object.fromEntries(merged) };
}
