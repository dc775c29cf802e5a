// The calls in Claude Code's logs: a line when each begins, and one when it ends. Neither has an id.
import { basename, dirname } from 'node:path';
import type { Host } from '../../model/host.js';
import { textAt } from '../../model/record.js';
import { type CallFile, type CallFileFormat, callLogOfFiles, filesBelow } from '../shared/logs/call-log-files.js';
import type { CallLog, CallLogQuery, LoggedCall } from '../tool-usage.js';
import { logFolder } from './log-files.js';

const STARTED = /^Calling MCP tool: (.*)/;
const ENDED = /^Tool '(.*?)' (completed successfully in|failed after) ([\dhms .]+)(?::|$)/;
const CONNECTION_LOST = /^\w+ connection closed after|^Starting connection with timeout/;
const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3600_000 };

function find(host: Host, query?: CallLogQuery): CallFile[] {
  const prefix = logFolder(host, query?.project ?? '-', '');
  const folders = query ? filesBelow(dirname(prefix), 1) : filesBelow(dirname(dirname(prefix)), 2);
  return folders.flatMap((folder) => {
    if (!basename(folder).startsWith(basename(prefix))) return [];
    const paths = filesBelow(folder, 1);
    if (!query) return paths.slice(-1).map((path) => ({ path }));
    const [server = folder.slice(prefix.length), twin] = query.servers.filter(
      (name) => logFolder(host, query.project, name) === folder,
    );
    // `my_db` and `my-db` share a folder, and no line says which of them it is about.
    return twin === undefined ? paths.map((path) => ({ path, server })) : [];
  });
}

/** `7ms` is exact. From a second on, and for a failure, the time is cut to whole seconds. */
function statedMs(text: string): number {
  return [...text.matchAll(/([\d.]+)(ms|[smh])/g)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0),
    0,
  );
}

const newParser: CallFileFormat['newParser'] = ({ path, server = '' }) => {
  let running: LoggedCall[] = [];
  let count = 0;
  return (line) => {
    // A tool's own error text is logged under `error`, and could be made to look like any of these lines.
    const text = textAt(line, 'debug') ?? '';
    const at = Date.parse(textAt(line, 'timestamp') ?? '');
    const begin = (tool: string, startedAt: number): LoggedCall => {
      count += 1;
      return { id: `${path} ${count}`, server, tool, startedAt, failed: false };
    };
    // The line that ends such a call may still follow, and then takes the place of this verdict.
    if (CONNECTION_LOST.test(text)) {
      running = running.map((call) => ({ ...call, endedAt: call.endedAt ?? at, failed: true }));
      return running;
    }
    const [, started] = STARTED.exec(text) ?? [];
    if (started !== undefined) {
      running.push(begin(started, at));
      return running.slice(-1);
    }
    const [, tool, outcome, stated = ''] = ENDED.exec(text) ?? [];
    if (tool === undefined) return [];
    // Calls of one tool may run side by side. The one that ends is the latest to have run for the stated time.
    const began = at - statedMs(stated);
    const same = running.filter((call) => call.tool === tool);
    const call = same.findLast(({ startedAt }) => startedAt <= began + 1) ?? same[0] ?? begin(tool, began);
    running = running.filter((other) => other !== call);
    const ms = stated.endsWith('ms') ? statedMs(stated) : Math.max(0, at - call.startedAt);
    return [{ ...call, endedAt: at, failed: outcome === 'failed after', ms }];
  };
};

export function openCallLog(host: Host): CallLog {
  return callLogOfFiles({
    find: (query) => find(host, query),
    header: (line) => ({ project: textAt(line, 'cwd'), startedAt: textAt(line, 'timestamp') }),
    // `/a/b` and `/a-b` share a folder. Any other `cwd` is one that the session has moved to.
    belongsTo: (named, project) => logFolder(host, named, '') !== logFolder(host, project, ''),
    markers: ['MCP tool: ', "Tool '", 'connection '],
    newParser,
  });
}
