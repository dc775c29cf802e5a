import { createContext, useEffect, useMemo, useState } from 'react';
import type { PastFeed } from '../../model/actions.js';
import type { Event } from '../../model/snapshot.js';

type LoadedPast = {
  /** Oldest first. */
  readonly events: readonly Event[];
  readonly loadMore: () => void;
};

const NO_EVENTS: readonly Event[] = [];

export const PastContext = createContext<LoadedPast>({ events: NO_EVENTS, loadMore: () => undefined });

/** Holds the part of the history that the log has scrolled into, so that it outlasts a change of layout. */
export function useLoadedPast(past: PastFeed | undefined): LoadedPast {
  const [events, setEvents] = useState(NO_EVENTS);
  return useMemo(() => ({ events, loadMore: () => setEvents(past?.loadMore() ?? events) }), [past, events]);
}

/** Reads further back for as long as the end of the log is near. It waits for a timer, so that no frame waits for it. */
export function useLoadMore({ loadMore }: LoadedPast, isNearEnd: boolean): void {
  useEffect(() => {
    const timer = isNearEnd ? setTimeout(loadMore, 0) : undefined;
    return () => clearTimeout(timer);
  }, [loadMore, isNearEnd]);
}
