import { useEffect } from 'react';
import type { Feed } from '../../model/actions.js';
import { followFeed } from '../state/follow-feed.js';
import { msUntilStale } from '../state/reducer.js';
import type { Store } from './use-store.js';

/** Brings each new snapshot, and each new minute, into the store. */
export function useFeed(feed: Feed, store: Store, now: () => number): void {
  useEffect(
    () =>
      followFeed(feed, () => {
        store.dispatch({ type: 'refresh', snapshot: feed.snapshot(), at: now() });
        return msUntilStale(store.latest(), now());
      }),
    [feed, store, now],
  );
}
