import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { Stale } from '../../model/stale.js';
import { timeOfDay } from '../../model/time.js';
import { MARKS } from '../badges.js';
import { day } from '../format.js';
import { Glyph } from './badge.js';
import { Clamp } from './clamp.js';
import { Paragraph } from './paragraph.js';
import { Text } from './text.js';

type StaleNoticeProps = { readonly stale: Stale; readonly isSaved: boolean; readonly height: number };

/** Above every page while the monitor itself is failing, or a saved snapshot is out of date. */
export function StaleNotice({ stale: { since, reason }, isSaved, height }: StaleNoticeProps): ReactNode {
  const at = Date.parse(since);
  return (
    <Box flexDirection="column" height={height} flexShrink={0} paddingX={1}>
      <Clamp maxLines={height}>
        <Paragraph lead={<Glyph of={MARKS.error} />}>
          <Text tone="alarm">{`Out of date since ${isSaved ? `${day(at)} ` : ''}${timeOfDay(at)}.`}</Text>
          {isSaved ? ` ${reason}` : ` If this lasts, restart mcptether. ${reason}`}
        </Paragraph>
      </Clamp>
    </Box>
  );
}
