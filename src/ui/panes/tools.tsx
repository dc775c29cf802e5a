import { type ReactNode, useMemo } from 'react';
import type { HiddenTool, Server, Tools } from '../../model/snapshot.js';
import { CHECKING } from '../badges.js';
import { Status } from '../components/badge.js';
import { type Column, ServerTable, type TablePaneProps } from '../components/server-table.js';
import { Text } from '../components/text.js';
import { LastCheck, toolLines } from '../components/tool-names.js';
import { age, ago, dotted } from '../format.js';
import { clamp, firstThatFits } from '../sizing/measure.js';
import { whyUnlisted } from '../state/summary.js';
import type { TextTone } from '../theme.js';
import { reachingModel, toolsColumn, toolsTone } from './columns.js';
import { withFallback } from '../../model/with-fallback.js';

const SOURCES: Readonly<Record<Tools['source'], string>> = withFallback(
  { live: 'live', copy: 'probed', remote: 'remote' },
  (source) => source,
);

type ToolsRemark = { readonly text: string; readonly tone: TextTone };

/** What is the matter with the list, worst first. */
function remarksOn(server: Server): ToolsRemark[] {
  const { tools, probe } = server;
  const failed = probe.state === 'failed';
  const unlisted: ToolsRemark = {
    text: whyUnlisted(server),
    tone: failed ? 'error' : probe.state === 'needs-login' ? 'accent' : 'dim',
  };
  if (!tools) return [unlisted];
  const hiddenAs = (kind: HiddenTool['kind']): number => tools.hidden.filter((tool) => tool.kind === kind).length;
  const amounts = [
    [hiddenAs('whitelist'), 'stripped', 'error'],
    [tools.lost.length, 'lost', 'warning'],
    [hiddenAs('invalid'), 'invalid', 'warning'],
    [hiddenAs('unlisted'), 'not fetched', 'warning'],
    [hiddenAs('filter') + hiddenAs('excluded'), 'hidden', 'plain'],
  ] as const;
  return [
    ...(failed || probe.state === 'needs-login' ? [unlisted] : []),
    ...amounts.flatMap(([amount, word, tone]) => (amount > 0 ? { text: `${amount} ${word}`, tone } : [])),
  ];
}

function Remarks({
  server,
  now,
  width,
}: {
  readonly server: Server;
  readonly now: number;
  readonly width: number;
}): ReactNode {
  const { tools, probe } = server;
  if (probe.state === 'running') return <Status of={CHECKING} />;
  const remarks = remarksOn(server);
  const withSource = (when: typeof age): ToolsRemark[] =>
    tools ? [...remarks, { text: `${SOURCES[tools.source]} ${when(tools.at, now)}`, tone: 'dim' }] : remarks;
  const shortest = withSource(age).slice(0, 1);
  const shown = firstThatFits(
    [withSource(ago), withSource(age), remarks.length > 0 ? remarks : shortest, shortest],
    width,
    (parts) => dotted(...parts.map(({ text }) => text)),
  );
  return shown.map(({ text, tone }, index) => (
    <Text key={text}>
      {index > 0 && <Text tone="dim"> · </Text>}
      <Text tone={tone}>{text}</Text>
    </Text>
  ));
}

/** Full only when no tool is missing, and empty only when every one is. */
function Gauge({ server, width }: { readonly server: Server; readonly width: number }): ReactNode {
  const { tools } = server;
  const [part, whole] = tools ? [reachingModel(tools), tools.offered.length] : [0, 0];
  const filled = part === 0 ? 0 : clamp(Math.round((part / whole) * width), 1, part < whole ? width - 1 : width);
  const tone = toolsTone(server);
  return (
    <>
      <Text tone={tone === 'plain' ? 'good' : tone}>{'━'.repeat(filled)}</Text>
      <Text tone="dim">{'╌'.repeat(width - filled)}</Text>
    </>
  );
}

function columnSetsFor(servers: readonly Server[], now: number): Column[][] {
  const ratio = toolsColumn(servers);
  const gauge = (width: number): Column => ({
    title: '',
    width,
    cell: (server) => <Gauge server={server} width={width} />,
  });
  const status = (width: number): Column => ({
    title: 'status',
    width,
    maxWidth: Infinity,
    cell: (server, room) => <Remarks server={server} now={now} width={room} />,
  });
  return [
    [ratio, gauge(20), status(36)],
    [ratio, gauge(10), status(17)],
    [ratio, gauge(5), status(14)],
    [ratio, status(8)],
    [ratio],
  ];
}

type NoteProps = { readonly waiting: number; readonly canAllow: boolean; readonly width: number };

/** Says that probes wait for the user's consent, and which keys give it. */
export function ConsentNote({ waiting, canAllow, width }: NoteProps): ReactNode {
  const [reason, keys] = firstThatFits<readonly [string, string]>(
    [
      [`${waiting} not probed: a second instance could end the agent's.`, ' p allows it, P for all'],
      [`${waiting} not probed while in use.`, ' p allows, P for all'],
      ['Not probed: in use.', ' p/P allows'],
    ],
    width,
    (parts) => parts.join(''),
  );
  return (
    <Text wrap="truncate">
      {reason}
      {canAllow && <Text tone="accent">{keys}</Text>}
    </Text>
  );
}

/** Step 3: how many of each server's tools reach the model. */
export function ToolsPane(props: TablePaneProps & { readonly note?: ReactNode }): ReactNode {
  const { list, now } = props;
  const columnSets = useMemo(() => columnSetsFor(list.servers, now), [list, now]);
  return (
    <ServerTable
      {...props}
      rows={list.groupedRows}
      columnSets={columnSets}
      // One line more than fits, so that the cut is marked.
      preview={({ tools, probe }, { width, height }) =>
        tools ? toolLines(tools, width).slice(0, height + 1) : <LastCheck probe={probe} now={now} />
      }
    />
  );
}
