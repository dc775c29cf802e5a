import type { Feed } from '../../model/actions.js';

/** A feed that changes a hundred times a second is read this often. Its first change is read at once. */
const SHORTEST_GAP = 50;

/** Calls `refresh` when the feed changes, and when the time that it last returned has passed. Returns the way to stop. */
export function followFeed(feed: Feed, refresh: () => number): () => void {
  let timer: NodeJS.Timeout | undefined;
  let resting = false;
  let missed = false;

  const read = (): void => {
    clearTimeout(timer);
    missed = false;
    resting = true;
    let quiet = 0;
    // Set first, so that a refresh that stops us clears it.
    timer = setTimeout(() => {
      resting = false;
      if (missed) read();
      else timer = setTimeout(read, Math.max(0, quiet - SHORTEST_GAP) + 1);
    }, SHORTEST_GAP);
    quiet = refresh();
  };

  const unsubscribe = feed.subscribe(() => {
    if (resting) missed = true;
    else read();
  });
  timer = setTimeout(read, 0);
  return () => {
    unsubscribe();
    clearTimeout(timer);
  };
}
