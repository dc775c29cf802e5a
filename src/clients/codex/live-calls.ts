// Codex saves each thread as sessions/YYYY/MM/DD/rollout-….jsonl, with an item for each MCP call.
import { join } from 'node:path';
import { pathsIn } from '../../files/folders.js';
import { textAt, valueAt } from '../../model/record.js';
import { DAY_MS } from '../../model/time.js';
import type { CallReader, LogQuery, LogRecord } from '../adapter.js';
import { answeredCall, failedCall } from '../shared/logs/call-outcome.js';
import { ownSessions, startOf } from '../shared/logs/own-sessions.js';
import { headerOf, sessionFileReader, recentFiles } from '../shared/logs/session-files.js';
import { codexHome } from './sources.js';

/** Named in local time, which may not be ours, so the days on either side are looked at too. */
function dayFolders({ host, agent }: LogQuery): string[] {
  const days = [startOf(agent), host.now()].flatMap((time) => [time - DAY_MS, time, time + DAY_MS]);
  const names = days.map((time) => new Date(time).toISOString().slice(0, 10));
  return [...new Set(names)].map((name) => join(codexHome(host), 'sessions', ...name.split('-')));
}

function find(query: LogQuery): string[] {
  const files = dayFolders(query).flatMap((folder) => pathsIn(folder));
  const sessions = recentFiles(files, query).flatMap((file) => {
    const header = valueAt(headerOf(file), 'payload');
    // A subagent's `source` is an object. It starts servers of its own.
    const source = textAt(header, 'source');
    if (textAt(header, 'cwd') !== query.agent.project || source === undefined) return [];
    return { key: file, startedAt: Date.parse(textAt(header, 'timestamp') ?? ''), isHeadless: source === 'exec' };
  });
  return ownSessions(sessions, query);
}

function parse(line: unknown): LogRecord[] {
  const item = valueAt(line, 'payload', 'item');
  const server = textAt(item, 'server');
  if (valueAt(item, 'type') !== 'McpToolCall' || server === undefined) return [];
  const at = Date.parse(textAt(line, 'timestamp') ?? '');
  if (valueAt(item, 'result')) return [answeredCall(at, server)];
  const [, error] =
    /^tool call error: .*?Caused by:\s+(?:0: )?(.*)/s.exec(textAt(item, 'error', 'message') ?? '') ?? [];
  return error === undefined ? [] : failedCall(at, server, error, textAt(item, 'tool'));
}

export const followCalls = (): CallReader =>
  sessionFileReader({ find, marker: '"McpToolCall"', newParser: () => parse });
