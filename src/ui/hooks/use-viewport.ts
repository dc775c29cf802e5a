import { createContext, use, useLayoutEffect } from 'react';
import type { Scroll } from '../sizing/window.js';
import type { ScrollArea } from '../state/state.js';

export const ViewportsContext = createContext<Map<ScrollArea, Scroll> | undefined>(undefined);

/** Tells the key handler how far an area can scroll, which is known only once Ink has laid it out. */
export function useViewport(area: ScrollArea | undefined, scroll: Scroll): void {
  const viewports = use(ViewportsContext);
  useLayoutEffect(() => {
    if (!area) return undefined;
    viewports?.set(area, scroll);
    return () => void viewports?.delete(area);
  }, [viewports, area, scroll]);
}
