import { useApp } from 'ink';
import { useMemo, useRef, useState } from 'react';
import type { Reply } from '../../model/actions.js';
import { messageOf } from '../../model/text.js';
import { reduce, type Update } from '../state/reducer.js';
import type { RunningAction, State } from '../state/state.js';

export type Store = {
  /** Includes updates that React has not rendered yet: over ssh, several keys arrive at once. */
  readonly latest: () => State;
  readonly dispatch: (update: Update) => void;
};

async function replyOf({ label, run }: RunningAction): Promise<Reply> {
  try {
    return await run();
  } catch (error) {
    return { kind: 'notice', tone: 'error', text: `${label} failed: ${messageOf(error)}` };
  }
}

/** Holds the reducer's state, and runs each action that the reducer adds to it. */
export function useStore(initial: () => State, now: () => number): readonly [State, Store] {
  const { exit } = useApp();
  const [state, setState] = useState(initial);
  const latest = useRef(state);

  const store = useMemo((): Store => {
    function dispatch(update: Update): void {
      const before = latest.current;
      try {
        latest.current = reduce(before, update);
      } catch (error) {
        exit(error);
      }
      setState(latest.current);
      for (const action of latest.current.replies.running.filter((one) => !before.replies.running.includes(one))) {
        void replyOf(action).then((reply) => dispatch({ type: 'reply', action, reply, at: now() }));
      }
    }
    return { latest: () => latest.current, dispatch };
  }, [exit, now]);

  return [state, store];
}
