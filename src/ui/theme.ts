import type { TextProps } from 'ink';
import { createContext } from 'react';
import type { Tone } from '../model/actions.js';

/** What a piece of text means. This file alone says what that looks like. */
export type TextTone = Tone | 'strong' | 'accent' | 'key' | 'alarm' | 'selected';

/** Only the terminal's own palette, and never its black or white: the user chose those to suit the background. */
export const TONES: Readonly<Record<TextTone, Pick<TextProps, 'color' | 'bold' | 'dimColor' | 'inverse'>>> = {
  plain: {},
  dim: { dimColor: true },
  strong: { bold: true },
  heading: { bold: true, color: 'cyan' },
  accent: { color: 'cyan' },
  key: { bold: true, color: 'cyan' },
  good: { color: 'green' },
  added: { color: 'green' },
  warning: { color: 'yellow' },
  error: { color: 'red' },
  removed: { color: 'red' },
  alarm: { bold: true, color: 'red' },
  selected: { color: 'cyan', inverse: true },
};

/** False under NO_COLOR. Bold, dim and inverse stay, and still show the focus and the cursor. */
export const ColourContext = createContext(true);

/** True while the monitor itself is failing. What was good is then dim: nothing vouches for it. */
export const StaleContext = createContext(false);

/** True inside the highlighted row of a table, where all text takes the `selected` tone. */
export const HighlightContext = createContext(false);
