import { Box } from 'ink';
import { memo, type ReactNode, useMemo } from 'react';
import type { Event } from '../../model/snapshot.js';
import { count } from '../../model/text.js';
import { Clamp } from '../components/clamp.js';
import { EventMark, EventMessage } from '../components/event.js';
import { type PanelFrame, inside, Panel } from '../components/panel.js';
import { Paragraph } from '../components/paragraph.js';
import { ScrollView } from '../components/scroll-view.js';
import { Text } from '../components/text.js';
import { dotted, timestamp } from '../format.js';
import { useVirtualList } from '../hooks/use-virtual-list.js';
import { clamp, widest } from '../sizing/measure.js';
import { isRoutine, type LogEntry, logEntries } from '../state/log-entries.js';
import type { ServerList } from '../state/server-list.js';
import type { View } from '../state/state.js';

/** From these widths on, a line has room for seconds and a column of names, and then for the event's source. */
const MIN_TABLE_WIDTH = 52;
const MIN_SOURCE_WIDTH = 96;

type LineProps = {
  readonly entry: LogEntry;
  readonly now: number;
  readonly width: number;
  readonly nameWidth: number;
  readonly maxLines: number;
  readonly selected: boolean;
};

const LogLine = memo(function LogLine({ entry, now, width, nameWidth, maxLines, selected }: LineProps): ReactNode {
  const { event } = entry;
  const asTable = width >= MIN_TABLE_WIDTH;
  const name = (
    <Text tone={selected ? 'strong' : 'plain'} wrap="truncate">
      {event.server ?? '-'}
    </Text>
  );
  const lead = (
    <Box columnGap={1}>
      <Box width={asTable ? 8 : 5}>
        <Text tone="dim" wrap="truncate">
          {timestamp(event.at, now, asTable)}
        </Text>
      </Box>
      {asTable && <Box width={nameWidth}>{name}</Box>}
      {width >= MIN_SOURCE_WIDTH && (
        <Box width={10}>
          <Text tone="dim">{event.source.replace('-', ' ')}</Text>
        </Box>
      )}
      <EventMark event={event} />
    </Box>
  );
  return (
    <Clamp maxLines={maxLines}>
      <Paragraph lead={lead}>
        {!asTable && event.server !== null && <Text>{name} </Text>}
        <EventMessage {...entry} />
      </Paragraph>
    </Clamp>
  );
});

type LogPaneProps = {
  readonly frame: PanelFrame;
  readonly title: ReactNode;
  readonly events: readonly Event[];
  readonly list: ServerList;
  readonly now: number;
  readonly selectedId?: string;
  readonly paused: View['pausedLog'];
  readonly showRoutine: boolean;
  /** An entry that is longer than this is cut. */
  readonly maxLines: number;
};

/** Step 5: what happened to the listed servers, newest first. */
export function LogPane({
  frame,
  title,
  events,
  list,
  now,
  selectedId,
  paused,
  showRoutine,
  maxLines,
}: LogPaneProps): ReactNode {
  const { width, height } = inside(frame);
  const source = paused?.events ?? events;
  const { entries, routine, nameWidth } = useMemo(() => {
    const matching = source.filter(list.passesFilter);
    return {
      entries: logEntries(matching, showRoutine),
      routine: matching.filter(isRoutine).length,
      nameWidth: widest(list.servers.map(({ name }) => name)),
    };
  }, [source, list, showRoutine]);

  const lines = entries.map((entry, index) => (
    // Counted from the oldest, so that a line keeps its key as new ones arrive.
    <LogLine
      key={entries.length - index}
      entry={entry}
      now={now}
      width={width}
      nameWidth={clamp(nameWidth, 4, Math.min(20, Math.floor(width / 4)))}
      maxLines={maxLines}
      selected={entry.event.serverId === selectedId}
    />
  ));
  const view = useVirtualList('log', lines, paused?.top ?? 0, height);
  const caption = paused
    ? 'paused · g follows'
    : dotted(
        view.scroll.maxTop > 0 && count(entries.length, 'event'),
        routine > 0 && `v ${showRoutine ? 'hides' : 'shows'} ${routine} routine`,
      );
  const filtered = events.length > 0 && !events.some(list.passesFilter);

  return (
    <Panel frame={frame} title={title} caption={caption && <Text tone="dim">{caption}</Text>} scroll={view.scroll}>
      <ScrollView list={view} height={height} />
      {entries.length === 0 && (
        <Paragraph indent={1} tone="dim">
          {filtered ? 'No event matches.' : 'Nothing to report.'}
        </Paragraph>
      )}
    </Panel>
  );
}
