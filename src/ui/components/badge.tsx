import { type ReactNode, use } from 'react';
import { type Badge, MARKS } from '../badges.js';
import { StaleContext } from '../theme.js';
import { Text } from './text.js';

export function Glyph({ of }: { readonly of: Badge }): ReactNode {
  const { glyph, tone } = of.glyph === MARKS.pass.glyph && use(StaleContext) ? MARKS.unknown : of;
  return <Text tone={tone}>{glyph}</Text>;
}

/** A glyph and its word, or other text in the same colour. */
export function Status({ of, text = of.word }: { readonly of: Badge; readonly text?: string }): ReactNode {
  return <Text tone={of.tone}>{`${of.glyph} ${text}`}</Text>;
}
