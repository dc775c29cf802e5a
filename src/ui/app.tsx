import { Box, Transform, useApp, useInput, usePaste, useStdout } from 'ink';
import { type ReactNode, useEffect, useMemo, useRef, useSyncExternalStore } from 'react';
import type { Block } from './frame.js';
import type { JobControl, Terminal } from './job-control.js';
import { keyNames } from './key-names.js';
import type { Screen } from './screen.js';

const CLEAR = '\x1b[H\x1b[J';

/** The lines are already cut to size. As a transform of blank ones they skip Ink's measuring and wrapping. */
function Lines({ width, lines }: Block<string>): ReactNode {
  return (
    <Box width={width} height={lines.length} flexShrink={0}>
      <Transform transform={(_, index) => lines[index] ?? ''}>{lines.map(() => ' ').join('\n')}</Transform>
    </Box>
  );
}

type Props = {
  readonly screen: Screen;
  /** Absent where the terminal is not this process's own. */
  readonly controlJob?: (terminal: Terminal) => JobControl;
};

export function App({ screen, controlJob }: Props): ReactNode {
  const frame = useSyncExternalStore(screen.subscribe, screen.frame);
  const { exit, suspendTerminal } = useApp();
  const { write } = useStdout();
  const job = useRef<JobControl>(undefined);
  const terminal = useMemo<Terminal>(
    () => ({ lend: (meanwhile) => suspendTerminal(meanwhile).catch(exit), repaint: () => write(CLEAR) }),
    [exit, suspendTerminal, write],
  );

  useEffect(() => {
    job.current = controlJob?.(terminal);
    return job.current?.stop;
  }, [controlJob, terminal]);

  useInput((input, key) => {
    try {
      const request = screen.press(keyNames(input, key));
      if (request === 'quit') exit();
      else if (request === 'suspend') job.current?.suspend();
      else if (request === 'repaint') terminal.repaint();
    } catch (error) {
      exit(error);
    }
  });
  usePaste((text) => screen.paste(text));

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
