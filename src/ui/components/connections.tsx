import { Box } from 'ink';
import type { ReactNode } from 'react';
import { ago } from '../../model/age.js';
import type { Connection, Snapshot } from '../../model/snapshot.js';
import { connectionMark, connectionWord } from '../../model/verdict.js';
import { MARKS } from '../badges.js';
import { agentTitle } from '../format.js';
import { Glyph } from './badge.js';
import { Paragraph } from './paragraph.js';
import { Text } from './text.js';

type ConnectionsProps = {
  readonly snapshot: Snapshot;
  readonly connections: readonly Connection[];
  readonly now: number;
};

/** Each agent's connection with its evidence, and what would settle one that is unverified. */
export function Connections({ snapshot, connections, now }: ConnectionsProps): ReactNode {
  if (connections.length === 0) return <Paragraph tone="dim">No running agent has this server.</Paragraph>;
  return connections.map((connection, index) => {
    const { agentPid, evidence, since, next } = connection;
    const mark = MARKS[connectionMark(connection)];
    return (
      <Box key={index} flexDirection="column">
        <Paragraph lead={<Glyph of={mark} />}>
          <Text tone={mark.tone}>{connectionWord(connection)}</Text>
          <Text tone="dim"> · </Text>
          {agentTitle(snapshot, agentPid)}
          {since && <Text tone="dim">{` · ${ago(since, now)}`}</Text>}
        </Paragraph>
        <Paragraph indent={2}>{evidence}</Paragraph>
        {next && (
          <Paragraph indent={2} lead={<Text tone="accent">→</Text>}>
            {next}
          </Paragraph>
        )}
      </Box>
    );
  });
}
