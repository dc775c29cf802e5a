// The calls in Codex's saved threads: one item for each, written when it ends.
import { join } from 'node:path';
import type { Host } from '../../model/host.js';
import { textAt, valueAt } from '../../model/record.js';
import { callLogOfFiles, filesBelow } from '../shared/logs/call-log-files.js';
import type { CallLog, LoggedCall } from '../tool-usage.js';
import { codexHome } from './sources.js';

/** How Codex words a call that it did not send, for want of approval. */
const NOT_SENT = /^MCP tool call cancelled|^user (?:rejected|cancelled) MCP tool call/;

function parse(line: unknown): LoggedCall[] {
  const item = valueAt(line, 'payload', 'item');
  const [server, tool] = [textAt(item, 'server'), textAt(item, 'tool')];
  if (valueAt(item, 'type') !== 'McpToolCall' || server === undefined || tool === undefined) return [];
  if (NOT_SENT.test(textAt(item, 'error', 'message') ?? '')) return [];
  const endedAt = Number(valueAt(line, 'payload', 'completed_at_ms')) || Date.parse(textAt(line, 'timestamp') ?? '');
  const ms = Number(valueAt(item, 'duration', 'secs')) * 1000 + Number(valueAt(item, 'duration', 'nanos')) / 1e6;
  return [
    {
      id: `${textAt(item, 'id')} ${endedAt}`,
      server,
      tool,
      startedAt: endedAt - (ms || 0),
      endedAt,
      failed: valueAt(item, 'status') === 'failed' || valueAt(item, 'result', 'isError') === true,
      ms: Number.isFinite(ms) ? ms : undefined,
    },
  ];
}

export function openCallLog(host: Host): CallLog {
  const home = codexHome(host);
  return callLogOfFiles({
    find: () =>
      [...filesBelow(join(home, 'sessions'), 4), ...filesBelow(join(home, 'archived_sessions'), 1)].map((path) => ({
        path,
      })),
    header: (line) => ({ project: textAt(line, 'payload', 'cwd'), startedAt: textAt(line, 'payload', 'timestamp') }),
    markers: ['"McpToolCall"'],
    newParser: () => parse,
  });
}
