import type { Key } from 'ink';

const NAMED = [
  ['upArrow', '↑'],
  ['downArrow', '↓'],
  ['leftArrow', '←'],
  ['rightArrow', '→'],
  ['pageUp', 'PgUp'],
  ['pageDown', 'PgDn'],
  ['home', 'Home'],
  ['end', 'End'],
  ['return', 'Enter'],
  ['escape', 'Esc'],
  ['backspace', 'Backspace'],
  ['delete', 'Backspace'],
] as const;

const CHARACTERS: Readonly<Record<string, string>> = { '\r': 'Enter', '\n': 'Enter', '\t': 'Tab', ' ': 'Space' };

function nameOf(character: string): string {
  const control = character < ' ' ? `Ctrl-${String.fromCharCode(character.charCodeAt(0) + 64)}` : undefined;
  return CHARACTERS[character] ?? control ?? character;
}

/** The keys in one event of Ink's, named as in the key table. Over ssh or under load, several come at once. */
export function keyNames(input: string, key: Key): string[] {
  // No key of ours takes Alt, so a leading escape was Esc, pressed just before.
  const before = key.meta ? ['Esc'] : [];
  const named = key.tab ? (key.shift ? 'Shift-Tab' : 'Tab') : NAMED.find(([flag]) => key[flag])?.[1];
  if (named) return [...before, named];
  return [...before, ...(key.ctrl ? [`Ctrl-${input.toUpperCase()}`] : Array.from(input, nameOf))];
}

/** What a key adds to the filter. Nothing for one that only has a name. */
export function textOf(key: string): string {
  if (key === 'Space') return ' ';
  return Array.from(key).length === 1 && !'↑↓←→'.includes(key) ? key : '';
}
