import { Box } from 'ink';
import type { ReactNode } from 'react';
import { Text } from './text.js';

/** A heading, with a line across the rest of the width. */
export function Rule({ children }: { readonly children: ReactNode }): ReactNode {
  return (
    <Box columnGap={1} flexShrink={0}>
      <Text wrap="truncate">{children}</Text>
      <Box
        flexGrow={1}
        height={1}
        borderStyle="single"
        borderDimColor
        borderBottom={false}
        borderLeft={false}
        borderRight={false}
      />
    </Box>
  );
}
