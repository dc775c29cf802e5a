import { type ReactNode, useMemo } from 'react';
import { shortDuration } from '../../model/amounts.js';
import type { Instance, Server } from '../../model/snapshot.js';
import { Instances } from '../components/instances.js';
import { type Column, ServerTable, type TablePaneProps } from '../components/server-table.js';
import { Text } from '../components/text.js';
import { bytes, percent, sparkline } from '../format.js';
import { largest, sum } from '../sizing/measure.js';
import { NO_VALUE, stateColumn, SUPERVISOR_COLUMN } from './columns.js';

/** In a narrower pane the restarts column has a symbol for its title, and a legend. */
const MIN_WIDTH_FOR_WORDS = 76;

type Figure = (instance: Instance) => number | null | undefined;

/** A figure over the instances that have it. They are added up, unless `combine` says otherwise. */
function figureColumn(
  title: string,
  width: number,
  figure: Figure,
  show: (value: number) => ReactNode,
  combine = sum,
): Column {
  const cell = ({ instances }: Server): ReactNode => {
    const known = instances.map(figure).filter((value) => typeof value === 'number');
    return known.length > 0 ? show(combine(known)) : NO_VALUE;
  };
  return { title, width, align: 'right', cell };
}

const CPU = figureColumn('cpu', 4, ({ cpu }) => cpu, percent);
const MEMORY = figureColumn('mem', 4, ({ memory }) => memory, bytes);
const RESTARTS = figureColumn(
  'restarts',
  8,
  ({ restarts }) => restarts,
  (total) => <Text tone={total > 0 ? 'warning' : 'dim'}>{total}</Text>,
);
const CALLS = figureColumn(
  'calls',
  6,
  ({ calls }) => calls?.total,
  (total) => (total > 99_999 ? `${Math.round(total / 1000)}k` : total),
);
const IN_FLIGHT = figureColumn(
  'in flight',
  9,
  ({ calls }) => calls?.inFlight,
  (total) => <Text tone={total > 0 ? 'accent' : 'dim'}>{total}</Text>,
);
const LATENCY = figureColumn('latency', 7, ({ calls }) => calls?.latencyMs, shortDuration, largest);

const CPU_TREND: Column = {
  title: 'trend',
  width: 6,
  maxWidth: 18,
  cell: ({ instances }, width) => {
    const length = Math.min(width, largest(instances.map(({ history }) => history.length)));
    const totals = Array.from({ length }, (_, index) =>
      sum(instances.map(({ history }) => history.at(index - length)?.cpu ?? 0)),
    );
    return <Text tone="accent">{sparkline(totals, width, 10)}</Text>;
  },
};

function columnSetsFor(servers: readonly Server[], now: number, narrow: boolean): Column[][] {
  const restarts = narrow ? { ...RESTARTS, title: '↻', width: 3 } : RESTARTS;
  const state = stateColumn(servers, now);
  return [
    [state, SUPERVISOR_COLUMN, restarts, CALLS, IN_FLIGHT, LATENCY, MEMORY, CPU, CPU_TREND],
    [state, SUPERVISOR_COLUMN, restarts, MEMORY, CPU, CPU_TREND],
    [state, SUPERVISOR_COLUMN, restarts, MEMORY, CPU],
    [state, SUPERVISOR_COLUMN, restarts, MEMORY],
    [state, SUPERVISOR_COLUMN, restarts],
    [state, SUPERVISOR_COLUMN],
    [state],
  ];
}

/** Step 4: whether each server runs, and under what. */
export function SupervisionPane(props: TablePaneProps): ReactNode {
  const { frame, snapshot, list, now } = props;
  const narrow = frame.width < MIN_WIDTH_FOR_WORDS;
  const columnSets = useMemo(() => columnSetsFor(list.servers, now, narrow), [list, now, narrow]);
  return (
    <ServerTable
      {...props}
      rows={list.groupedRows}
      columnSets={columnSets}
      legend={narrow && <Text tone="dim">↻ restarts</Text>}
      preview={(server) => <Instances snapshot={snapshot} server={server} now={now} brief />}
    />
  );
}
