// The calls in Copilot CLI's saved sessions: an event when each begins, and one when it ends.
import { join } from 'node:path';
import type { Host } from '../../model/host.js';
import { textAt, valueAt } from '../../model/record.js';
import { type CallFileFormat, callLogOfFiles, filesBelow } from '../shared/logs/call-log-files.js';
import { copilotFile } from '../shared/copilot-files.js';
import type { CallLog, LoggedCall } from '../tool-usage.js';

const newParser: CallFileFormat['newParser'] = () => {
  const running = new Map<unknown, LoggedCall>();
  return (line) => {
    const data = valueAt(line, 'data');
    const callId = textAt(data, 'toolCallId');
    const at = Date.parse(textAt(line, 'timestamp') ?? '');
    const server = textAt(data, 'mcpConfigServerName') ?? textAt(data, 'mcpServerName');
    const tool = textAt(data, 'mcpToolName');
    if (valueAt(line, 'type') === 'tool.execution_start' && server !== undefined && tool !== undefined) {
      const call = { id: `${callId} ${at}`, server, tool, startedAt: at, failed: false };
      running.set(callId, call);
      return [call];
    }
    const call = valueAt(line, 'type') === 'tool.execution_complete' ? running.get(callId) : undefined;
    if (!call) return [];
    running.delete(callId);
    return [{ ...call, endedAt: at, failed: valueAt(data, 'success') !== true, ms: Math.max(0, at - call.startedAt) }];
  };
};

export function openCallLog(host: Host): CallLog {
  return callLogOfFiles({
    find: () =>
      filesBelow(copilotFile(host, 'session-state'), 1).map((folder) => ({ path: join(folder, 'events.jsonl') })),
    header: (line) => ({
      project: textAt(line, 'data', 'context', 'cwd'),
      startedAt: textAt(line, 'data', 'startTime'),
    }),
    markers: ['"tool.execution_'],
    newParser,
  });
}
