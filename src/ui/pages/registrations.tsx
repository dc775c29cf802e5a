import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { Registration, Snapshot } from '../../model/snapshot.js';
import { ENTRIES, SUPERVISORS } from '../badges.js';
import { Status } from '../components/badge.js';
import { Paragraph } from '../components/paragraph.js';
import { Text } from '../components/text.js';
import { agentTitle, fileLocation } from '../format.js';
import { clamp } from '../sizing/measure.js';

const LABEL_WIDTH = 9;
const MIN_COLUMN_WIDTH = 28;

const FIELDS: readonly (readonly [label: string, value: (entry: Registration, snapshot: Snapshot) => ReactNode])[] = [
  [
    'scope',
    ({ scope, state }) => (
      <>
        <Text tone="strong">{`${scope}  `}</Text>
        <Status of={ENTRIES[state]} />
      </>
    ),
  ],
  ['file', ({ file, line }, snapshot) => fileLocation(snapshot, file, line)],
  ['runs', ({ invocation }) => invocation],
  [
    'as',
    ({ transport, supervisor }) => (transport === 'stdio' ? `stdio, ${SUPERVISORS[supervisor].entry}` : transport),
  ],
  ['env', ({ env }) => env.join(', ')],
  ['headers', ({ headers }) => headers.join(', ')],
  ['agents', ({ agents }, snapshot) => agents.map((pid) => agentTitle(snapshot, pid)).join(', ')],
  ['note', ({ reason }) => reason],
];

type RegistrationsProps = {
  readonly snapshot: Snapshot;
  readonly entries: readonly Registration[];
  readonly width: number;
};

function SideBySide({ snapshot, entries, width }: RegistrationsProps): ReactNode {
  const columnWidth = Math.max(1, Math.floor((width - LABEL_WIDTH) / entries.length));
  return FIELDS.filter(([, value]) => entries.some((entry) => value(entry, snapshot))).map(([label, value]) => (
    <Box key={label}>
      <Box width={LABEL_WIDTH} flexShrink={0}>
        <Text tone="dim">{label}</Text>
      </Box>
      {entries.map((entry, index) => (
        <Box
          key={index}
          flexDirection="column"
          width={columnWidth}
          paddingLeft={index > 0 ? 1 : 0}
          paddingRight={index < entries.length - 1 ? 1 : 0}
          borderStyle="single"
          borderDimColor
          borderLeft={index > 0}
          borderTop={false}
          borderRight={false}
          borderBottom={false}
        >
          <Paragraph>{value(entry, snapshot) || <Text tone="dim">-</Text>}</Paragraph>
        </Box>
      ))}
    </Box>
  ));
}

/** The entries side by side, as many as fit, so that what differs is on one line. */
export function Registrations({ snapshot, entries, width }: RegistrationsProps): ReactNode {
  if (entries.length === 0) return <Text tone="dim">No file registers it.</Text>;
  const across = clamp(Math.floor((width - LABEL_WIDTH) / MIN_COLUMN_WIDTH), 1, entries.length);
  return Array.from({ length: Math.ceil(entries.length / across) }, (_, index) => (
    <Box key={index} flexDirection="column" marginTop={index > 0 ? 1 : 0}>
      <SideBySide snapshot={snapshot} entries={entries.slice(index * across, (index + 1) * across)} width={width} />
    </Box>
  ));
}
