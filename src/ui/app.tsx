import { useWindowSize } from 'ink';
import { type ReactNode, useMemo, useState } from 'react';
import type { Actions, Feed, Line, PastFeed } from '../model/actions.js';
import type { Environment } from '../model/host.js';
import { Screen } from './components/screen.js';
import { useAlerts } from './hooks/use-alerts.js';
import { useFeed } from './hooks/use-feed.js';
import { useKeys } from './hooks/use-keys.js';
import { useMissed } from './hooks/use-missed.js';
import { PastContext, useLoadedPast } from './hooks/use-past.js';
import { useStore } from './hooks/use-store.js';
import { useTerminal } from './hooks/use-terminal.js';
import { ViewportsContext } from './hooks/use-viewport.js';
import type { Scroll } from './sizing/window.js';
import { initialState } from './state/reducer.js';
import { commandFor } from './state/selectors.js';
import type { ScrollArea } from './state/state.js';
import { ColourContext } from './theme.js';

export type AppProps = {
  readonly feed: Feed;
  readonly past?: PastFeed;
  /** Finds out what happened while no screen was open. */
  readonly missed?: () => Promise<Line | undefined>;
  readonly actions: Actions;
  /** The file, when browsing a saved snapshot: ages then count up to when it was taken. */
  readonly saved?: string;
  /** A word for the header, such as "demo" or "read-only". */
  readonly badge?: string;
  /** Ring the bell and set the title for a new error. */
  readonly bell: boolean;
  readonly env: Environment;
  readonly now: () => number;
};

/** Connects the feed, the keys and the terminal to the state. `Screen` draws it. */
export function App({ feed, past, missed, actions, saved, badge, bell, env, now }: AppProps): ReactNode {
  const { columns, rows } = useWindowSize();
  const terminal = useMemo(() => ({ width: columns, height: rows }), [columns, rows]);
  const [viewports] = useState(() => new Map<ScrollArea, Scroll>());
  const [state, store] = useStore(() => initialState(feed.snapshot(), actions, now(), saved), now);

  useFeed(feed, store, now);
  useMissed(missed, store, now);
  const loadedPast = useLoadedPast(past);
  const releaseTitle = useAlerts(state, bell, now);
  const controls = useTerminal(releaseTitle);
  useKeys({
    commandOf: (key) => commandFor(store.latest(), key),
    dispatch: store.dispatch,
    controls,
    terminal,
    viewports,
    now,
  });

  return (
    <ColourContext value={!env.NO_COLOR}>
      <ViewportsContext value={viewports}>
        <PastContext value={loadedPast}>
          <Screen state={state} terminal={terminal} badge={badge} />
        </PastContext>
      </ViewportsContext>
    </ColourContext>
  );
}
