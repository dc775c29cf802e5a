import { Box } from 'ink';
import type { ReactNode } from 'react';
import { useVirtualList, type VirtualList } from '../hooks/use-virtual-list.js';
import type { Scroll } from '../sizing/window.js';
import { type PanelFrame, inside, Panel } from './panel.js';
import { Text } from './text.js';

export function ScrollView({ list, height }: { readonly list: VirtualList; readonly height: number }): ReactNode {
  return (
    <Box
      flexDirection="column"
      flexShrink={0}
      maxHeight={height}
      paddingX={1}
      overflowY="hidden"
      contentOffsetY={list.offset}
    >
      {list.visible.map((item) => (
        <Box
          key={item.key}
          ref={(box) => {
            if (box) list.boxes.set(item.key, box);
            else list.boxes.delete(item.key);
          }}
          flexDirection="column"
          flexShrink={0}
        >
          {item}
        </Box>
      ))}
    </Box>
  );
}

export function scrollCaption({ top, maxTop }: Scroll): ReactNode {
  return maxTop > 0 && <Text tone="dim">{`↑↓ scroll  ${Math.floor((100 * top) / maxTop)}%`}</Text>;
}

export type PagePosition = { readonly frame: PanelFrame; readonly top: number };

type PageProps = PagePosition & { readonly title: string; readonly subtitle?: string; readonly children: ReactNode };

/** A panel that scrolls. Only the children in view are rendered, so give a long list as an array of its lines. */
export function Page({ frame, top, title, subtitle, children }: PageProps): ReactNode {
  const { height } = inside(frame);
  const list = useVirtualList('page', children, top, height);
  const heading = (
    <>
      <Text tone="heading">{title}</Text>
      {subtitle && <Text tone="dim">{`  ${subtitle}`}</Text>}
    </>
  );
  return (
    <Panel frame={frame} title={heading} caption={scrollCaption(list.scroll)} scroll={list.scroll}>
      <ScrollView list={list} height={height} />
    </Panel>
  );
}
