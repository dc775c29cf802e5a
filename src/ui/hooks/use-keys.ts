import { useApp, useInput, usePaste, useStdin } from 'ink';
import { useEffect } from 'react';
import { keyNames } from '../key-names.js';
import type { KeyCommand } from '../keys.js';
import type { Dimensions } from '../sizing/measure.js';
import type { InputUpdate } from '../state/reducer.js';
import type { Viewports } from '../state/state.js';
import type { TerminalControls } from './use-terminal.js';

const CTRL_C = '\x03';

type KeyOptions = {
  /** What a key means in the latest state. */
  readonly commandOf: (key: string) => KeyCommand | undefined;
  readonly dispatch: (update: InputUpdate) => void;
  readonly controls: TerminalControls;
  readonly terminal: Dimensions;
  readonly viewports: Viewports;
  readonly now: () => number;
};

/** Handles the three commands that concern the terminal itself, and gives every other key to the reducer. */
export function useKeys({ commandOf, dispatch, controls, terminal, viewports, now }: KeyOptions): void {
  const { exit } = useApp();
  const { stdin } = useStdin();

  useInput((input, modifiers) => {
    for (const key of keyNames(input, modifiers)) {
      const command = commandOf(key);
      if (command === 'quit') return exit();
      if (command === 'suspend' || command === 'repaint') controls[command]();
      else dispatch({ type: 'key', key, at: now(), terminal, viewports });
    }
  });
  usePaste((text) => dispatch({ type: 'paste', text }));

  // After a paste whose end marker was lost, as over a bad ssh link, Ink takes every later key for more of it.
  useEffect(() => {
    const quitOnCtrlC = (chunk: string): void => {
      if (chunk === CTRL_C) exit();
    };
    stdin.on('data', quitOnCtrlC);
    return () => void stdin.off('data', quitOnCtrlC);
  }, [stdin, exit]);
}
