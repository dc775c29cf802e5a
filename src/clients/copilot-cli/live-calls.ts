// Copilot CLI saves each session as session-state/ID/events.jsonl, beside a lock file that names its process.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../files/folders.js';
import { textAt, valueAt } from '../../model/record.js';
import type { CallReader, LogQuery, LogRecord } from '../adapter.js';
import { answeredCall, failedCall } from '../shared/logs/call-outcome.js';
import { copilotFile } from '../shared/copilot-files.js';
import { type SessionFormat, sessionFileReader } from '../shared/logs/session-files.js';

function find({ host, agent }: LogQuery): string[] {
  // A server for many sessions starts each one's MCP servers apart.
  if (agent.servesAllFolders) return [];
  const folder = copilotFile(host, 'session-state');
  return namesIn(folder)
    .filter((id) => existsSync(join(folder, id, `inuse.${agent.process.pid}.lock`)))
    .map((id) => join(folder, id, 'events.jsonl'));
}

function recordsOf(at: number, server: string, call: unknown, tool: string | undefined): LogRecord[] {
  // A tool's own error has a result, whose size is recorded.
  const hasResult = valueAt(call, 'toolTelemetry', 'metrics', 'mcp_result_content_bytes') !== undefined;
  if (valueAt(call, 'success') === true || hasResult) return [answeredCall(at, server)];
  const [, error] = /^MCP server '.*?': (.*)/s.exec(textAt(call, 'error', 'message') ?? '') ?? [];
  return error === undefined ? [] : failedCall(at, server, error, tool);
}

const newParser: SessionFormat['newParser'] = () => {
  /** Only the start of a call names its server and tool. */
  const running = new Map<unknown, { readonly server: string; readonly tool?: string }>();
  return (line) => {
    const call = valueAt(line, 'data');
    const id = valueAt(call, 'toolCallId');
    const started = running.get(id);
    const server = textAt(call, 'mcpConfigServerName') ?? textAt(call, 'mcpServerName') ?? started?.server;
    const type = valueAt(line, 'type');
    if (server !== undefined && type === 'tool.execution_start')
      running.set(id, { server, tool: textAt(call, 'mcpToolName') });
    if (server === undefined || type !== 'tool.execution_complete') return [];
    running.delete(id);
    return recordsOf(Date.parse(textAt(line, 'timestamp') ?? ''), server, call, started?.tool);
  };
};

export const followCalls = (): CallReader => sessionFileReader({ find, marker: '"tool.execution_', newParser });
