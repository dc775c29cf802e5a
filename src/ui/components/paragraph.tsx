import { Box, Transform } from 'ink';
import type { ReactNode } from 'react';
import type { TextTone } from '../theme.js';
import { Text } from './text.js';

// oxlint-disable-next-line no-control-regex -- the space may follow a colour code
const LEADING_SPACE = /^((?:\x1b\[[\d;]*m)*) /;

/** After a line that is exactly full, Ink starts the next with the space between the two words. */
const alignWrapped = (line: string, index: number): string => (index > 0 ? line.replace(LEADING_SPACE, '$1') : line);

type ParagraphProps = {
  /** A glyph or a label to the left. The later lines stay clear of it. */
  readonly lead?: ReactNode;
  readonly indent?: number;
  readonly tone?: TextTone;
  readonly children: ReactNode;
};

/** Text that wraps. If it is one string, its line feeds are kept. */
export function Paragraph({ lead, indent = 0, tone, children }: ParagraphProps): ReactNode {
  const lines = typeof children === 'string' ? children.split('\n').map((line) => line || ' ') : [children];
  return (
    <Box paddingLeft={indent} columnGap={1} flexShrink={0}>
      {lead && <Box flexShrink={0}>{lead}</Box>}
      <Box flexDirection="column" flexGrow={1} flexBasis={0}>
        {lines.map((line, index) => (
          <Transform key={index} transform={alignWrapped}>
            <Text tone={tone}>{line}</Text>
          </Transform>
        ))}
      </Box>
    </Box>
  );
}

export function BlankLine(): ReactNode {
  return <Box height={1} flexShrink={0} />;
}
