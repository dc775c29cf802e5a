// Gemini CLI saves each chat as tmp/PROJECT/chats/session-….jsonl, and writes a message again as its calls end.
import { join } from 'node:path';
import { namesIn } from '../../files/folders.js';
import { parseJson, textAt, valueAt } from '../../model/record.js';
import type { CallReader, LogQuery, LogRecord } from '../adapter.js';
import { answeredCall, failedCall } from '../shared/logs/call-outcome.js';
import { ownSessions } from '../shared/logs/own-sessions.js';
import { headerOf, type SessionFormat, sessionFileReader, recentFiles } from '../shared/logs/session-files.js';
import { userFile } from './sources.js';

const RESPONSE = ' with response: [{"functionResponse":';

function find(query: LogQuery): string[] {
  const { host, files, agent } = query;
  const project = textAt(files.json(userFile(host, 'projects.json')).value, 'projects', agent.project);
  if (project === undefined) return [];
  const folder = join(userFile(host, 'tmp'), project, 'chats');
  const chats = namesIn(folder).flatMap((name) => (name.endsWith('.jsonl') ? join(folder, name) : []));
  const sessions = recentFiles(chats, query).flatMap((file) => {
    const header = headerOf(file);
    if (valueAt(header, 'kind') !== 'main') return [];
    return { key: file, startedAt: Date.parse(textAt(header, 'startTime') ?? '') };
  });
  return ownSessions(sessions, query);
}

function recordsOf(call: unknown): LogRecord[] {
  const [, tool, server] = /^(.*?) \((.+) MCP Server\)$/.exec(textAt(call, 'displayName') ?? '') ?? [];
  const at = Date.parse(textAt(call, 'timestamp') ?? '');
  if (server === undefined) return [];
  if (valueAt(call, 'status') === 'success') return [answeredCall(at, server)];
  // A failure is a sentence that ends in JSON: the tool's own result, or the error that the call threw.
  const [result] = [valueAt(call, 'result')].flat();
  const sentence = textAt(result, 'functionResponse', 'response', 'error') ?? '';
  const start = sentence.lastIndexOf(RESPONSE);
  if (start < 0) return [];
  const response = valueAt(parseJson(sentence.slice(start + RESPONSE.length, -'}]'.length)), 'response');
  const thrown = textAt(response, 'error', 'message');
  if (thrown === 'fetch failed') return [{ at, server, kind: 'call-broke', text: thrown }];
  return thrown === undefined ? [answeredCall(at, server)] : failedCall(at, server, thrown, tool);
}

const newParser: SessionFormat['newParser'] = () => {
  let message: unknown;
  const ended = new Set<unknown>();
  return (line) => {
    if (valueAt(line, 'id') !== message) ended.clear();
    message = valueAt(line, 'id');
    return [valueAt(line, 'toolCalls')].flat().flatMap((call) => {
      const records = ended.has(valueAt(call, 'id')) ? [] : recordsOf(call);
      if (records.length > 0) ended.add(valueAt(call, 'id'));
      return records;
    });
  };
};

export const followCalls = (): CallReader => sessionFileReader({ find, marker: ' MCP Server)"', newParser });
