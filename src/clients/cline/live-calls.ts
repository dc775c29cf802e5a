// Cline saves each session as sessions/ID/ID.json, which names its process, and ID.messages.json, which it writes anew.
import { statSync } from 'node:fs';
import { namesIn } from '../../files/folders.js';
import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import { parseJson, textAt, valueAt } from '../../model/record.js';
import type { CallReader, LogQuery, LogRecord } from '../adapter.js';
import { answeredCall, failedCall } from '../shared/logs/call-outcome.js';
import { earliestStart } from '../shared/logs/own-sessions.js';
import { dataFile, toolPrefix } from './sources.js';

const MAX_SESSION_BYTES = 16 * MEBIBYTE;
const TIMED_OUT = /^MCP request to ".*?" \(tools\/call\) timed out/;
const BROKEN =
  /^MCP server ".*?" (is not connected|rejected its configured Authorization header)|^(MCP process exited|Invalid MCP response)/;

function readJson(file: string): unknown {
  const read = readTextFile(file, MAX_SESSION_BYTES);
  return read.kind === 'text' ? parseJson(read.text) : undefined;
}

function recordsOf(block: unknown, at: number, servers: readonly string[]): LogRecord[] {
  const name = valueAt(block, 'type') === 'tool_result' ? textAt(block, 'name') : undefined;
  const [server] = servers.filter((one) => name?.startsWith(toolPrefix(one))).sort((a, b) => b.length - a.length);
  if (server === undefined) return [];
  // A tool's own error is an ordinary result here.
  if (valueAt(block, 'is_error') !== true) return [answeredCall(at, server)];
  const error = textAt(parseJson(textAt(block, 'content') ?? ''), 'error') ?? '';
  if (TIMED_OUT.test(error)) return failedCall(at, server, 'MCP error -32001: Request timed out');
  const [, state, event] = BROKEN.exec(error) ?? [];
  const text = state ? `the server ${state}` : event;
  return text ? [{ at, server, kind: 'call-broke', text }] : failedCall(at, server, error);
}

export function followCalls(): CallReader {
  const owners = new Map<string, unknown>();
  const progress = new Map<string, { readonly stamp: string; readonly until: number }>();

  /** A session's id begins with the time at which it started. */
  const ownFiles = (query: LogQuery): string[] =>
    namesIn(dataFile(query, 'sessions'))
      .filter((id) => Number.parseInt(id, 10) >= earliestStart(query))
      .flatMap((id) => {
        const base = dataFile(query, 'sessions', id, id);
        owners.set(id, owners.get(id) ?? valueAt(readJson(`${base}.json`), 'pid'));
        return owners.get(id) === query.agent.process.pid ? `${base}.messages.json` : [];
      });

  const newRecords = (file: string, servers: readonly string[]): LogRecord[] => {
    const stats = statSync(file, { throwIfNoEntry: false });
    const stamp = `${stats?.size} ${stats?.mtimeMs}`;
    const { stamp: before, until = 0 } = progress.get(file) ?? {};
    if (stamp === before) return [];
    const records = [valueAt(readJson(file), 'messages')].flat().flatMap((message) => {
      const at = Number(valueAt(message, 'ts'));
      return at > until ? [valueAt(message, 'content')].flat().flatMap((block) => recordsOf(block, at, servers)) : [];
    });
    progress.set(file, { stamp, until: records.at(-1)?.at ?? until });
    return records;
  };

  return async (query) =>
    ownFiles(query)
      .flatMap((file) => newRecords(file, query.servers))
      .sort((a, b) => a.at - b.at);
}
