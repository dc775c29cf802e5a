import { Box } from 'ink';
import type { ReactNode } from 'react';
import { ASLEEP, type Badge, ENTRIES, MARKS, STATES } from '../badges.js';
import { Glyph } from '../components/badge.js';
import { inside } from '../components/panel.js';
import { Paragraph } from '../components/paragraph.js';
import { Page, type PagePosition } from '../components/scroll-view.js';
import { Text } from '../components/text.js';
import { type Binding, labelOf } from '../keys.js';
import { widest } from '../sizing/measure.js';

const MIN_TWO_COLUMN_WIDTH = 100;
const MAX_COLUMN_WIDTH = 64;

function KeyGroup({
  bindings,
  group,
}: {
  readonly bindings: readonly Binding[];
  readonly group: Binding['group'];
}): ReactNode {
  const members = bindings.filter((binding) => binding.group === group);
  const labelWidth = widest(bindings.map(labelOf)) + 1;
  if (members.length === 0) return null;
  return (
    <Box flexDirection="column">
      <Text tone="strong">{group}</Text>
      {members.map((binding) => (
        <Paragraph
          key={binding.command}
          lead={
            <Box width={labelWidth}>
              <Text tone="key">{labelOf(binding)}</Text>
            </Box>
          }
        >
          {binding.help}
        </Paragraph>
      ))}
    </Box>
  );
}

function Legend({
  title,
  badges,
}: {
  readonly title: string;
  readonly badges: Readonly<Record<string, Badge>>;
}): ReactNode {
  return (
    <Box flexDirection="column">
      <Text tone="strong">{title}</Text>
      <Box flexWrap="wrap">
        {Object.values(badges).map((badge) => (
          <Box key={badge.word} width={16}>
            <Text>
              <Glyph of={badge} /> {badge.word}
            </Text>
          </Box>
        ))}
      </Box>
    </Box>
  );
}

export function HelpPage({ bindings, ...page }: PagePosition & { readonly bindings: readonly Binding[] }): ReactNode {
  const { width } = inside(page.frame);
  const twoColumns = width >= MIN_TWO_COLUMN_WIDTH;
  const column = {
    flexDirection: 'column',
    rowGap: 1,
    width: twoColumns ? Math.min(MAX_COLUMN_WIDTH, Math.floor((width - 3) / 2)) : width,
  } as const;
  return (
    <Page {...page} title="Help">
      <Box flexDirection={twoColumns ? 'row' : 'column'} columnGap={3} rowGap={1}>
        <Box {...column}>
          <KeyGroup bindings={bindings} group="Act" />
          <KeyGroup bindings={bindings} group="Look" />
          <KeyGroup bindings={bindings} group="Move" />
        </Box>
        <Box {...column}>
          <KeyGroup bindings={bindings} group="Leave" />
          <KeyGroup bindings={bindings} group="Answer" />
          <KeyGroup bindings={bindings} group="Filter" />
          <Legend title="Marks" badges={MARKS} />
          <Legend title="Entries" badges={ENTRIES} />
          <Legend title="Servers" badges={{ ...STATES, ASLEEP }} />
        </Box>
      </Box>
    </Page>
  );
}
