// The calls in Gemini CLI's saved chats. A message is written again as its calls end, and none has a duration.
import { join } from 'node:path';
import { Files } from '../../files/files.js';
import type { Host } from '../../model/host.js';
import { isRecord, textAt, valueAt } from '../../model/record.js';
import { callLogOfFiles, filesBelow } from '../shared/logs/call-log-files.js';
import type { CallLog, LoggedCall } from '../tool-usage.js';
import { userFile } from './sources.js';

const DISPLAY_NAME = /^(.*) \((.+) MCP Server\)$/;

function parse(line: unknown): LoggedCall[] {
  const startedAt = Date.parse(textAt(line, 'timestamp') ?? '');
  return [valueAt(line, 'toolCalls')].flat().flatMap((call) => {
    const [, tool, server] = DISPLAY_NAME.exec(textAt(call, 'displayName') ?? '') ?? [];
    const status = valueAt(call, 'status');
    if (tool === undefined || server === undefined || (status !== 'success' && status !== 'error')) return [];
    const endedAt = Date.parse(textAt(call, 'timestamp') ?? '');
    return { id: `${textAt(call, 'id')} ${startedAt}`, server, tool, startedAt, endedAt, failed: status === 'error' };
  });
}

export function openCallLog(host: Host): CallLog {
  return callLogOfFiles({
    find(query) {
      const projects = valueAt(new Files().json(userFile(host, 'projects.json')).value, 'projects');
      return Object.entries(isRecord(projects) ? projects : {}).flatMap(([project, name]) => {
        if (typeof name !== 'string' || (query && query.project !== project)) return [];
        const folder = join(userFile(host, 'tmp'), name, 'chats');
        // A subagent's chat lies in a folder of its parent's.
        const paths = [...filesBelow(folder, 1), ...filesBelow(folder, 2)].filter((path) => path.endsWith('.jsonl'));
        return paths.map((path) => ({ path, project }));
      });
    },
    // A chat does not name its project. Its folder does, through projects.json.
    header: (line, { project }) => ({ project, startedAt: textAt(line, 'startTime') }),
    markers: [' MCP Server)"'],
    newParser: () => parse,
  });
}
