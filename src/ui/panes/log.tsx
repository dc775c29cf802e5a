import { Box } from 'ink';
import { memo, type ReactNode, useContext, useMemo } from 'react';
import type { Event } from '../../model/snapshot.js';
import { count } from '../../model/text.js';
import { timeOfDay } from '../../model/time.js';
import { Clamp } from '../components/clamp.js';
import { EventMark, EventMessage } from '../components/event.js';
import { type PanelFrame, inside, Panel } from '../components/panel.js';
import { Paragraph } from '../components/paragraph.js';
import { ScrollView } from '../components/scroll-view.js';
import { Text } from '../components/text.js';
import { day, dotted, timestamp } from '../format.js';
import { PastContext, useLoadMore } from '../hooks/use-past.js';
import { useVirtualList } from '../hooks/use-virtual-list.js';
import { clamp, widest } from '../sizing/measure.js';
import { isRoutine, type LogEntry, logEntries } from '../state/log-entries.js';
import type { ServerList } from '../state/server-list.js';
import type { View } from '../state/state.js';

/** From these widths on, a line has room for seconds and a column of names, and then for the event's source. */
const MIN_TABLE_WIDTH = 52;
const MIN_SOURCE_WIDTH = 96;

const isToday = (at: string, now: number): boolean => new Date(at).toDateString() === new Date(now).toDateString();

type LineProps = {
  readonly entry: LogEntry;
  readonly now: number;
  readonly width: number;
  readonly nameWidth: number;
  readonly maxLines: number;
  readonly selected: boolean;
  readonly hasDays: boolean;
};

const LogLine = memo(function LogLine({
  entry,
  now,
  width,
  nameWidth,
  maxLines,
  selected,
  hasDays,
}: LineProps): ReactNode {
  const { event } = entry;
  const at = Date.parse(event.at);
  const asTable = width >= MIN_TABLE_WIDTH;
  const name = (
    <Text tone={selected ? 'strong' : 'plain'} wrap="truncate">
      {event.server ?? '-'}
    </Text>
  );
  const lead = (
    <Box columnGap={1}>
      <Box width={hasDays ? 12 : asTable ? 8 : 5}>
        <Text tone="dim" wrap="truncate">
          {hasDays && !isToday(event.at, now) ? `${day(at)} ${timeOfDay(at)}` : timestamp(event.at, now, asTable)}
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
        <EventMessage event={event} agents={entry.agents} />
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

/** Step 5: what happened to the listed servers, newest first. Scrolling back leads into the history. */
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
  const past = useContext(PastContext);
  const { entries, routine, nameWidth } = useMemo(() => {
    const all =
      past.events.length > 0 ? [...past.events, ...source].sort((a, b) => Date.parse(a.at) - Date.parse(b.at)) : source;
    const matching = all.filter(list.passesFilter);
    return {
      entries: logEntries(matching, showRoutine),
      routine: matching.filter(isRoutine).length,
      nameWidth: widest([
        ...list.servers.map(({ name }) => name),
        ...new Set(past.events.flatMap(({ server }) => server ?? [])),
      ]),
    };
  }, [source, past.events, list, showRoutine]);

  const oldest = entries.at(-1)?.event.at;
  const hasDays = oldest !== undefined && width >= MIN_TABLE_WIDTH && !isToday(oldest, now);
  const lines = entries.map((entry) => (
    <LogLine
      key={entry.key}
      hasDays={hasDays}
      entry={entry}
      now={now}
      width={width}
      nameWidth={clamp(nameWidth, 4, Math.min(20, Math.floor(width / 4)))}
      maxLines={maxLines}
      selected={entry.event.serverId === selectedId}
    />
  ));
  const view = useVirtualList('log', lines, paused?.top ?? 0, height);
  useLoadMore(past, view.scroll.maxTop - view.scroll.top < height);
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
