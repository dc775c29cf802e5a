import { Box } from 'ink';
import { memo, type ReactNode } from 'react';
import { agentName } from '../../model/agent-name.js';
import type { Connection, Server, Snapshot } from '../../model/snapshot.js';
import { connectionsOf } from '../../model/caveats.js';
import { oneLine } from '../../model/text.js';
import { connectionMark, connectionWord, type Mark, verdict } from '../../model/verdict.js';
import { MARKS } from '../badges.js';
import { dotted } from '../format.js';
import { clamp, firstThatFits, type Dimensions, widest } from '../sizing/measure.js';
import { ownerLabel, problemsIn } from '../state/selectors.js';
import type { ServerList } from '../state/server-list.js';
import { Glyph } from './badge.js';
import { Clamp } from './clamp.js';
import { Paragraph } from './paragraph.js';
import { Steps } from './steps.js';
import { Text } from './text.js';

/** The five steps with all their labels, a space apart. */
const STEPS_WIDTH = 66;

type Explained = { readonly mark: Mark; readonly message: string; readonly fix?: string };

function explainConnection({ agents }: Snapshot, connection: Connection): Explained {
  const { agentPid, evidence, next } = connection;
  const message = `${connectionWord(connection)} for ${agentName(agents, agentPid)}: ${evidence}`;
  return { mark: connectionMark(connection), message, fix: next };
}

/** The message, then the fix. Where both must be cut, each keeps a part; in two lines the message comes first. */
function Explanation({ mark, message, fix, height }: Explained & { readonly height: number }): ReactNode {
  return (
    <Box flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden">
      <Box flexDirection="column" flexShrink={height < 3 ? 0 : 1} minHeight={1}>
        <Clamp maxLines={height}>
          <Paragraph lead={<Glyph of={MARKS[mark]} />}>{oneLine(message, 2000)}</Paragraph>
        </Clamp>
      </Box>
      {fix && (
        <Clamp maxLines={height - 1}>
          <Paragraph lead={<Text tone="accent">→</Text>}>{oneLine(fix, 2000)}</Paragraph>
        </Clamp>
      )}
    </Box>
  );
}

type DiagnosisProps = Dimensions & { readonly snapshot: Snapshot; readonly list: ServerList; readonly server?: Server };

/** The selected server's five steps, and its worst finding or connection in plain words. */
export const Diagnosis = memo(function Diagnosis({ snapshot, list, server, width, height }: DiagnosisProps): ReactNode {
  if (!server) {
    return (
      <Box height={height} flexShrink={0} paddingX={1}>
        <Text tone="dim" wrap="truncate">
          No server matches. Esc shows them all.
        </Text>
      </Box>
    );
  }
  const findings = list.findingsOf(server);
  const [worst] = findings;
  const problems = problemsIn(findings).length;
  const doubtful = problems === 0 ? connectionsOf(server).find(({ state }) => state !== 'ok') : undefined;
  const explained = doubtful ? explainConnection(snapshot, doubtful) : worst && { ...worst, mark: worst.severity };
  const nameWidth = Math.min(
    widest([server.name]),
    clamp(width - STEPS_WIDTH - 4, Math.max(1, Math.min(14, width - 14)), 40),
  );
  const gap = width < 90 ? 2 : 3;
  const room = width - 2 - nameWidth - gap;
  const more = problems > 1 ? `+${problems - 1} more` : '';
  const aside = firstThatFits(
    [dotted(ownerLabel(snapshot, list, server), more), more, ''],
    room - STEPS_WIDTH - 1,
    String,
  );

  return (
    <Box flexDirection="column" height={height} flexShrink={0} paddingX={1} overflowY="hidden">
      <Box flexShrink={0}>
        <Box width={nameWidth} marginRight={gap} flexShrink={0}>
          <Text tone="strong" wrap="truncate">
            {server.name}
          </Text>
        </Box>
        <Box flexGrow={1} flexBasis={0}>
          <Steps server={server} snapshot={snapshot} width={room - widest([aside]) - (aside ? 1 : 0)} />
        </Box>
        {aside && <Text tone="dim">{aside}</Text>}
      </Box>
      {problems === 0 && !doubtful && <Paragraph>{verdict(server, findings)}</Paragraph>}
      {explained && height > 1 && <Explanation {...explained} height={height - 1} />}
    </Box>
  );
});
