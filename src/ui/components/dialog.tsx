import { Box, type DOMElement, useBoxMetrics } from 'ink';
import { type ReactNode, useMemo, useRef } from 'react';
import type { Choice, Line } from '../../model/actions.js';
import { MARKS } from '../badges.js';
import { useVirtualList } from '../hooks/use-virtual-list.js';
import { widest } from '../sizing/measure.js';
import { scrollOf } from '../sizing/window.js';
import type { DialogState } from '../state/state.js';
import { Glyph } from './badge.js';
import { borderRows, inside, Panel, soleFrame } from './panel.js';
import { Paragraph } from './paragraph.js';
import { scrollCaption, ScrollView } from './scroll-view.js';
import { Text } from './text.js';

/** A dialog that would leave the panes fewer rows than this takes their place. */
const MIN_ROWS_BEHIND = 8;
const GO_AHEAD = '  y goes ahead';

/** A line that wraps stays clear of its own indent, and of a diff's sign. */
function ReplyLine({ line: { text, tone } }: { readonly line: Line }): ReactNode {
  const [lead = ''] = (tone === 'added' || tone === 'removed' ? /^[+-]? {1,20}/ : /^ {1,20}/).exec(text) ?? [];
  return (
    <Paragraph lead={lead && <Text tone={tone}>{lead.slice(0, -1)}</Text>} tone={tone}>
      {text.slice(lead.length)}
    </Paragraph>
  );
}

type ChoicesProps = {
  readonly choices: readonly Choice[];
  readonly marked?: number;
  readonly width: number;
  readonly maxHeight: number;
};

/** As many as surely fit, with the marked one among them. */
function Choices({ choices, marked, width, maxHeight }: ChoicesProps): ReactNode {
  const linesEach = Math.ceil(widest(choices.map(({ label }) => label)) / Math.max(1, width - 6));
  const page = Math.max(1, Math.floor((maxHeight - 1) / Math.max(1, linesEach)));
  const { top } = scrollOf((marked ?? 0) - page + 1, choices.length, page);

  return choices.slice(top, top + page).map(({ label, dangerous }, place) => {
    const index = top + place;
    const current = index === marked && choices.length > 1;
    const key = choices.length === 1 ? 'y' : index < 9 ? String(index + 1) : ' ';
    const lead = (
      <Text>
        <Text tone="key">{`${current ? '▸' : ' '}${key} `}</Text>
        {dangerous && <Glyph of={MARKS.warning} />}
      </Text>
    );
    return (
      <Paragraph key={index} lead={lead}>
        <Text tone={current ? 'selected' : dangerous ? 'alarm' : 'strong'}>{label}</Text>
        {current && <Text tone="accent">{GO_AHEAD}</Text>}
      </Paragraph>
    );
  });
}

type DialogProps = { readonly dialog: DialogState; readonly width: number; readonly maxHeight: number };

/** A report, or a question whose choices stay in view while its text scrolls. */
export function Dialog({ dialog: { reply, top, marked }, width, maxHeight }: DialogProps): ReactNode {
  const fullFrame = soleFrame({ width, height: maxHeight }, true);
  const room = inside(fullFrame);
  const choices = reply.kind === 'question' ? reply.choices : [];
  const titleIsCut = widest([reply.title]) > room.width - 2;
  const lines = useMemo(
    () => [
      titleIsCut && (
        <Paragraph key="title" tone="strong">
          {reply.title}
        </Paragraph>
      ),
      reply.lines.map((line, index) => <ReplyLine key={index} line={line} />),
    ],
    [reply, titleIsCut],
  );

  const choicesBox = useRef<DOMElement>(null);
  const measured = useBoxMetrics(choicesBox);
  const gap = choices.length > 0 && reply.lines.length > 0 && room.height > 8 ? 1 : 0;
  const maxChoiceRows = Math.max(1, room.height - gap - Math.min(reply.lines.length, Math.floor(room.height / 2)));
  const choiceRows = gap + (measured.hasMeasured ? measured.height : Math.min(choices.length, maxChoiceRows));
  const textRows = Math.max(0, room.height - choiceRows);
  const list = useVirtualList('dialog', lines, top, textRows);
  const needed = borderRows(fullFrame) + list.totalHeight + choiceRows;
  const frame = { ...fullFrame, height: maxHeight - needed >= MIN_ROWS_BEHIND ? needed : maxHeight };

  return (
    <Panel
      frame={frame}
      title={<Text tone="heading">{reply.title}</Text>}
      caption={scrollCaption(list.scroll)}
      scroll={list.scroll}
    >
      <ScrollView list={list} height={textRows} />
      <Box
        ref={choicesBox}
        flexDirection="column"
        flexShrink={0}
        marginTop={gap}
        maxHeight={maxChoiceRows}
        paddingRight={1}
        overflowY="hidden"
      >
        <Choices choices={choices} marked={marked} width={room.width} maxHeight={maxChoiceRows} />
      </Box>
    </Panel>
  );
}
