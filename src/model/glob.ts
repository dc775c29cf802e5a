import { isMatch } from 'matcher';

/**
 * Whether the text matches a pattern in which `*` stands for any run of characters and all else for itself, as in the
 * clients' own rules. `matcher` does not backtrack, so a hostile pattern cannot make it slow.
 */
export function matchesGlob(pattern: string, text: string): boolean {
  // To `matcher`, a backslash escapes and a leading `!` negates.
  return isMatch(text, pattern.replace(/[\\!]/g, '\\$&'), { caseSensitive: true });
}
