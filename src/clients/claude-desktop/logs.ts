// Claude Desktop's logs: `mcp-server-NAME.log` for each server, and `mcp.log` for all of them.
import { join } from 'node:path';
import { Tail } from '../../files/tail.js';
import { START_TIME_TOLERANCE_MS } from '../../model/process.js';
import { osOf } from '../../os/index.js';
import type { ClientLogs, LineParser, LogQuery, LogRecord } from '../adapter.js';
import { type LineRules, matchLogLine, withFailedStarts } from '../shared/logs/log-lines.js';

/** `TIME [name] [level] text` in a server's own file, and `TIME [level] [name] text` in the shared one. */
const APP_LINE = /^(\d{4}-\S+Z) (?:\[.+?\] \[(?:debug|info|warn|error)\]|\[(?:debug|info|warn|error)\] \[(.+?)\]) (.*)/;

/** The `disclaimer` launcher's own words, on the stderr that it shares with the server. */
const SPAWN_FAILURE = /^Failed to spawn process: /;

/**
 * The app logs "Server started and connected successfully" before any handshake, even for a command that does not exist,
 * so only the server's first result counts. A message holds tool arguments or results, which no pattern may capture.
 */
const LINES: LineRules = [
  [/^Initializing server/, 'connecting'],
  [/^Message from server(?=: (?:id=\S+ result|\{[^{]{0,80}"result"))/, 'connected'],
  [/^Shutting down server|^Server transport closed \((?:intentional shutdown|renderer released port)\)/, 'closing'],
  [/^Server transport closed unexpectedly|^Server disconnected/, 'closed'],
  [/^spawn .*? E[A-Z]+\b/, 'connect-failed'],
  [/^Unexpected token .* is not valid JSON/, 'stdout-noise'],
];

function parse(line: string): LogRecord | undefined {
  const [, stamp = '', server, text = ''] = APP_LINE.exec(line) ?? [];
  const record = matchLogLine(Date.parse(stamp), text, LINES);
  return record && server !== undefined ? { ...record, server } : record;
}

/** A server's stderr stands between the app's lines as it came, so it takes the time of the line before it. */
function createParser(): LineParser {
  let at: number | undefined;
  /** Inside an object that the app prints over several lines. */
  let isInObject = false;
  return withFailedStarts((line) => {
    const [, stamp] = APP_LINE.exec(line) ?? [];
    if (stamp !== undefined) {
      at = Date.parse(stamp);
      isInObject = line.endsWith('{');
      return parse(line);
    }
    if (isInObject) {
      isInObject = !line.startsWith('}');
      return undefined;
    }
    return at === undefined
      ? undefined
      : { at, kind: SPAWN_FAILURE.test(line) ? 'connect-failed' : 'stderr', text: line };
  });
}

/** The servers' own files say more. But some versions leave only stderr there, and their own lines in the shared file. */
function find({ host, files, agent, servers }: LogQuery): { file: string; server?: string }[] {
  const folder = osOf(host).folders.appLogs('Claude');
  const own = servers
    .map((server) => ({ server, file: join(folder, `mcp-server-${server}.log`) }))
    .filter(({ file }) => files.exists(file));
  const isOfThisRun = (line: string): boolean =>
    Date.parse(APP_LINE.exec(line)?.[1] ?? '') >= agent.process.startedAt - START_TIME_TOLERANCE_MS;
  const shared = join(folder, 'mcp.log');
  return !files.exists(shared) || own.some(({ file }) => new Tail(file).read().some(isOfThisRun))
    ? own
    : [{ file: shared }];
}

export const logs: ClientLogs = { find, parse, createParser, namesConnections: false };
