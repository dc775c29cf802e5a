// A server may have ten thousand tools, so these lists are arrays of lines, of which a page renders only those in view.
import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { ago } from '../../model/age.js';
import { groupBy } from '../../model/group-by.js';
import type { HiddenTool, Probe, Tools } from '../../model/snapshot.js';
import { type Badge, CHECKING, MARKS, unknownBadge } from '../badges.js';
import { dotted } from '../format.js';
import { widest } from '../sizing/measure.js';
import { Glyph } from './badge.js';
import { Paragraph } from './paragraph.js';
import { Text } from './text.js';
import { withFallback } from '../../model/with-fallback.js';

const HIDDEN: Readonly<Record<HiddenTool['kind'], Badge>> = withFallback(
  {
    whitelist: { ...MARKS.error, word: 'stripped by' },
    invalid: { ...MARKS.warning, word: 'dropped:' },
    unlisted: { ...MARKS.warning, word: 'not fetched:' },
    filter: { ...MARKS.info, word: 'hidden by' },
    excluded: { ...MARKS.info, word: 'left out by' },
  },
  unknownBadge,
);

const PROBES: Readonly<Record<Probe['state'], Badge>> = withFallback(
  {
    pending: { ...MARKS.unknown, word: 'not checked yet' },
    running: CHECKING,
    ok: { ...MARKS.pass, word: 'answered' },
    failed: { ...MARKS.error, word: 'check failed' },
    'needs-login': { ...MARKS.info, word: 'reachable, needs login' },
    skipped: { ...MARKS.unknown, word: 'not checked' },
  },
  unknownBadge,
);

const INDENT = 2;
const GAP = 2;
const MAX_NAME_WIDTH = 40;

export function LastCheck({
  probe: { state, at, message, cause },
  now,
}: {
  readonly probe: Probe;
  readonly now: number;
}): ReactNode {
  const badge = PROBES[state];
  const when = dotted(at && state !== 'running' && ago(at, now), cause);
  return (
    <>
      <Paragraph lead={<Glyph of={badge} />}>
        <Text tone={badge.tone}>{badge.word}</Text>
        {when && <Text tone="dim">{`  ${when}`}</Text>}
      </Paragraph>
      {message && <Paragraph indent={INDENT}>{message}</Paragraph>}
    </>
  );
}

function NameRow({
  names,
  columnWidth,
}: {
  readonly names: readonly string[];
  readonly columnWidth: number;
}): ReactNode {
  return (
    <Box paddingLeft={INDENT} columnGap={GAP}>
      {names.map((name, index) => (
        <Box key={index} width={columnWidth} flexShrink={0}>
          <Text>{name}</Text>
        </Box>
      ))}
    </Box>
  );
}

/** Names in columns, read across. `id` makes the lines' keys unique. */
export function nameLines(id: string, names: readonly string[], width: number): ReactElement[] {
  const room = Math.max(1, width - INDENT);
  const columnWidth = Math.max(1, Math.min(widest(names), MAX_NAME_WIDTH, room));
  const across = Math.floor((room + GAP) / (columnWidth + GAP));
  return Array.from({ length: Math.ceil(names.length / across) }, (_, line) => (
    <NameRow key={`${id} ${line}`} names={names.slice(line * across, (line + 1) * across)} columnWidth={columnWidth} />
  ));
}

/** The tools, each group under what keeps it from the model, worst first. `table` takes the place of the allowed names. */
export function toolLines(
  { offered, hidden, lost }: Tools,
  width: number,
  table?: readonly ReactElement[],
): ReactElement[] {
  const group = (
    badge: Badge,
    title: string,
    names: readonly string[],
    body?: readonly ReactElement[],
  ): ReactElement[] => {
    if (names.length === 0) return [...(body ?? [])];
    const heading = (
      <Paragraph key={title} lead={<Glyph of={badge} />} tone={badge.tone}>{`${names.length} ${title}`}</Paragraph>
    );
    return [heading, ...(body ?? nameLines(title, names, width))];
  };
  const hiddenAs = (kind: HiddenTool['kind']): ReactElement[] =>
    [
      ...groupBy(
        hidden.filter((tool) => tool.kind === kind),
        ({ by }) => by,
      ),
    ].flatMap(([by, taken]) =>
      group(
        HIDDEN[kind],
        `${HIDDEN[kind].word} ${by}`,
        taken.map(({ name }) => name),
      ),
    );
  const hiddenNames = new Set(hidden.map(({ name }) => name));
  const lines = [
    ...hiddenAs('whitelist'),
    ...group(MARKS.warning, 'no longer offered', lost),
    ...hiddenAs('invalid'),
    ...hiddenAs('unlisted'),
    ...hiddenAs('filter'),
    ...hiddenAs('excluded'),
    ...group(
      MARKS.pass,
      'allowed',
      offered.filter((name) => !hiddenNames.has(name)),
      table,
    ),
  ];
  return lines.length > 0
    ? lines
    : [
        <Paragraph key="none" tone="dim">
          It offers no tools.
        </Paragraph>,
      ];
}
