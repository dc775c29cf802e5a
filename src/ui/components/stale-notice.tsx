import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { Snapshot } from '../../model/snapshot.js';
import { MARKS } from '../badges.js';
import { clock } from '../format.js';
import { Glyph } from './badge.js';
import { Clamp } from './clamp.js';
import { Paragraph } from './paragraph.js';
import { Text } from './text.js';

type StaleNoticeProps = { readonly stale: NonNullable<Snapshot['stale']>; readonly height: number };

/** Above every page while the monitor itself is failing. */
export function StaleNotice({ stale: { since, reason }, height }: StaleNoticeProps): ReactNode {
  return (
    <Box flexDirection="column" height={height} flexShrink={0} paddingX={1}>
      <Clamp maxLines={height}>
        <Paragraph lead={<Glyph of={MARKS.error} />}>
          <Text tone="alarm">{`Out of date since ${clock(Date.parse(since))}.`}</Text>
          {` If this lasts, restart mcptether. ${reason}`}
        </Paragraph>
      </Clamp>
    </Box>
  );
}
