// The history as the log pane scrolls back into it: a page at a time, less what the live timeline already has.
import type { PastFeed } from '../../model/actions.js';
import { groupBy } from '../../model/group-by.js';
import { HISTORY_STORE, type HistoryRecord } from '../../model/history.js';
import { RECENT_MS } from '../../model/observations.js';
import { shortPath } from '../../model/paths.js';
import { START_TIME_TOLERANCE_MS } from '../../model/process.js';
import type { Event } from '../../model/snapshot.js';
import { DAY_MS } from '../../model/time.js';
import type { Monitor } from '../monitor.js';
import { eventOf, repeatKey } from '../timeline.js';
import { HistoryReader, historyScopeOf, isInScope } from './history-reader.js';

const PAGE_EVENTS = 200;

const ownerOf = ({ wrapper, agentKey }: HistoryRecord): string | undefined => wrapper ?? agentKey;

/** Counts repeats as the live timeline does. Oldest first. */
function withRepeatsCounted(records: readonly HistoryRecord[]): (HistoryRecord & { count: number })[] {
  const counted: (HistoryRecord & { count: number })[] = [];
  const keyOf = (record: HistoryRecord): string => repeatKey({ ...record, owner: ownerOf(record) });
  for (const same of groupBy(records, keyOf).values()) {
    let count = 0;
    for (const [index, record] of same.entries()) {
      count += 1;
      if ((same[index + 1]?.at ?? Infinity) - record.at < RECENT_MS) continue;
      counted.push({ ...record, count });
      count = 0;
    }
  }
  return counted.sort((a, b) => a.at - b.at);
}

export class PastEvents implements PastFeed {
  readonly #monitor: Monitor;
  #shown: readonly Event[] = [];
  /** Read, and not yet asked for. */
  #unshown: Event[] = [];
  #readBackTo = Infinity;
  #isExhausted = false;
  /** How many events the timeline had dropped when reading began. Later ones are only in the history. */
  #dropped = 0;

  constructor(monitor: Monitor) {
    this.#monitor = monitor;
  }

  readonly loadMore = (): readonly Event[] | undefined => {
    const { dropped } = this.#monitor.timeline;
    const wanted = this.#shown.length + PAGE_EVENTS;
    if (dropped !== this.#dropped) {
      [this.#shown, this.#unshown, this.#readBackTo, this.#isExhausted] = [[], [], Infinity, false];
      this.#dropped = dropped;
    }
    const missing = wanted - this.#shown.length;
    // One day at a time, unless what was shown has to be read again. The screen asks until it has enough.
    if (this.#unshown.length === 0 && this.#isExhausted) return undefined;
    if (this.#unshown.length === 0) this.#readEarlierDay();
    while (!this.#isExhausted && this.#unshown.length < missing - PAGE_EVENTS) this.#readEarlierDay();
    this.#shown = [...this.#unshown.splice(-missing), ...this.#shown];
    return this.#shown;
  };

  #readEarlierDay(): void {
    const { options, timeline } = this.#monitor;
    const now = options.host.now();
    const until = Math.min(now, this.#readBackTo);
    this.#readBackTo = until - DAY_MS;
    const reader = new HistoryReader(options.host, this.#readBackTo, until);
    const scope = historyScopeOf(options);
    const live = groupBy(timeline.recentEvents(), ({ kind, owner, serverId }) => `${kind} ${owner ?? serverId}`);
    const isLive = (record: HistoryRecord): boolean =>
      (live.get(`${record.kind} ${ownerOf(record) ?? record.serverId}`) ?? []).some(
        ({ serverId, firstAt, at }) =>
          (record.wrapper !== undefined || serverId === record.serverId) &&
          record.at >= firstAt - START_TIME_TOLERANCE_MS &&
          record.at <= at + START_TIME_TOLERANCE_MS,
      );
    const records = reader.read().filter((record) => !record.finding && isInScope(scope, record) && !isLive(record));
    this.#unshown = [...withRepeatsCounted(records).map((record) => this.#eventOf(record)), ...this.#unshown];
    this.#isExhausted = this.#readBackTo <= Math.max(reader.firstDay ?? now, now - HISTORY_STORE.maxAgeMs);
  }

  #eventOf(record: HistoryRecord & { count: number }): Event {
    const { servers, projects, home } = this.#monitor.snapshot();
    const { server, project, message } = record;
    // A wrapper does not know its server's id, by which the screen filters.
    const serverId =
      record.serverId ?? servers.find((one) => one.name === server && one.project === project)?.id ?? null;
    const isElsewhere = project !== undefined && (projects.length > 1 || project !== projects[0]);
    const place = isElsewhere ? ` (in ${shortPath(project, home)})` : '';
    return eventOf({ ...record, serverId, message: message + place });
  }
}
