import type { Event } from '../../model/snapshot.js';
import { count } from '../../model/text.js';
import { clamp, clock, day } from '../draw/figures.js';
import { MARKS, signed } from '../draw/glyphs.js';
import { type Content, type Size, scrollOf } from '../draw/panel.js';
import { cellsOf, clip, dim, fit, type Row, space, span, widest } from '../draw/row.js';
import { hang, limited } from '../draw/wrap.js';
import type { Scene } from '../scene.js';

/** The time of an event today, and the date of an older one. */
export function stamp(at: string, now: number, seconds: boolean): string {
  const time = Date.parse(at);
  const today = day(time) === day(now) && Math.abs(now - time) < 2 * 86_400_000;
  if (today) return clock(time, seconds);
  return seconds ? day(time) : day(time).replace(' ', '');
}

/** The count leads, so that it is never the part that is cut. */
export function eventText({ severity, message, count: repeats }: Event): Row {
  const style = severity === 'info' ? 'plain' : MARKS[severity].style;
  return [span(repeats > 1 ? `×${repeats} ` : '', 'strong'), span(message, style)];
}

export function eventMark({ severity }: Event): Row {
  return [severity === 'info' ? space(1) : signed(MARKS[severity], ''), space(1)];
}

export function logPane({ lineup, selected, view, now, snapshot }: Scene, room: Size): Content {
  const { events } = lineup;
  const width = room.width - 2;
  const seconds = width >= 52;
  const names = clamp(
    widest(lineup.servers, ({ name }) => cellsOf(name)),
    4,
    Math.min(20, Math.floor(width / 4)),
  );
  // An event gets more lines while there is room for them, and always when zoomed.
  const most = view.zoomed
    ? 8
    : clamp(Math.floor(room.height / Math.max(1, events.length)), room.height >= 10 ? 2 : 1, 4);

  const draw = (event: Event): Row[] => {
    const own = selected !== undefined && event.serverId === selected.id;
    const lead = [
      ...fit([dim(stamp(event.at, now, seconds))], seconds ? 9 : 6),
      ...fit([event.server === null ? dim('-') : span(event.server, own ? 'strong' : 'plain')], names),
      space(1),
      ...(width >= 84 ? fit([dim(event.source)], 11) : []),
      ...eventMark(event),
    ];
    const text = clip(eventText(event), width * most);
    const lines = most === 1 ? [clip([...lead, ...text], width)] : limited(hang(lead, text, width), most, width);
    return lines.map((line) => [space(1), ...line]);
  };

  // Events differ in height, so the last page is measured from the oldest.
  let onLastPage = 0;
  for (let used = 0; onLastPage < events.length; onLastPage++) {
    const event = events.at(-1 - onLastPage);
    used += event && most > 1 ? draw(event).length : 1;
    if (used > room.height) break;
  }
  const scroll = scrollOf(view.logTop, events.length, Math.max(1, onLastPage));
  const rows: Row[] = [];
  let whole = 0;
  for (const event of events.slice(scroll.top, scroll.top + room.height)) {
    if (rows.length >= room.height) break;
    if (rows.push(...draw(event)) <= room.height) whole++;
  }
  if (events.length === 0)
    rows.push([dim(snapshot.events.length > 0 ? ' No event matches.' : ' Nothing has happened yet.')]);
  const caption = scroll.top > 0 ? `↑ ${scroll.top} newer` : count(events.length, 'event');
  return {
    rows,
    scroll: { ...scroll, page: Math.max(1, whole) },
    caption: scroll.last > 0 ? [dim(caption)] : undefined,
  };
}
