// What happened while no screen was open.
import { setImmediate as yieldToScreen } from 'node:timers/promises';
import { RecordReader } from '../../files/records/reader.js';
import type { RecordStore } from '../../files/records/segments.js';
import { RecordWriter } from '../../files/records/writer.js';
import type { Line } from '../../model/actions.js';
import type { HistoryRecord } from '../../model/history.js';
import { count } from '../../model/text.js';
import { calendarDay, DAY_MS, timeOfDay, weekday } from '../../model/time.js';
import { DuplicateFilter } from '../../monitor/history/duplicates.js';
import { HistoryReader, historyScopeOf, isInScope } from '../../monitor/history/history-reader.js';
import { runningTest, summariseHistory } from '../../monitor/history/summary.js';
import type { Monitor } from '../../monitor/monitor.js';
import type { MonitorOptions } from '../../monitor/options.js';
import { troublePhrase } from './phrases.js';

/** The times at which screens were opened and closed, each filed under what that screen was narrowed to. */
const VISITS: RecordStore = { name: 'visits', version: 1, maxBytes: 256 * 1024, maxAgeMs: 7 * DAY_MS };
const EVERYTHING = JSON.stringify({ servers: [], clients: [], projects: [] });

function streamOfScreen(options: MonitorOptions): string {
  const { servers, clients, projects } = historyScopeOf(options);
  return JSON.stringify({ servers, clients, projects });
}

/** Notes that the user has seen all that happened up to now. */
export function recordVisit(options: MonitorOptions): void {
  const writer = new RecordWriter(options.host, VISITS);
  writer.append(streamOfScreen(options), options.host.now(), {});
  writer.pruneIfDue();
}

function lastVisit(options: MonitorOptions, before: number): number | undefined {
  const streams = [EVERYTHING, streamOfScreen(options)];
  const query = { since: 0, until: before, streams, parse: ({ at }: { at?: unknown }) => Number(at) };
  return new RecordReader(options.host, VISITS, query).read().at(-1);
}

function momentOf(at: number, now: number): string {
  const time = timeOfDay(at);
  return calendarDay(at) === calendarDay(now) ? time : `${weekday(at)} ${time}`;
}

/** A line on the trouble between the last screen and this one. Undefined if there was none. */
export async function missedBefore(options: MonitorOptions, openedAt: number): Promise<Line | undefined> {
  const { host } = options;
  const visitedAt = lastVisit(options, openedAt);
  const since = visitedAt ?? openedAt - VISITS.maxAgeMs;
  const scope = historyScopeOf(options);
  const days: HistoryRecord[][] = [];
  for (let from = since; from < openedAt; from += DAY_MS) {
    await yieldToScreen();
    const day = new HistoryReader(host, from, Math.min(openedAt, from + DAY_MS)).read();
    days.push(day.filter((record) => isInScope(scope, record)));
  }
  const records = days.flat().filter(new DuplicateFilter().isNew);
  const summaries = summariseHistory(records, { since, now: openedAt, isRunning: runningTest(host) });
  const errors = records.filter(({ kind, severity }) => kind === 'raised' && severity === 'error').length;
  // Only the worst is named, since the notice takes its rows from the panes.
  const what = troublePhrase(summaries, host.home, 1) ?? (errors > 0 ? `${count(errors, 'error')} raised` : undefined);
  if (!what) return undefined;
  const when = visitedAt === undefined ? 'in the last 7 days' : `since ${momentOf(visitedAt, openedAt)}`;
  const daysBack = Math.ceil((openedAt - (records[0]?.at ?? openedAt)) / DAY_MS);
  const command = `mcptether log${daysBack > 1 ? ` --since ${daysBack}d` : ''}`;
  return { text: `Missed ${when}: ${what}. See the log pane, or ${command}.`, tone: 'warning' };
}

/** For a screen that has drawn its first frame. What its first poll found in logs and journals was missed too. */
export async function catchUp(monitor: Monitor, openedAt: number): Promise<Line | undefined> {
  await yieldToScreen();
  await monitor.saveHistory();
  const missed = await missedBefore(monitor.options, openedAt);
  recordVisit(monitor.options);
  return missed;
}
