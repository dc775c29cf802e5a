import { parseJson, valueAt } from '../../model/record.js';
import type { LogRecord } from '../adapter.js';
import { type LineRules, matchLogLine } from '../shared/log-lines.js';

/**
 * Lines that match nothing are dropped: a tool's own error is logged verbatim, so an unknown line may hold a tool's
 * result.
 */
const LINES: LineRules = [
  [/^Starting connection with timeout/, 'connecting'],
  [/^Successfully connected|^Reconnected \(attempt|^\w+ reconnection successful/, 'connected'],
  [/^Connection failed \([\w-]+\): .*|^Connection failed: .*/s, 'connect-failed'],
  [/^Sending SIGINT to MCP server process/, 'closing'],
  [/^(?:UNKNOWN|STDIO|HTTP|SSE|WS\S*) connection closed after/, 'closed'],
  [/^Still failing after \d+ attempts|^Giving up after reconnection attempt.*/, 'gave-up'],
  [/^Server stderr: (.*)|^stderr of the stdio server before restarting it: (.*)/s, 'stderr'],
  [/^Tool '.*' still running \(.*\)/, 'call-hanging'],
  [
    /^Tool '.*' failed after \w+: (?:MCP server ".*" (tool ".*" timed out after \w+)|MCP error -32001: Request timed out)/,
    'call-timed-out',
  ],
  [/^Tool '.*' failed after \w+: (?:MCP error -32000: )?Connection closed$/, 'transport-error'],
  [/^Tool '.*' failed after \w+: Received request before initialization was complete$/, 'transport-error'],
  [/^Calling MCP tool/, 'call-started'],
  [/^Tool '[^']*' completed successfully/, 'call-answered'],
  [/^Tool '[^']*' failed after \w+/, 'call-failed'],
  [/^Ignoring non-JSON line on stdout.*/, 'stdout-noise'],
  [/^wrote >16MB to stdout without a JSON-RPC message boundary/, 'transport-error'],
  [/^MCP session expired \(.*\)|^Connection (?:refused|reset) - .*|^Failed to fetch tools: .*/, 'transport-error'],
  [/^Connection error: (Received a (?:progress notification|response) for an unknown \w+(?: ID)?)/, 'transport-error'],
  [/^Connection error: (.*\b(?:EPIPE|ECONNRESET)\b.*)|^Closing transport \(stdio transport error.*/, 'transport-error'],
];

/** Errors of the client itself that can appear during a call, and must not be taken for the tool's error text. */
const DURING_CALLS = /^Ignoring non-JSON line on stdout: |^wrote >16MB to stdout /;

export function parseLogLine(line: string): LogRecord | undefined {
  const fields = parseJson(line);
  const text = valueAt(fields, 'debug') ?? valueAt(fields, 'error');
  const stamp = valueAt(fields, 'timestamp');
  if (typeof text !== 'string' || typeof stamp !== 'string') return undefined;
  const record = matchLogLine(Date.parse(stamp), text, LINES);
  // A tool's own error text is logged as an `error` with no `event`.
  const mayBeToolError = valueAt(fields, 'error') !== undefined && valueAt(fields, 'event') === undefined;
  return record && { ...record, quoted: mayBeToolError && !DURING_CALLS.test(text) };
}
