// Each tool's cost and use, as an array of lines, of which a page renders only those in view.
import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { ago } from '../../model/age.js';
import { reachesModel, type ServerUsage, type ToolUsage } from '../../model/tool-usage.js';
import { costSentence, sortTools, TOOL_COLUMNS, type ToolOrder, callsSentence } from '../../reports/tools/columns.js';
import { timestamp } from '../format.js';
import { clamp, largest, partsThatFit, widest } from '../sizing/measure.js';
import type { TextTone } from '../theme.js';
import { Paragraph } from './paragraph.js';
import { Text } from './text.js';

const INDENT = 2;
const GAP = 2;
/** A name is cut to this before a column is given up for it. */
const FAIR_NAME_WIDTH = 20;
/** In a narrow page the last of these is left out first. The column that the table is sorted by always stays. */
const BY_IMPORTANCE = ['tokens', 'calls', 'failed', 'last used', 'median', 'slowest', 'largest', 'size'];

export type ToolTableView = { readonly order: ToolOrder; readonly now: number; readonly width: number };

type ToolRowProps = {
  readonly name: string;
  readonly nameWidth: number;
  readonly cells: string;
  readonly tone: TextTone;
};

function ToolRow({ name, nameWidth, cells, tone }: ToolRowProps): ReactNode {
  return (
    <Box paddingLeft={INDENT} columnGap={GAP}>
      <Box width={nameWidth} flexShrink={0}>
        <Text tone={tone} wrap="truncate">
          {name}
        </Text>
      </Box>
      <Text tone={tone} wrap="truncate">
        {cells}
      </Text>
    </Box>
  );
}

/** The tools that reach the model, and any other that was called. */
export function toolTable(usage: ServerUsage, { order, now, width }: ToolTableView): ReactElement[] {
  const tools = sortTools(
    usage.tools.filter((tool) => reachesModel(tool) || tool.calls),
    order,
  );
  if (tools.length === 0) return [];
  const when = (at: string): string => ago(at, now);
  const [names = [], ...others] = TOOL_COLUMNS.map(({ title, text }, column) => {
    const arrow = (column === 0) === order.isReversed ? '▼' : '▲';
    return [column === order.column ? `${title}${arrow}` : title, ...tools.map((tool) => text(tool, when))];
  });
  const longestName = widest(names);
  const room = width - INDENT - GAP;
  const candidates = others.map((texts, at) => ({
    texts,
    text: ' '.repeat(largest(texts.map(({ length }) => length))),
    rank: at + 1 === order.column ? -1 : BY_IMPORTANCE.indexOf(TOOL_COLUMNS[at + 1]?.title ?? ''),
  }));
  const shown = partsThatFit(candidates, room - Math.min(longestName, FAIR_NAME_WIDTH), GAP);
  const cellsOf = (row: number): string =>
    shown.map(({ texts, text }) => (texts[row] ?? '').padStart(text.length)).join(' '.repeat(GAP));
  const nameWidth = clamp(room - cellsOf(0).length, 1, longestName);
  const toneOf = (tool: ToolUsage | undefined): TextTone => (tool && reachesModel(tool) ? 'plain' : 'dim');
  return names.map((name, row) => (
    <ToolRow key={`tool ${row}`} name={name} nameWidth={nameWidth} cells={cellsOf(row)} tone={toneOf(tools[row - 1])} />
  ));
}

export function UsageSentences({ usage, now }: { readonly usage: ServerUsage; readonly now: number }): ReactNode {
  const use = callsSentence(usage, (at) => timestamp(at, now, false).replace(/(?<=[a-z])\d/, ' $&'));
  return <Paragraph>{usage.listed ? `${costSentence(usage)} ${use}` : use}</Paragraph>;
}
