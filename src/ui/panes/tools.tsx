import { type ReactNode, useMemo } from 'react';
import { age, ago } from '../../model/age.js';
import type { HiddenTool, Server, Tools } from '../../model/snapshot.js';
import { summariseUsage, type UsageSummary } from '../../model/tool-usage.js';
import { type ToolOrder, tokenText, UNKNOWN } from '../../reports/tools/columns.js';
import { CHECKING } from '../badges.js';
import { Status } from '../components/badge.js';
import { type Column, ServerTable, type TablePaneProps } from '../components/server-table.js';
import { Text } from '../components/text.js';
import { LastCheck, toolLines } from '../components/tool-names.js';
import { type ToolTableView, toolTable } from '../components/tool-table.js';
import { dotted } from '../format.js';
import { firstThatFits, widest } from '../sizing/measure.js';
import { whyUnlisted } from '../state/summary.js';
import type { TextTone } from '../theme.js';
import { toolsColumn } from './columns.js';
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

type RemarksProps = {
  readonly server: Server;
  readonly now: number;
  readonly width: number;
  /** How many tools are unused, in a pane too narrow to give that a column. */
  readonly unused?: number | null;
};

function Remarks({ server, now, width, unused }: RemarksProps): ReactNode {
  const { tools, probe } = server;
  if (probe.state === 'running') return <Status of={CHECKING} />;
  const remarks = remarksOn(server);
  if (unused) remarks.push({ text: `${unused} unused`, tone: 'plain' });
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

/** What it adds to every request. With definitions that are loaded on demand, also what all of them would add. */
function contextText(summary: UsageSummary | undefined, isFull: boolean): string {
  if (!summary) return UNKNOWN;
  const { loading, estimatedContextTokens, estimatedTokens } = summary;
  const cost = tokenText(estimatedContextTokens);
  if (loading !== 'on-demand' || estimatedTokens === null) return cost;
  return isFull ? `${cost} of ${tokenText(estimatedTokens)}` : `${cost}+`;
}

function unusedText(summary: UsageSummary | undefined, isFull: boolean): string {
  const { unusedTools = null, estimatedUnusedTokens = null } = summary ?? {};
  if (unusedTools === null) return UNKNOWN;
  return isFull && estimatedUnusedTokens ? `${unusedTools} (${tokenText(estimatedUnusedTokens)})` : String(unusedTools);
}

function columnSetsFor(servers: readonly Server[], now: number): Column[][] {
  const summaries = new Map(servers.map((server) => [server, server.usage && summariseUsage(server.usage)]));
  const usageColumn = (title: string, textOf: typeof contextText, isFull: boolean): Column => {
    const text = (server: Server): string => textOf(summaries.get(server), isFull);
    return {
      title,
      width: widest([title, ...servers.map(text)]),
      align: 'right',
      cell: (server) => <Text tone={text(server) === UNKNOWN ? 'dim' : 'plain'}>{text(server)}</Text>,
    };
  };
  const ratio = toolsColumn(servers);
  const tokens = (isFull: boolean): Column => usageColumn('tokens', contextText, isFull);
  const unused = (isFull: boolean): Column => usageColumn('unused', unusedText, isFull);
  const status = (width: number, namesUnused = false): Column => ({
    title: 'status',
    width,
    maxWidth: Infinity,
    cell: (server, room) => (
      <Remarks
        server={server}
        now={now}
        width={room}
        unused={namesUnused ? summaries.get(server)?.unusedTools : undefined}
      />
    ),
  });
  return [
    [ratio, tokens(true), unused(true), status(24)],
    [ratio, tokens(true), unused(false), status(12)],
    [ratio, tokens(false), unused(false), status(12)],
    [ratio, tokens(false), status(12, true)],
    [ratio, status(8, true)],
    [ratio],
  ];
}

type PreviewProps = ToolTableView & { readonly server: Server; readonly height: number };

function Preview({ server: { tools, usage, probe }, order, now, width, height }: PreviewProps): ReactNode {
  const lines = useMemo(() => {
    const table = usage && toolTable(usage, { order, now, width });
    return tools ? toolLines(tools, width, table) : (table ?? []);
  }, [tools, usage, order, now, width]);
  // One line more than fits, so that the cut is marked.
  return (
    <>
      {!tools && <LastCheck probe={probe} now={now} />}
      {lines.slice(0, height + 1)}
    </>
  );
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

/** Step 3: how many of each server's tools reach the model, what they cost, and how many go unused. */
export function ToolsPane(props: TablePaneProps & { readonly note?: ReactNode; readonly order: ToolOrder }): ReactNode {
  const { list, now, order } = props;
  const columnSets = useMemo(() => columnSetsFor(list.servers, now), [list, now]);
  return (
    <ServerTable
      {...props}
      rows={list.groupedRows}
      columnSets={columnSets}
      preview={(server, room) => <Preview server={server} order={order} now={now} {...room} />}
      legend={<Text tone="dim">~ estimated tokens</Text>}
    />
  );
}
