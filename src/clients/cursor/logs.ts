// Cursor 3 keeps a server's log in `logs/SESSION`. Older versions keep one for each window.
import { join } from 'node:path';
import type { LiveAgent } from '../../model/agent.js';
import type { ClientLogs, LogQuery, LogRecord } from '../adapter.js';
import { asInFileName, parseEditorLine, sessionFolders, windowFolders } from '../shared/logs/editor-logs.js';
import { type LineRules, withFailedStarts } from '../shared/logs/log-lines.js';
import { appData } from '../shared/user-folders.js';

type ServerLogFile = { readonly file: string; readonly server: string };

const CLIENT_CLOSED = 'Client closed for command';

/**
 * Cursor also logs `Client closed` when the user switches a server off, so that line alone does not mean a crash.
 * `connect_failure` follows the line with the cause, if there is one.
 */
const LINES: LineRules = [
  [/^Starting new stdio process|^\[V2 FSM\] connection:connect_start/, 'connecting'],
  [/^(?:listOfferings: )?Found \d+ tools|^\[V2 FSM\] connection:connect_success/, 'connected'],
  [/^(?:\[V2\] )?Handling DeleteClient action|^Cleaning up|^stopped connection/, 'closing'],
  [new RegExp(`^${CLIENT_CLOSED}`), 'closed'],
  [/^\[V2 FSM\] (connection:connect_failure)/, 'closed'],
  [/^Client error for command .*?(spawn .*? E[A-Z]+)|^Connection failed: (.*)/, 'connect-failed'],
];

function parse(line: string): LogRecord | undefined {
  return parseEditorLine(line, LINES);
}

/** A log is named for its server's id: `user-NAME` or `project-N-FOLDER-NAME`. The longest name that fits is taken. */
function logsIn(folder: string, prefix: string, { files, servers }: LogQuery): ServerLogFile[] {
  return files.names(folder).flatMap((name) => {
    const fits = (server: string): boolean =>
      name === `${prefix}user-${asInFileName(server)}.log` ||
      (name.startsWith(`${prefix}project-`) && name.endsWith(`-${asInFileName(server)}.log`));
    const [server] = servers.filter(fits).sort((a, b) => b.length - a.length);
    return server === undefined ? [] : [{ file: join(folder, name), server }];
  });
}

function isMcpProcess({ process }: LiveAgent): boolean {
  return process.argv.join(' ').includes(': mcp-process');
}

function find(query: LogQuery): ServerLogFile[] {
  const app = join(appData(query.host), 'Cursor');
  // A session's logs are the helper's. A window cannot claim them while any other agent may have written them.
  const sessions = isMcpProcess(query.agent) || query.others.length === 0 ? sessionFolders(query.files, app) : [];
  return (
    sessions.map((folder) => logsIn(folder, 'mcp-server-', query)).findLast(({ length }) => length > 0) ??
    windowFolders(query, app).flatMap((window) =>
      logsIn(join(window, 'exthost', 'anysphere.cursor-mcp'), 'MCP ', query),
    )
  );
}

export const logs: ClientLogs = {
  find,
  parse,
  // On a reload, the old process's `Client closed` can come after the new one's start.
  createParser: () => withFailedStarts(parse, ({ text }) => text !== CLIENT_CLOSED),
  namesConnections: false,
};
