// One line of a table: the cursor, a mark, and cells of fixed width.
import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { Mark } from '../../model/verdict.js';
import { MARKS } from '../badges.js';
import type { ColumnSize } from '../sizing/columns.js';
import { HighlightContext } from '../theme.js';
import { Glyph } from './badge.js';
import { Text } from './text.js';

export type TableColumn = ColumnSize & { readonly title: string; readonly align?: 'right' };

/** The cursor, the mark and a space. */
export const GUTTER = 3;

type CellsProps<Column> = {
  readonly columns: readonly Column[];
  readonly gap: number;
  readonly children: (column: Column, index: number) => ReactNode;
};

export function Cells<Column extends TableColumn>({ columns, gap, children }: CellsProps<Column>): ReactNode {
  return (
    <Box columnGap={gap}>
      {columns.map((column, index) => (
        <Box
          key={index}
          width={column.width}
          flexShrink={0}
          justifyContent={column.align === 'right' ? 'flex-end' : undefined}
        >
          {children(column, index)}
        </Box>
      ))}
    </Box>
  );
}

export type TableLineProps = {
  readonly mark?: Mark;
  readonly selected: boolean;
  /** The width of the bar across the selected row of the pane that has the focus. */
  readonly barWidth?: number;
};

export function TableLine({
  mark,
  selected,
  barWidth,
  children,
}: TableLineProps & { readonly children: ReactNode }): ReactNode {
  return (
    <HighlightContext value={barWidth !== undefined}>
      <Box height={1} flexShrink={0}>
        {barWidth !== undefined && (
          <Box position="absolute">
            <Text>{' '.repeat(barWidth)}</Text>
          </Box>
        )}
        <Box width={GUTTER} flexShrink={0}>
          <Text>
            {selected ? <Text tone="key">▸</Text> : ' '}
            {mark && <Glyph of={MARKS[mark]} />}
          </Text>
        </Box>
        {children}
      </Box>
    </HighlightContext>
  );
}
