import type { Tone } from '../../model/actions.js';
import type { Environment } from '../../model/host.js';

export type Style = Tone | 'strong' | 'accent' | 'key' | 'alarm' | 'selected';

type Codes = readonly (readonly [open: number, close: number])[];

const BOLD = [1, 22] as const;
const FAINT = [2, 22] as const;
const INVERSE = [7, 27] as const;
const RED = [31, 39] as const;
const GREEN = [32, 39] as const;
const YELLOW = [33, 39] as const;
const CYAN = [36, 39] as const;

/** Only the terminal's own palette, and never its black or white: the user chose those to suit the background. */
const COLOURED: Readonly<Record<Style, Codes>> = {
  plain: [],
  dim: [FAINT],
  strong: [BOLD],
  heading: [BOLD, CYAN],
  accent: [CYAN],
  key: [BOLD, CYAN],
  good: [GREEN],
  added: [GREEN],
  warning: [YELLOW],
  error: [RED],
  removed: [RED],
  alarm: [BOLD, RED],
  selected: [CYAN, INVERSE],
};

export type Theme = (text: string, style: Style) => string;

/** NO_COLOR takes the colours and leaves weight and inverse, which still show the focus and the cursor. */
export function themeFor(env: Environment): Theme {
  const colour = !env.NO_COLOR;
  const wrappers = new Map(
    Object.entries(COLOURED).map(([style, all]) => {
      const codes = all.filter(([, close]) => colour || close !== 39);
      return [style, [0, 1].map((side) => codes.map((pair) => `\x1b[${pair[side]}m`).join(''))];
    }),
  );
  return (text, style) => {
    const [open = '', close = ''] = wrappers.get(style) ?? [];
    return text && open + text + close;
  };
}
