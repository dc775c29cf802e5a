// The baseline for the screen's figures: the least that an Ink app with four panes and a cursor does.
import { Box, render, Text, useInput, useWindowSize } from 'ink';
import { useState } from 'react';

const ROWS = 5;

function Pane({ title, selected }) {
  return (
    <Box borderStyle="round" flexDirection="column" width="50%">
      <Text bold>{title}</Text>
      {Array.from({ length: ROWS }, (_, row) => (
        <Text key={row} inverse={row === selected}>
          {`server-${row}`.padEnd(14)}
          <Text color="green">● up {row + 1}h</Text> <Text dimColor>{title}</Text>
        </Text>
      ))}
    </Box>
  );
}

function FourBoxes({ keys }) {
  const [selected, select] = useState(0);
  const { rows } = useWindowSize();
  useInput((input) => (input === 'q' ? process.exit(0) : select((row) => (row + 1) % ROWS)), { isActive: keys });
  return (
    <Box flexDirection="column" height={rows}>
      {[
        ['Scopes', 'Supervision'],
        ['Tools', 'Transport log'],
      ].map((titles) => (
        <Box key={titles[0]} flexGrow={1}>
          {titles.map((title) => (
            <Pane key={title} title={title} selected={selected} />
          ))}
        </Box>
      ))}
    </Box>
  );
}

export function showFourBoxes(stdin, stdout) {
  const options = { interactive: true, alternateScreen: true, incrementalRendering: true, patchConsole: false };
  return render(<FourBoxes keys={stdin.isTTY === true} />, { ...options, stdin, stdout, maxFps: 60 });
}
