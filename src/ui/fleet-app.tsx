import { useWindowSize } from 'ink';
import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import type { FleetFeed } from '../model/fleet/fleet.js';
import { ageOf } from '../model/fleet/freshness.js';
import type { Environment } from '../model/host.js';
import { oneLine } from '../model/text.js';
import { MINUTE_MS } from '../model/time.js';
import { FleetScreen } from './components/fleet-screen.js';
import { Screen } from './components/screen.js';
import { useKeys } from './hooks/use-keys.js';
import { useTerminal } from './hooks/use-terminal.js';
import { ViewportsContext } from './hooks/use-viewport.js';
import type { Scroll } from './sizing/window.js';
import {
  fleetCommandFor,
  type FleetState,
  type FleetUpdate,
  initialFleetState,
  reduceFleet,
} from './state/fleet-state.js';
import { followFeed } from './state/follow-feed.js';
import type { ScrollArea } from './state/state.js';
import { ColourContext } from './theme.js';

export type FleetAppProps = {
  readonly fleetFeed: FleetFeed;
  /** What `--from` named. */
  readonly paths: readonly string[];
  readonly env: Environment;
  readonly now: () => number;
};

const MAX_BADGE_NAME_LENGTH = 24;

/** The host of the open snapshot, and its age. */
function badgeOf({ fleet, opened, now }: FleetState): string | undefined {
  const entry = fleet.flat().find(({ file }) => file === opened?.file);
  return entry?.snapshot && `${oneLine(entry.name, MAX_BADGE_NAME_LENGTH)}, ${ageOf(entry.snapshot, now)}`;
}

/** Like `App`, for several snapshots. */
export function FleetApp({ fleetFeed, paths, env, now }: FleetAppProps): ReactNode {
  const { columns, rows } = useWindowSize();
  const terminal = useMemo(() => ({ width: columns, height: rows }), [columns, rows]);
  const [viewports] = useState(() => new Map<ScrollArea, Scroll>());
  const [state, setState] = useState(() => initialFleetState(fleetFeed.fleet(), now()));
  // Over ssh, several keys arrive before React renders the first.
  const latest = useRef(state);
  const dispatch = useCallback((update: FleetUpdate) => {
    latest.current = reduceFleet(latest.current, update);
    setState(latest.current);
  }, []);

  useEffect(
    () =>
      followFeed(fleetFeed, () => {
        dispatch({ type: 'refresh', fleet: fleetFeed.fleet(), at: now() });
        return MINUTE_MS - (now() % MINUTE_MS);
      }),
    [fleetFeed, dispatch, now],
  );
  const controls = useTerminal();
  useKeys({ commandOf: (key) => fleetCommandFor(latest.current, key), dispatch, controls, terminal, viewports, now });

  return (
    <ColourContext value={!env.NO_COLOR}>
      <ViewportsContext value={viewports}>
        {state.opened ? (
          <Screen state={state.opened.screen} terminal={terminal} badge={badgeOf(state)} />
        ) : (
          <FleetScreen state={state} terminal={terminal} paths={paths} />
        )}
      </ViewportsContext>
    </ColourContext>
  );
}
