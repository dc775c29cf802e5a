// A server's summary in words, for `log`, `check` and the screen.
import { formatLongDuration } from '../../model/amounts.js';
import { groupBy } from '../../model/group-by.js';
import type { HistoryRecord } from '../../model/history.js';
import { shortPath } from '../../model/paths.js';
import { count } from '../../model/text.js';
import { hadTrouble, type ServerSummary } from '../../monitor/history/summary.js';

const MAX_NAMED_SERVERS = 3;

/** "killed ×2, hung ×1", the most frequent first. */
export function tally(names: readonly string[]): string {
  const groups = [...groupBy(names, (name) => name)].sort(([, a], [, b]) => b.length - a.length);
  return groups.map(([name, { length }]) => `${name} ×${length}`).join(', ');
}

export function toolsOf({ tool, tools }: HistoryRecord): readonly string[] {
  return tools ?? (tool === undefined ? [] : [tool]);
}

export function timeWithoutTools({ downMs, isLowerBound, isStillDown }: ServerSummary): string {
  const time =
    isLowerBound && downMs < 1000
      ? 'an unknown time'
      : `${isLowerBound ? 'at least ' : ''}${formatLongDuration(downMs)}`;
  return `${time} without tools${isStillDown ? ', and still down' : ''}`;
}

/** "hub in ~/api crashed 2 times; db in ~/shop failed to start once". Undefined if no server failed. */
export function troublePhrase(
  summaries: readonly ServerSummary[],
  home: string,
  maxNamed = MAX_NAMED_SERVERS,
): string | undefined {
  const times = ({ length }: readonly unknown[]): string => (length === 1 ? 'once' : `${length} times`);
  const failed = summaries.filter(hadTrouble);
  const named = failed.slice(0, maxNamed).map(({ server, project, crashes, failedStarts }) => {
    const what = [
      ...(crashes.length > 0 ? [`crashed ${times(crashes)}`] : []),
      ...(failedStarts.length > 0 ? [`failed to start ${times(failedStarts)}`] : []),
    ];
    return `${server}${project ? ` in ${shortPath(project, home)}` : ''} ${what.join(' and ') || 'went down'}`;
  });
  const others = failed.length - named.length;
  return [...named, ...(others > 0 ? [`${count(others, 'other server')} failed`] : [])].join('; ') || undefined;
}
