import { isMatch } from 'matcher';

/**
 * Whether the text matches a pattern in which `*` stands for any run of characters and all else for itself, as in the
 * clients' own rules. `matcher` does not backtrack, so a hostile pattern cannot make it slow.
 */
export function matchesGlob(pattern: string, text: string): boolean {
  // To `matcher`, a backslash escapes and a leading `!` negates.
  return isMatch(text, pattern.replace(/[\\!]/g, '\\$&'), { caseSensitive: true });
}

/** As `matchesGlob`, and `?` stands for one character, which `matcher` does not offer. It does not backtrack either. */
export function matchesWildcards(pattern: string, text: string): boolean {
  // Whether the pattern so far matches the text's first 0, 1, 2… characters.
  let matches = Array.from({ length: text.length + 1 }, (_, length) => length === 0);
  for (const symbol of pattern.split('')) {
    const before = matches;
    const shortest = before.indexOf(true);
    if (shortest < 0) return false;
    matches = before.map((_, length) =>
      symbol === '*'
        ? length >= shortest
        : before[length - 1] === true && (symbol === '?' || symbol === text[length - 1]),
    );
  }
  return matches[text.length] === true;
}
