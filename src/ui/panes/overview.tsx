import { type ReactNode, useMemo } from 'react';
import { CLIENT_TITLES } from '../../model/client.js';
import type { Server } from '../../model/snapshot.js';
import { MARKS } from '../badges.js';
import { type Column, ServerTable, type TablePaneProps } from '../components/server-table.js';
import { Text } from '../components/text.js';
import { widest } from '../sizing/measure.js';
import { problemsIn } from '../state/selectors.js';
import type { ServerList } from '../state/server-list.js';
import { summarise } from '../state/summary.js';
import { stateColumn, SUPERVISOR_COLUMN, toolsColumn } from './columns.js';

function Problem({ list, server }: { readonly list: ServerList; readonly server: Server }): ReactNode {
  const findings = list.findingsOf(server);
  const { mark, problem } = summarise(server, findings);
  const more = problemsIn(findings).length - 1;
  return (
    <>
      <Text tone={mark === 'error' || mark === 'warning' ? MARKS[mark].tone : 'dim'}>{problem}</Text>
      {more > 0 && <Text tone="dim">{` +${more}`}</Text>}
    </>
  );
}

function columnSetsFor(list: ServerList, now: number): Column[][] {
  const titleOf = ({ client }: Server): string => CLIENT_TITLES[client];
  const client = (width: number): Column[] =>
    list.clients.length > 1
      ? [{ title: 'client', width, cell: (server) => <Text tone="dim">{titleOf(server)}</Text> }]
      : [];
  const problem = (width: number): Column => ({
    title: 'problem',
    width,
    maxWidth: Infinity,
    cell: (server) => <Problem list={list} server={server} />,
  });
  const state = stateColumn(list.servers, now);
  const tools = toolsColumn(list.servers);
  const fullClient = client(Math.max(6, widest(list.servers.map(titleOf))));
  return [
    [...fullClient, state, SUPERVISOR_COLUMN, tools, problem(26)],
    [...client(6), state, SUPERVISOR_COLUMN, tools, problem(16)],
    [...client(6), state, tools, problem(16)],
    [state, tools, problem(18)],
    [state, problem(12)],
    [state],
  ];
}

/** One row for each server, worst first whatever its client. */
export function OverviewPane(props: TablePaneProps & { readonly note?: ReactNode }): ReactNode {
  const { list, now } = props;
  const columnSets = useMemo(() => columnSetsFor(list, now), [list, now]);
  return <ServerTable {...props} rows={list.flatRows} columnSets={columnSets} />;
}
