import { Box } from 'ink';
import { type ReactNode, useMemo } from 'react';
import { ago } from '../../model/age.js';
import type { Event, Server, Snapshot, Tools } from '../../model/snapshot.js';
import { connectionsOf } from '../../model/caveats.js';
import { count } from '../../model/text.js';
import { verdict } from '../../model/verdict.js';
import type { ToolOrder } from '../../reports/tools/columns.js';
import { MARKS } from '../badges.js';
import { Status } from '../components/badge.js';
import { Connections } from '../components/connections.js';
import { EventMark, EventMessage } from '../components/event.js';
import { FindingInFull } from '../components/finding.js';
import { Instances } from '../components/instances.js';
import { inside } from '../components/panel.js';
import { Paragraph } from '../components/paragraph.js';
import { Rule } from '../components/rule.js';
import { Page, type PagePosition } from '../components/scroll-view.js';
import { Steps } from '../components/steps.js';
import { Text } from '../components/text.js';
import { LastCheck, nameLines, toolLines } from '../components/tool-names.js';
import { toolTable, UsageSentences } from '../components/tool-table.js';
import { fileLocation, timestamp } from '../format.js';
import { ownerLabel, problemsIn } from '../state/selectors.js';
import type { ServerList } from '../state/server-list.js';
import { Registrations } from './registrations.js';
import { withFallback } from '../../model/with-fallback.js';

const SOURCES: Readonly<Record<Tools['source'], string>> = withFallback(
  {
    live: "the agent's instance",
    copy: 'a probe',
    remote: 'the remote server',
  },
  (source) => source,
);

type HeadingProps = { readonly title: string; readonly source?: string; readonly isFirst?: boolean };

function Heading({ title, source, isFirst }: HeadingProps): ReactNode {
  return (
    <Box flexDirection="column" marginTop={isFirst ? 0 : 1}>
      <Rule>
        <Text tone="heading">{title}</Text>
        {source && <Text tone="dim">{`  ${source}`}</Text>}
      </Rule>
    </Box>
  );
}

function Stderr({ source, lines }: { readonly source: string; readonly lines: readonly string[] }): ReactNode {
  return (
    <>
      <Heading title="Stderr" source={source} />
      {lines.map((line, index) => (
        <Paragraph key={index} lead={<Text tone="dim">│</Text>}>
          {line}
        </Paragraph>
      ))}
    </>
  );
}

function Subagent({
  snapshot,
  subagent,
}: {
  readonly snapshot: Snapshot;
  readonly subagent: Tools['subagents'][number];
}): ReactNode {
  return (
    <>
      <Paragraph>
        <Text tone="strong">{subagent.name}</Text> gets {count(subagent.tools.length, 'tool')}
        <Text tone="dim">{`  ${fileLocation(snapshot, subagent.file)}`}</Text>
      </Paragraph>
      {subagent.deadPatterns.map((pattern, index) => (
        <Paragraph key={index} indent={2}>
          <Status of={MARKS.warning} text={`${pattern} matches nothing`} />
        </Paragraph>
      ))}
    </>
  );
}

function EventLine({ event, now }: { readonly event: Event; readonly now: number }): ReactNode {
  const lead = (
    <>
      <Box width={9}>
        <Text tone="dim">{timestamp(event.at, now, true)}</Text>
      </Box>
      <EventMark event={event} />
    </>
  );
  return (
    <Paragraph lead={lead}>
      <EventMessage event={event} />
      <Text tone="dim">{`  ${event.source}, ${ago(event.at, now)}`}</Text>
    </Paragraph>
  );
}

type DetailsPageProps = PagePosition & {
  readonly snapshot: Snapshot;
  readonly list: ServerList;
  readonly server: Server;
  readonly now: number;
  readonly toolOrder: ToolOrder;
  /** The page was opened from the Tools pane. */
  readonly toolsFirst: boolean;
};

/** Everything known about one server. The lists that can be long come last. */
export function DetailsPage({
  snapshot,
  list,
  server,
  now,
  toolOrder,
  toolsFirst,
  ...page
}: DetailsPageProps): ReactNode {
  const { width } = inside(page.frame);
  const { tools, usage, probe, instances, registrations } = server;
  const findings = list.findingsOf(server);
  const subagents = tools?.subagents ?? [];
  const events = snapshot.events.filter(({ serverId }) => serverId === server.id).reverse();
  const toolRows = useMemo(() => {
    const table = usage && toolTable(usage, { order: toolOrder, now, width });
    return tools ? toolLines(tools, width, table) : (table ?? []);
  }, [tools, usage, toolOrder, now, width]);
  const toolSection = toolRows.length > 0 && [
    <Heading
      key="heading"
      title="Tools"
      source={tools ? `${tools.offered.length} listed by ${SOURCES[tools.source]}, ${ago(tools.at, now)}` : undefined}
      isFirst={toolsFirst}
    />,
    usage && <UsageSentences key="usage" usage={usage} now={now} />,
    tools?.whitelist && (
      <Paragraph key="whitelist" lead={<Text tone="dim">whitelist</Text>}>
        {fileLocation(snapshot, tools.whitelist)}
      </Paragraph>
    ),
    toolRows,
  ];

  return (
    <Page {...page} title={server.name} subtitle={ownerLabel(snapshot, list, server)}>
      {toolsFirst && toolSection}
      {toolsFirst && toolSection && <Heading title="Diagnosis" />}
      <Steps server={server} snapshot={snapshot} width={width} />
      {problemsIn(findings).length === 0 && <Paragraph>{verdict(server, findings)}</Paragraph>}

      {findings.length > 0 && <Heading title="Findings" />}
      {findings.map((finding, index) => (
        <FindingInFull key={index} snapshot={snapshot} finding={finding} spaceAbove={index > 0} />
      ))}

      <Heading title="Connections" />
      <Connections snapshot={snapshot} connections={connectionsOf(server)} now={now} />

      <Heading title="Registrations" source={registrations.length > 1 ? 'in order of precedence' : undefined} />
      <Registrations snapshot={snapshot} entries={registrations} width={width} />

      <Heading title="Processes" source="from the process table" />
      <Instances snapshot={snapshot} server={server} now={now} />

      <Heading title="Last check" />
      <LastCheck probe={probe} now={now} />

      {instances.map(
        ({ pid, stderr }, index) =>
          stderr.length > 0 && <Stderr key={index} source={`of live instance ${pid}`} lines={stderr} />,
      )}
      {probe.stderr.length > 0 && (
        <Stderr source={`of a probe${probe.at ? `, ${ago(probe.at, now)}` : ''}`} lines={probe.stderr} />
      )}

      {!toolsFirst && toolSection}

      {subagents.length > 0 && <Heading title="Subagents" />}
      {subagents.map((subagent, index) => [
        <Subagent key={index} snapshot={snapshot} subagent={subagent} />,
        nameLines(subagent.name, subagent.tools, width),
      ])}

      {events.length > 0 && <Heading title="Events" source="newest first" />}
      {events.map((event, index) => (
        <EventLine key={events.length - index} event={event} now={now} />
      ))}
    </Page>
  );
}
