import type { Line } from '../../model/actions.js';
import { DAY_MS } from '../../model/time.js';
import { HistoryReader, historyScopeOf, isInScope } from '../../monitor/history/history-reader.js';
import { runningTest, summariseHistory } from '../../monitor/history/summary.js';
import type { MonitorOptions } from '../../monitor/options.js';
import { troublePhrase } from './phrases.js';

/** For `check`, which judges only the present: a pointer to `log`, if a server failed in the last day. */
export function recentTrouble(options: MonitorOptions): Line[] {
  const { host } = options;
  const now = host.now();
  const scope = historyScopeOf(options);
  const records = new HistoryReader(host, now - DAY_MS).read().filter((record) => isInScope(scope, record));
  const phrase = troublePhrase(
    summariseHistory(records, { since: now - DAY_MS, now, isRunning: runningTest(host) }),
    host.home,
  );
  return phrase ? [{ text: `In the last 24h: ${phrase}. See mcptether log.`, tone: 'warning' }] : [];
}
