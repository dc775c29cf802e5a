// OpenCode saves its sessions in opencode.db, with a row of `part` for each tool call. Only those two tables are read.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { selectRows, sqlText } from '../../files/sqlite.js';
import { textAt, valueAt } from '../../model/record.js';
import type { CallReader, LogQuery, LogRecord } from '../adapter.js';
import { answeredCall, failedCall } from '../shared/logs/call-outcome.js';
import { earliestStart, ownSessions } from '../shared/logs/own-sessions.js';
import { dataFolder } from './sources.js';
import { splitFullName } from './tools.js';

const MAX_CALLS = 2000;
/** A call may be saved after one that ended later, so each query goes back this far. */
const WRITE_DELAY_MS = 10_000;

function stampOf(database: string): string {
  const stamps = [database, `${database}-wal`].map((file) => statSync(file, { throwIfNoEntry: false }));
  return stamps.map((stats) => (stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : '')).join('');
}

function sessionsQuery(query: LogQuery): string {
  return `SELECT id, time_created FROM session
    WHERE parent_id IS NULL AND directory = ${sqlText(query.agent.project)} AND time_created >= ${Math.floor(earliestStart(query))}`;
}

/** A subagent's session uses the same connections as its parent's. */
function callsQuery(sessions: ReadonlySet<string>, since: number): string {
  const ids = [...sessions].map(sqlText).join(', ');
  return `SELECT id, json_extract(data, '$.state.time.end') AS ended, json_extract(data, '$.tool') AS tool,
      substr(json_extract(data, '$.state.error'), 1, 300) AS error
    FROM part
    WHERE session_id IN (SELECT id FROM session WHERE id IN (${ids}) OR parent_id IN (${ids}))
      AND time_updated >= ${since} AND ended >= ${since}
    ORDER BY ended DESC LIMIT ${MAX_CALLS}`;
}

function recordsOf(row: unknown, servers: readonly string[]): LogRecord[] {
  const named = splitFullName(textAt(row, 'tool') ?? '', servers);
  if (!named) return [];
  const { server, tool } = named;
  const at = Number(valueAt(row, 'ended'));
  const error = textAt(row, 'error');
  return error === undefined ? [answeredCall(at, server)] : failedCall(at, server, error, tool);
}

export function followCalls(): CallReader {
  const sessions = new Set<string>();
  let stamp = '';
  let since = 0;
  let reported = new Set<unknown>();
  return async (query) => {
    const { host, servers } = query;
    const database = join(dataFolder(host), 'opencode.db');
    const before = stamp;
    stamp = stampOf(database);
    if (stamp === before || query.agent.servesAllFolders) return [];
    const saved = ((await selectRows(database, sessionsQuery(query), host.env)) ?? []).map((row) => ({
      key: textAt(row, 'id') ?? '',
      startedAt: Number(valueAt(row, 'time_created')),
    }));
    for (const id of ownSessions(saved, query)) sessions.add(id);
    const rows = sessions.size > 0 ? await selectRows(database, callsQuery(sessions, since), host.env) : undefined;
    if (!rows?.length) return [];
    const fresh = rows.filter((row) => !reported.has(valueAt(row, 'id'))).reverse();
    reported = new Set(rows.map((row) => valueAt(row, 'id')));
    since = Math.max(since, Number(valueAt(rows[0], 'ended')) - WRITE_DELAY_MS);
    return fresh.flatMap((row) => recordsOf(row, servers));
  };
}
