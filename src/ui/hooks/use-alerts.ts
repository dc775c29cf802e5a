import { useStdout } from 'ink';
import { useCallback, useLayoutEffect, useState } from 'react';
import type { State } from '../state/state.js';
import { Alerts } from '../terminal/alerts.js';

/** Rings the bell and sets the window title for a new error. Returns a function that gives the title back. */
export function useAlerts(state: State, enabled: boolean, now: () => number): () => void {
  const { stdout } = useStdout();
  const [alerts] = useState(() =>
    enabled ? new Alerts(state.snapshot, now, (text) => stdout.write(text)) : undefined,
  );
  const release = useCallback(() => alerts?.release(), [alerts]);

  // Each minute too, which takes the title again after a suspension.
  useLayoutEffect(() => alerts?.update(state.snapshot), [alerts, state.snapshot, state.now]);
  useLayoutEffect(() => release, [release]);
  return release;
}
