import { Box, type DOMElement, useBoxMetrics } from 'ink';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import type { Tone } from '../../model/actions.js';
import { type Badge, CHECKING, MARKS } from '../badges.js';
import type { Replies } from '../state/state.js';
import { Glyph } from './badge.js';
import { Dialog } from './dialog.js';
import { Paragraph } from './paragraph.js';
import { Text } from './text.js';

const NOTICE_MARKS: Readonly<Partial<Record<Tone, Badge>>> = {
  good: MARKS.pass,
  warning: MARKS.warning,
  error: MARKS.error,
};
/** Notices leave a dialog at least this much. */
const MIN_DIALOG_ROWS = 6;

type MessagesProps = {
  readonly replies: Replies;
  readonly width: number;
  readonly maxHeight: number;
  /** Hears how many rows all this takes, so that the panes above can make do with the rest. */
  readonly onHeight: (rows: number) => void;
};

/** The open dialog, what the last action said, and what is under way. A notice wraps, so a long path can be read whole. */
export function Messages({
  replies: { dialog, notice, running },
  width,
  maxHeight,
  onHeight,
}: MessagesProps): ReactNode {
  const all = useRef<DOMElement>(null);
  const notices = useRef<DOMElement>(null);
  const { height } = useBoxMetrics(all);
  const noticeRows = useBoxMetrics(notices).height;
  useLayoutEffect(() => onHeight(height), [onHeight, height]);
  const mark = notice && NOTICE_MARKS[notice.line.tone];

  return (
    <Box ref={all} flexDirection="column" flexShrink={0} maxHeight={maxHeight} overflowY="hidden">
      {dialog && <Dialog dialog={dialog} width={width} maxHeight={maxHeight - noticeRows} />}
      <Box
        ref={notices}
        flexDirection="column"
        flexShrink={0}
        maxHeight={Math.max(0, maxHeight - (dialog ? MIN_DIALOG_ROWS : 0))}
        paddingX={1}
        overflowY="hidden"
      >
        {notice && (
          <Paragraph lead={mark && <Glyph of={mark} />} tone={notice.line.tone}>
            {notice.line.text}
          </Paragraph>
        )}
        {running.length > 0 && (
          <Box flexShrink={0}>
            <Text
              tone="accent"
              wrap="truncate"
            >{`${CHECKING.glyph} ${running.map(({ label }) => label).join('… ')}…`}</Text>
          </Box>
        )}
      </Box>
    </Box>
  );
}
