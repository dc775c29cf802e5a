import { Box } from 'ink';
import { type ReactNode, use } from 'react';
import type { Dimensions } from '../sizing/measure.js';
import { type Scroll, thumbOf } from '../sizing/window.js';
import { ColourContext, TONES } from '../theme.js';
import { Text } from './text.js';

/** Where a panel goes and how it looks, as its parent decides. */
export type PanelFrame = Dimensions & {
  readonly focused: boolean;
  /** Without a border it has only the line that holds its title. */
  readonly bordered: boolean;
};

export const MIN_BORDERED_WIDTH = 44;
const MIN_BORDERED_HEIGHT = 8;

/** The frame of a panel that has this room to itself. A small one cannot spare a border. */
export function soleFrame(size: Dimensions, focused: boolean): PanelFrame {
  return { ...size, focused, bordered: size.width >= MIN_BORDERED_WIDTH && size.height >= MIN_BORDERED_HEIGHT };
}

export function borderRows({ bordered }: PanelFrame): number {
  return bordered ? 2 : 1;
}

/** The room inside the border, less a cell of padding on either side. */
export function inside(frame: PanelFrame): Dimensions {
  return {
    width: Math.max(1, frame.width - (frame.bordered ? 4 : 2)),
    height: Math.max(0, frame.height - borderRows(frame)),
  };
}

type PanelProps = {
  readonly frame: PanelFrame;
  readonly title: ReactNode;
  /** A legend or a position, on the lower border. */
  readonly caption?: ReactNode;
  readonly scroll?: Scroll;
  readonly children: ReactNode;
};

export function Panel({ frame, title, caption, scroll, children }: PanelProps): ReactNode {
  const { width, height, focused, bordered } = frame;
  const colour = use(ColourContext);
  const line = { borderColor: focused && colour ? TONES.accent.color : undefined, borderDimColor: !focused };
  const scrolls = scroll !== undefined && scroll.maxTop > 0;
  const thumb = scrolls && bordered && height > 2 ? thumbOf(scroll, height - 2) : undefined;
  if (height < 1) return null;

  return (
    <Box width={width} height={height} flexShrink={0}>
      <Box
        {...line}
        width={width}
        borderStyle="round"
        borderBottom={bordered}
        borderLeft={bordered}
        borderRight={bordered}
        flexDirection="column"
        overflowY="hidden"
      >
        {children}
      </Box>
      <Box position="absolute" top={0} left={bordered ? 2 : 0} maxWidth={Math.max(0, width - (bordered ? 4 : 2))}>
        <Text wrap="truncate"> {title} </Text>
      </Box>
      {bordered && caption && (
        <Box position="absolute" bottom={0} right={2} maxWidth={width - 4}>
          <Text wrap="truncate"> {caption} </Text>
        </Box>
      )}
      {thumb && (
        <Box
          {...line}
          position="absolute"
          top={1 + thumb.top}
          right={0}
          width={1}
          height={thumb.height}
          borderStyle="bold"
          borderTop={false}
          borderBottom={false}
          borderLeft={false}
        />
      )}
      {scrolls && !bordered && (
        <Box position="absolute" top={0} right={0}>
          <Text tone="accent">{`${scroll.top > 0 ? '↑' : ''}${scroll.top < scroll.maxTop ? '↓' : ''}`}</Text>
        </Box>
      )}
    </Box>
  );
}
