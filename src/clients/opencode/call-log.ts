// The calls in OpenCode's database of sessions. A call has only the tool's full name, which begins with its server's.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { selectRows, sqlText } from '../../files/sqlite.js';
import type { Host } from '../../model/host.js';
import { textAt, valueAt } from '../../model/record.js';
import { isTime } from '../shared/logs/call-log-files.js';
import type { CallLog, CallLogQuery, LoggedCall, LoggedSession } from '../tool-usage.js';
import { dataFolder } from './sources.js';
import { fullName, splitFullName } from './tools.js';

function callsQuery({ project, since, servers }: CallLogQuery): string {
  const isOfServer = servers.map((server) => `instr(tool, ${sqlText(fullName(server, ''))}) = 1`).join(' OR ');
  return `SELECT json_extract(data, '$.callID') AS call, json_extract(data, '$.tool') AS tool,
      json_extract(data, '$.state.status') AS status,
      json_extract(data, '$.state.time.start') AS started, json_extract(data, '$.state.time.end') AS ended
    FROM part
    WHERE session_id IN (SELECT id FROM session WHERE directory = ${sqlText(project)})
      AND time_updated >= ${Math.floor(since)} AND started IS NOT NULL AND (${isOfServer})`;
}

function callOf(row: unknown, servers: readonly string[]): LoggedCall[] {
  const named = splitFullName(textAt(row, 'tool') ?? '', servers);
  const startedAt = Number(valueAt(row, 'started'));
  const ended = valueAt(row, 'ended');
  const endedAt = typeof ended === 'number' && isTime(ended) ? ended : undefined;
  if (!named || !isTime(startedAt)) return [];
  return [
    {
      id: `${textAt(row, 'call')} ${startedAt}`,
      ...named,
      startedAt,
      endedAt,
      failed: valueAt(row, 'status') === 'error',
      ms: endedAt && Math.max(0, endedAt - startedAt),
    },
  ];
}

export function openCallLog(host: Host): CallLog {
  const database = join(dataFolder(host), 'opencode.db');
  const select = async (query: string): Promise<unknown[] | undefined> =>
    existsSync(database) ? selectRows(database, query, host.env) : undefined;
  const isRecent = (since: number): string => `time_updated >= ${Math.floor(since)}`;

  async function sessions(query: CallLogQuery): Promise<LoggedSession[]> {
    const { project, since, servers } = query;
    if (servers.length === 0) return [];
    const [first] =
      (await select(
        `SELECT min(time_created) AS started FROM session WHERE directory = ${sqlText(project)} AND ${isRecent(since)}`,
      )) ?? [];
    const startedAt = valueAt(first, 'started');
    if (typeof startedAt !== 'number' || !isTime(startedAt)) return [];
    // If the query fails the calls are unknown, which is not the same as none.
    const rows = await select(callsQuery(query));
    return rows ? [{ startedAt, calls: rows.flatMap((row) => callOf(row, servers)) }] : [];
  }

  async function projects(since: number): Promise<string[]> {
    const rows = await select(`SELECT DISTINCT directory FROM session WHERE ${isRecent(since)}`);
    return rows?.flatMap((row) => textAt(row, 'directory') ?? []) ?? [];
  }

  return { projects, sessions };
}
