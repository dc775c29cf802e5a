import { Text as InkText, type TextProps as InkTextProps } from 'ink';
import { Children, type ReactNode, use } from 'react';
import { plain } from '../../model/text.js';
import { ColourContext, HighlightContext, StaleContext, type TextTone, TONES } from '../theme.js';

type TextProps = { readonly tone?: TextTone; readonly wrap?: InkTextProps['wrap']; readonly children?: ReactNode };

/**
 * Ink's `Text` in one of the theme's tones. Use it for all text: names and messages come from outside, and Ink
 * would pass their colours and links on to the terminal.
 */
export function Text({ tone = 'plain', wrap, children }: TextProps): ReactNode {
  const own = tone === 'good' && use(StaleContext) ? 'dim' : tone;
  const { color, ...style } = TONES[use(HighlightContext) ? 'selected' : own];
  return (
    <InkText {...style} color={use(ColourContext) ? color : undefined} wrap={wrap}>
      {Children.map(children, (child) => (typeof child === 'string' ? plain(child).replaceAll('\n', ' ') : child))}
    </InkText>
  );
}
