import { Box } from 'ink';
import { memo, type ReactNode } from 'react';
import { oneLine } from '../../model/text.js';
import { MARKS } from '../badges.js';
import type { Dimensions } from '../sizing/measure.js';
import { fileProblems } from '../state/selectors.js';
import type { ServerList } from '../state/server-list.js';
import { Glyph } from './badge.js';
import { Clamp } from './clamp.js';
import { Paragraph } from './paragraph.js';
import { Text } from './text.js';

type BannerProps = Dimensions & { readonly list: ServerList };

/** The worst finding that belongs to no server. A broken file has no row, and may be why a row is missing. */
export const Banner = memo(function Banner({ list, width, height }: BannerProps): ReactNode {
  const [worst, ...others] = fileProblems(list);
  if (!worst) return null;
  const mark = MARKS[worst.severity];
  return (
    <Box height={height} flexShrink={0} paddingX={1} columnGap={2}>
      <Box flexDirection="column" flexGrow={1} flexBasis={0}>
        <Clamp maxLines={height}>
          <Paragraph lead={<Glyph of={mark} />}>
            <Text tone={mark.tone}>{oneLine(worst.message, 2000)}</Text> {oneLine(worst.fix, 2000)}
          </Paragraph>
        </Clamp>
      </Box>
      <Box flexShrink={0}>
        <Text>
          {others.length > 0 && <Text tone="dim">{`+${others.length} `}</Text>}
          <Text tone="key">!</Text>
          {width >= 60 && ' findings'}
        </Text>
      </Box>
    </Box>
  );
});
