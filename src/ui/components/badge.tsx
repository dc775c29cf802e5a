import type { ReactNode } from 'react';
import type { Badge } from '../badges.js';
import { Text } from './text.js';

export function Glyph({ of }: { readonly of: Badge }): ReactNode {
  return <Text tone={of.tone}>{of.glyph}</Text>;
}

/** A glyph and its word, or other text in the same colour. */
export function Status({ of, text = of.word }: { readonly of: Badge; readonly text?: string }): ReactNode {
  return <Text tone={of.tone}>{`${of.glyph} ${text}`}</Text>;
}
