import { Box } from 'ink';
import type { ReactNode } from 'react';
import { RULES } from '../../model/rules.js';
import type { Finding, Snapshot } from '../../model/snapshot.js';
import { MARKS } from '../badges.js';
import { dotted, fileLocation } from '../format.js';
import { Glyph } from './badge.js';
import { Paragraph } from './paragraph.js';
import { Text } from './text.js';

type FindingProps = {
  readonly snapshot: Snapshot;
  readonly finding: Finding;
  /** What it is about, on a page that does not say so already. */
  readonly subject?: ReactNode;
  readonly spaceAbove: boolean;
};

export function FindingInFull({ snapshot, finding, subject, spaceAbove }: FindingProps): ReactNode {
  const { rule, severity, file, line, message, fix } = finding;
  const mark = MARKS[severity];
  const facts = dotted(
    `${mark.word}, step ${RULES[rule].step}`,
    file !== undefined && fileLocation(snapshot, file, line),
  );
  return (
    <Box flexDirection="column" marginTop={spaceAbove ? 1 : 0}>
      <Paragraph lead={<Glyph of={mark} />}>
        {subject}
        <Text tone={mark.tone}>{rule}</Text>
        <Text tone="dim">{`  ${facts}`}</Text>
      </Paragraph>
      <Paragraph indent={2}>{message}</Paragraph>
      {fix && (
        <Paragraph indent={2} lead={<Text tone="accent">→</Text>}>
          {fix}
        </Paragraph>
      )}
    </Box>
  );
}
