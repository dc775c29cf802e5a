import { useEffect } from 'react';
import type { Line, Reply } from '../../model/actions.js';
import type { Store } from './use-store.js';

/** Once the first frame is up, shows a notice of what happened while no screen was open. */
export function useMissed(
  missed: (() => Promise<Line | undefined>) | undefined,
  store: Store,
  now: () => number,
): void {
  useEffect(() => {
    void missed?.().then((line) => {
      if (!line) return;
      const reply: Reply = { kind: 'notice', ...line };
      store.dispatch({
        type: 'reply',
        action: { label: 'Reading the history', run: async () => reply },
        reply,
        at: now(),
      });
    });
  }, [missed, store, now]);
}
