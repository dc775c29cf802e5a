// What becomes of a flag that was given and cannot be honoured.

/** The names whose value says that the flag was given. */
export function givenOf(flags: Readonly<Record<string, unknown>>): string[] {
  return Object.keys(flags).filter((name) => flags[name] !== undefined && flags[name] !== false);
}

/** `where` completes the sentence, as in "with --from". */
export function refuseFlags(names: readonly string[], where: string): void {
  if (names.length > 0) throw new Error(`${names.join(', ')} cannot be used ${where}. Nothing was done.`);
}

export function ignoreFlags(names: readonly string[], where: string): void {
  if (names.length === 0) return;
  // `console` survives a closed stderr, which a mere remark must not turn into a failure.
  console.error(`mcptether: ${names.join(', ')} ${names.length > 1 ? 'have' : 'has'} no effect ${where}.`);
}
