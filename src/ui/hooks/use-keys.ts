import { useApp, useInput, usePaste, useStdin } from 'ink';
import { useEffect } from 'react';
import { keyNames } from '../key-names.js';
import type { Dimensions } from '../sizing/measure.js';
import { commandFor } from '../state/selectors.js';
import type { Viewports } from '../state/state.js';
import type { Store } from './use-store.js';
import type { TerminalControls } from './use-terminal.js';

const CTRL_C = '\x03';

type KeyOptions = {
  readonly store: Store;
  readonly controls: TerminalControls;
  readonly terminal: Dimensions;
  readonly viewports: Viewports;
  readonly now: () => number;
};

/** Handles the three commands that concern the terminal itself, and gives every other key to the reducer. */
export function useKeys({ store, controls, terminal, viewports, now }: KeyOptions): void {
  const { exit } = useApp();
  const { stdin } = useStdin();

  useInput((input, modifiers) => {
    for (const key of keyNames(input, modifiers)) {
      const command = commandFor(store.latest(), key);
      if (command === 'quit') return exit();
      if (command === 'suspend' || command === 'repaint') controls[command]();
      else store.dispatch({ type: 'key', key, at: now(), terminal, viewports });
    }
  });
  usePaste((text) => store.dispatch({ type: 'paste', text }));

  // After a paste whose end marker was lost, as over a bad ssh link, Ink takes every later key for more of it.
  useEffect(() => {
    const quitOnCtrlC = (chunk: string): void => {
      if (chunk === CTRL_C) exit();
    };
    stdin.on('data', quitOnCtrlC);
    return () => void stdin.off('data', quitOnCtrlC);
  }, [stdin, exit]);
}
