import type { Feed } from '../../model/actions.js';

/** A feed that changes a hundred times a second is read this often. Its first change is read at once. */
const MIN_GAP_MS = 50;

/**
 * Calls `refresh` when the feed changes. `refresh` returns the milliseconds after which it wants to be called again
 * even if nothing has changed. Returns a function that stops all this.
 */
export function followFeed(feed: Pick<Feed, 'subscribe'>, refresh: () => number): () => void {
  let timer: NodeJS.Timeout | undefined;
  let throttled = false;
  let missed = false;

  const read = (): void => {
    clearTimeout(timer);
    missed = false;
    throttled = true;
    let untilStale = 0;
    // Set before `refresh` runs, so that it is cleared if `refresh` ends the app.
    timer = setTimeout(() => {
      throttled = false;
      if (missed) read();
      else timer = setTimeout(read, Math.max(0, untilStale - MIN_GAP_MS) + 1);
    }, MIN_GAP_MS);
    untilStale = refresh();
  };

  const unsubscribe = feed.subscribe(() => {
    if (throttled) missed = true;
    else read();
  });
  timer = setTimeout(read, 0);
  return () => {
    unsubscribe();
    clearTimeout(timer);
  };
}
