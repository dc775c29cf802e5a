// The table that the overview and three of the panes share: one selection, and only the rows in view.
import { Box } from 'ink';
import { memo, type ReactNode, useMemo } from 'react';
import { CLIENT_TITLES } from '../../model/client.js';
import type { Server, Snapshot } from '../../model/snapshot.js';
import type { Mark } from '../../model/verdict.js';
import { folderName } from '../format.js';
import { useViewport } from '../hooks/use-viewport.js';
import { chooseColumns } from '../sizing/columns.js';
import { clamp, type Dimensions, widest } from '../sizing/measure.js';
import { scrollToServer, type ServerList, serversIn, type TableRow } from '../state/server-list.js';
import { Clamp } from './clamp.js';
import { type PanelFrame, inside, Panel } from './panel.js';
import { Rule } from './rule.js';
import { Cells, GUTTER, type TableColumn, TableLine, type TableLineProps } from './table-line.js';
import { Text } from './text.js';

export type Column = TableColumn & {
  /** Text for one line, which is cut to the column's width. */
  readonly cell: (server: Server, width: number) => ReactNode;
};

/** What every pane with a table is given. */
export type TablePaneProps = {
  readonly frame: PanelFrame;
  readonly title: ReactNode;
  readonly snapshot: Snapshot;
  readonly list: ServerList;
  readonly now: number;
  readonly selected?: Server;
  readonly top: number;
  /** The mark before a server's name. */
  readonly markOf: (server: Server) => Mark | undefined;
};

type ServerTableProps = TablePaneProps & {
  readonly rows: readonly TableRow[];
  /** The columns after the name, from the fullest set to the barest. Memoise it: every row depends on it. */
  readonly columnSets: readonly (readonly Column[])[];
  /** More about the selected server, for the room below a short table. */
  readonly preview?: (server: Server, room: Dimensions) => ReactNode;
  /** One line at the foot of the pane. */
  readonly note?: ReactNode;
  readonly legend?: ReactNode;
};

/** A name is cut to this, or less in a narrow pane, before a column is given up for it. */
const FAIR_NAME_WIDTH = 16;

function leadingColumns(snapshot: Snapshot, list: ServerList, width: number): Column[] {
  const longest = widest(list.servers.map(({ name }) => name));
  const name: Column = {
    title: 'server',
    width: clamp(longest, 6, clamp(Math.floor(width / 4), 10, FAIR_NAME_WIDTH)),
    maxWidth: clamp(longest, 6, Math.floor(width / 3)),
    cell: (server) => (server.state === 'off' ? <Text tone="dim">{server.name}</Text> : server.name),
  };
  if (!list.severalProjects) return [name];
  const folderOf = ({ project }: Server): string => folderName(snapshot, project);
  const project: Column = {
    title: 'project',
    width: width < 50 ? 4 : 7,
    maxWidth: Math.min(20, widest(list.servers.map(folderOf))),
    cell: (server) => <Text tone="dim">{folderOf(server)}</Text>,
  };
  return [name, project];
}

type RowProps = TableLineProps & { readonly server: Server; readonly columns: readonly Column[]; readonly gap: number };

const ServerRow = memo(function ServerRow({ server, columns, gap, ...line }: RowProps): ReactNode {
  return (
    <TableLine {...line}>
      <Cells columns={columns} gap={gap}>
        {({ cell, width }, index) => (
          <Text tone={line.selected && index === 0 ? 'strong' : 'plain'} wrap="truncate">
            {cell(server, width)}
          </Text>
        )}
      </Cells>
    </TableLine>
  );
});

export function ServerTable(props: ServerTableProps): ReactNode {
  const { frame, snapshot, list, rows, selected, columnSets, preview, markOf } = props;
  const { width, height } = inside(frame);
  const { columns, gap } = useMemo(() => {
    const leading = leadingColumns(snapshot, list, width);
    return chooseColumns(
      columnSets.map((set) => [...leading, ...set]),
      width + 1 - GUTTER,
    );
  }, [snapshot, list, columnSets, width]);

  const note = height > 3 && props.note;
  const hasTitles = height > 2;
  const page = height - Number(hasTitles) - Number(Boolean(note));
  const scroll = scrollToServer(rows, selected?.id, props.top, page);
  useViewport(frame.focused ? 'table' : undefined, scroll);

  // A client whose heading has scrolled away is named above the names instead.
  const topRow = rows[scroll.top];
  const client =
    rows[0]?.kind === 'heading' && topRow?.kind === 'server' ? CLIENT_TITLES[topRow.server.client] : undefined;
  const previewGap = page - rows.length > 7 ? 1 : 0;
  const previewRows = page - rows.length - previewGap - 1;
  const position = selected && scroll.maxTop > 0 && (
    <Text tone="dim">{`${serversIn(rows).indexOf(selected) + 1}/${list.servers.length}`}</Text>
  );

  return (
    <Panel frame={frame} title={props.title} caption={position || props.legend} scroll={scroll}>
      {hasTitles && (
        <Box paddingLeft={GUTTER} flexShrink={0}>
          <Cells columns={columns} gap={gap}>
            {({ title }, index) => (
              <Text tone={client && index === 0 ? 'accent' : 'dim'} wrap="truncate">
                {(index === 0 && client) || title}
              </Text>
            )}
          </Cells>
        </Box>
      )}
      {rows.slice(scroll.top, scroll.top + page).map((row, index) =>
        row.kind === 'heading' ? (
          <Box key={scroll.top + index} paddingX={1} flexShrink={0}>
            <Text tone="accent" wrap="truncate">
              {row.title}
            </Text>
          </Box>
        ) : (
          <ServerRow
            key={scroll.top + index}
            server={row.server}
            mark={markOf(row.server)}
            selected={row.server === selected}
            barWidth={row.server === selected && frame.focused ? width + 2 : undefined}
            columns={columns}
            gap={gap}
          />
        ),
      )}
      <Box flexDirection="column" flexGrow={1} paddingX={1}>
        {preview && selected && previewRows >= 2 && (
          <Box flexDirection="column" marginTop={previewGap}>
            <Rule>
              <Text tone="dim">──</Text> {selected.name}
            </Rule>
            <Clamp maxLines={previewRows}>{preview(selected, { width, height: previewRows })}</Clamp>
          </Box>
        )}
      </Box>
      {note && (
        <Box paddingX={1} flexShrink={0}>
          {note}
        </Box>
      )}
    </Panel>
  );
}
