import type { HistoryRecord } from '../../model/history.js';

/** A line of `log --json`: the fields that `watch` gives an event or a finding, and what only the history keeps. */
export function jsonLine({ at, finding, writer: _writer, agentKey: _agentKey, ...fields }: HistoryRecord): string {
  const type = finding ? fields.kind : 'event';
  return JSON.stringify({
    type,
    at: new Date(at).toISOString(),
    ...fields,
    count: 1,
    rule: finding?.rule,
    file: finding?.file,
  });
}
