import { Box, Transform, useApp, useInput, usePaste, useStdin } from 'ink';
import { type ReactNode, useEffect, useRef, useSyncExternalStore } from 'react';
import type { Block } from './draw/frame.js';
import type { JobControl, Lend } from './job-control.js';
import { keyNames } from './key-names.js';
import type { Screen } from './screen.js';

/** The lines are already cut to size. As a transform of blank ones they skip Ink's measuring and wrapping. */
function Lines({ width, lines }: Block<string>): ReactNode {
  return (
    <Box width={width} height={lines.length} flexShrink={0}>
      <Transform transform={(_, index) => lines[index] ?? ''}>{lines.map(() => ' ').join('\n')}</Transform>
    </Box>
  );
}

export type Terminal = {
  readonly repaint: () => void;
  readonly controlJob: (lend: Lend) => JobControl | undefined;
};

export function App({ screen, terminal }: { readonly screen: Screen; readonly terminal?: Terminal }): ReactNode {
  const frame = useSyncExternalStore(screen.subscribe, screen.frame);
  const { exit, suspendTerminal } = useApp();
  const job = useRef<JobControl>(undefined);

  useEffect(() => {
    job.current = terminal?.controlJob((meanwhile) => suspendTerminal(meanwhile).catch(exit));
    return job.current?.stop;
  }, [terminal, suspendTerminal, exit]);

  useInput((input, key) => {
    try {
      const request = screen.press(keyNames(input, key));
      if (request === 'quit') exit();
      else if (request === 'suspend') job.current?.suspend();
      else if (request === 'repaint') terminal?.repaint();
    } catch (error) {
      exit(error);
    }
  });
  usePaste((text) => screen.paste(text));

  // After a paste whose end marker was lost, as over a bad ssh link, Ink takes every later key for more of it.
  const { stdin } = useStdin();
  useEffect(() => {
    const quitOnCtrlC = (chunk: string): void => {
      if (chunk === '\x03') exit();
    };
    stdin.on('data', quitOnCtrlC);
    return () => void stdin.off('data', quitOnCtrlC);
  }, [stdin, exit]);

  return (
    <Box flexDirection="column">
      {frame.map((band, row) => (
        <Box key={row}>
          {band.map((block, column) => (
            <Lines key={column} {...block} />
          ))}
        </Box>
      ))}
    </Box>
  );
}
