// Errors and warnings for a flag that was given but does not apply.

/** The names of the flags that were given, from a record of names and parsed values. */
export function givenFlags(flags: Readonly<Record<string, unknown>>): string[] {
  return Object.keys(flags).filter((name) => flags[name] !== undefined && flags[name] !== false);
}

/** `where` completes the sentence, as in "with --from". */
export function refuseFlags(names: readonly string[], where: string): void {
  if (names.length > 0) throw new Error(`${names.join(', ')} cannot be used ${where}. Nothing was done.`);
}

export function warnIgnoredFlags(names: readonly string[], where: string): void {
  if (names.length === 0) return;
  // `console.error` ignores a closed stderr, so a warning cannot make the command fail.
  console.error(`mcptether: ${names.join(', ')} ${names.length > 1 ? 'have' : 'has'} no effect ${where}.`);
}

/** For a command that was given no `--from`. */
export function refuseMaxAge({ maxAge }: { readonly maxAge?: number }): void {
  refuseFlags(givenFlags({ '--max-age': maxAge }), 'without --from');
}
