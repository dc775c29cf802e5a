import { Box } from 'ink';
import type { ReactNode } from 'react';
import { caveatsOf } from '../../model/caveats.js';
import { FILE_STATES, type FleetEntry } from '../../model/fleet/fleet.js';
import { ageOf } from '../../model/fleet/freshness.js';
import { count } from '../../model/text.js';
import type { Mark } from '../../model/verdict.js';
import { MARKS, stateBadge } from '../badges.js';
import { Status } from '../components/badge.js';
import { inside, Panel, type PanelFrame } from '../components/panel.js';
import { Paragraph } from '../components/paragraph.js';
import { Cells, GUTTER, type TableColumn, TableLine } from '../components/table-line.js';
import { Text } from '../components/text.js';
import { folderName } from '../format.js';
import { useViewport } from '../hooks/use-viewport.js';
import { chooseColumns } from '../sizing/columns.js';
import { clamp, widest } from '../sizing/measure.js';
import type { FleetRow } from '../state/fleet-rows.js';
import { type FleetListing, scrollToRow } from '../state/fleet-state.js';
import { summarise } from '../state/summary.js';
import { StaleContext } from '../theme.js';

type HostColumn = TableColumn & { readonly cell: (row: FleetRow) => ReactNode };

/** A long name grows only into what the other columns can spare. */
const ROOM_AFTER_NAME = 64;

function describeFile({ snapshot, fault, findings, replacedBy }: FleetEntry): string {
  if (replacedBy !== undefined) return 'not counted';
  if (fault || !snapshot) return fault?.brief ?? '';
  const totals = (['error', 'warning'] as const).flatMap((severity) => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? count(amount, severity) : [];
  });
  return [...totals, ...caveatsOf(snapshot)].join(', ') || count(snapshot.servers.length, 'server');
}

function summaryOf({ entry, server, findings }: FleetRow): { readonly mark?: Mark; readonly problem: string } {
  return server ? summarise(server, findings) : { mark: entry.mark, problem: describeFile(entry) };
}

/** Servers of one name in one project are told apart by their clients. */
function nameOf({ entry, server }: FleetRow): string {
  if (!server) return entry.name;
  const { name, project, client } = server;
  const isAmbiguous = entry.snapshot?.servers.some(
    (one) => one !== server && one.name === name && one.project === project,
  );
  return `  ${name}${isAmbiguous ? ` (${client})` : ''}`;
}

function projectOf({ entry: { snapshot }, server }: FleetRow): string {
  if (!snapshot) return '';
  const [first, ...others] = snapshot.projects;
  if (server) return others.length > 0 ? folderName(snapshot, server.project) : '';
  return first === undefined ? '' : folderName(snapshot, first) + (others.length > 0 ? ` +${others.length}` : '');
}

function columnSetsFor(rows: readonly FleetRow[], width: number, now: number): HostColumn[][] {
  const widthOf = (textOf: (row: FleetRow) => string): number => widest([...new Set(rows.map(textOf))]);
  const ageIn = ({ entry: { snapshot }, server }: FleetRow): string =>
    snapshot && !server ? ageOf(snapshot, now) : '';
  const longest = widthOf(nameOf);
  const name: HostColumn = {
    title: 'host',
    width: clamp(longest, 6, Math.floor(width / 4)),
    maxWidth: clamp(longest, 6, width - ROOM_AFTER_NAME),
    cell: (row) => <Text tone={row.server ? 'plain' : 'strong'}>{nameOf(row)}</Text>,
  };
  const project: HostColumn = {
    title: 'project',
    width: 7,
    maxWidth: Math.min(Math.floor(width / 10), widthOf(projectOf)),
    cell: (row) => <Text tone="dim">{projectOf(row)}</Text>,
  };
  const state: HostColumn = {
    title: 'state',
    width: Math.max(
      5,
      widthOf(({ entry, server }) => (server ? `● ${stateBadge(server).word}` : FILE_STATES[entry.state])),
    ),
    cell: ({ entry, server }) =>
      server ? (
        <Status of={stateBadge(server)} />
      ) : (
        <Text tone={entry.mark === 'error' && entry.fault ? 'error' : 'plain'}>{FILE_STATES[entry.state]}</Text>
      ),
  };
  const age: HostColumn = {
    title: 'age',
    width: Math.max(3, widthOf(ageIn)),
    cell: ageIn,
  };
  const summary: HostColumn = {
    title: 'summary',
    width: 16,
    maxWidth: Infinity,
    cell: (row) => {
      const { mark, problem } = summaryOf(row);
      return <Text tone={mark === 'error' || mark === 'warning' ? MARKS[mark].tone : 'dim'}>{problem}</Text>;
    },
  };
  return [
    [name, project, state, age, summary],
    [name, state, age, summary],
    [name, age, summary],
    [name, age],
  ];
}

type HostsPaneProps = {
  readonly frame: PanelFrame;
  readonly listing: FleetListing;
  readonly top: number;
  readonly now: number;
  /** Shown when there is no row. */
  readonly whyEmpty: string;
};

/** A row for each snapshot file, with its servers under it. Only the rows in view are rendered. */
export function HostsPane({ frame, listing: { rows, selectedIndex }, top, now, whyEmpty }: HostsPaneProps): ReactNode {
  const { width, height } = inside(frame);
  const { columns, gap } = chooseColumns(columnSetsFor(rows, width, now), width + 1 - GUTTER);
  const hasTitles = height > 2 && rows.length > 0;
  const page = height - Number(hasTitles);
  const scroll = scrollToRow(selectedIndex, rows.length, top, page);
  useViewport('table', scroll);

  // A host whose own row has scrolled away is named above its servers instead.
  const topRow = rows[scroll.top];
  const host = topRow?.server && topRow.entry.name;
  const position = scroll.maxTop > 0 && <Text tone="dim">{`${selectedIndex + 1}/${rows.length}`}</Text>;

  return (
    <Panel frame={frame} title={<Text tone="heading">Hosts</Text>} caption={position} scroll={scroll}>
      {hasTitles && (
        <Box paddingLeft={GUTTER} flexShrink={0}>
          <Cells columns={columns} gap={gap}>
            {({ title }, index) => (
              <Text tone={host && index === 0 ? 'accent' : 'dim'} wrap="truncate">
                {(index === 0 && host) || title}
              </Text>
            )}
          </Cells>
        </Box>
      )}
      {rows.slice(scroll.top, scroll.top + page).map((row, index) => {
        const selected = scroll.top + index === selectedIndex;
        return (
          <StaleContext key={row.key} value={row.entry.snapshot?.stale !== undefined}>
            <TableLine mark={summaryOf(row).mark} selected={selected} barWidth={selected ? width + 2 : undefined}>
              <Cells columns={columns} gap={gap}>
                {({ cell }) => <Text wrap="truncate">{cell(row)}</Text>}
              </Cells>
            </TableLine>
          </StaleContext>
        );
      })}
      {rows.length === 0 && (
        <Box paddingX={1} flexDirection="column">
          <Paragraph>{whyEmpty}</Paragraph>
        </Box>
      )}
    </Panel>
  );
}
