import { type DOMElement, measureElement } from 'ink';
import {
  Children,
  isValidElement,
  type ReactElement,
  type ReactNode,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { sum } from '../sizing/measure.js';
import { itemsInView, type Scroll } from '../sizing/window.js';
import type { ScrollArea } from '../state/state.js';
import { useViewport } from './use-viewport.js';

export type VirtualList = {
  readonly visible: readonly ReactElement[];
  /** How many lines of the first visible item are scrolled away. */
  readonly offset: number;
  readonly totalHeight: number;
  readonly scroll: Scroll;
  /** The box of each visible item, by its key. `ScrollView` fills this in. */
  readonly boxes: Map<string | null, DOMElement>;
};

/**
 * Picks the children that are in view, so that a page of ten thousand tools costs no more than a short one.
 * A child counts as one line until it has been in view and Ink has wrapped it.
 */
export function useVirtualList(area: ScrollArea, children: ReactNode, top: number, height: number): VirtualList {
  const items = useMemo(() => Children.toArray(children).filter((child) => isValidElement(child)), [children]);
  const [measured, setMeasured] = useState<ReadonlyMap<string | null, number>>(new Map());
  const boxes = useRef(new Map<string | null, DOMElement>()).current;

  const heightOf = (key: string | null): number => measured.get(key) ?? 1;
  const heights = items.map(({ key }) => heightOf(key));
  const { scroll, start, end, offset } = itemsInView(heights, top, height);
  useViewport(area, scroll);

  useLayoutEffect(() => {
    const fresh = new Map([...boxes].map(([key, box]) => [key, Math.max(1, measureElement(box).height)]));
    if ([...fresh].every(([key, lines]) => lines === heightOf(key))) return;
    setMeasured(new Map(items.map(({ key }) => [key, fresh.get(key) ?? heightOf(key)])));
  });

  return { visible: items.slice(start, end), offset, totalHeight: sum(heights), scroll, boxes };
}
