import { parseJson, valueAt } from '../../model/record.js';
import type { LogRecord } from '../adapter.js';
import { meaningOfError } from '../shared/logs/call-outcome.js';
import { type LineRules, matchLogLine } from '../shared/logs/log-lines.js';

/** The text of a line that matches nothing is dropped: a tool's own error is logged verbatim, and may hold its result. */
const LINES: LineRules = [
  [/^Starting connection with timeout/, 'connecting'],
  [/^Successfully connected|^Reconnected \(attempt|^\w+ reconnection successful/, 'connected'],
  [/^Connection failed \([\w-]+\): .*|^Connection failed: .*/s, 'connect-failed'],
  [/^Server rejected the .*?\(HTTP \d+\)/, 'connect-failed'],
  [/^Authentication required for \w+ server|^Skipping connection \(cached needs-auth\)/, 'connect-failed'],
  [/^Transient \S+ on initial connect/, 'retrying'],
  [
    /^Connection established with capabilities: \{"hasTools":false,"hasPrompts":false,"hasResources":false/,
    'offers-nothing',
  ],
  [/^Connection established with capabilities: \{"hasTools":false/, 'no-tools'],
  [/^Received tools\/list_changed notification/, 'listing'],
  [/^Failed to fetch tools: (.*)/, 'list-failed'],
  [/^Sending SIGINT to MCP server process/, 'closing'],
  [/^(?:UNKNOWN|STDIO|HTTP|SSE|WS\S*) connection closed after/, 'closed'],
  [/^Still failing after \d+ attempts|^Giving up after reconnection attempt.*/, 'gave-up'],
  [/^Server stderr: (.*)|^stderr of the stdio server before restarting it: (.*)/s, 'stderr'],
  [/^Tool '.*' still running \(.*\)/, 'call-hanging'],
  [/^Calling MCP tool/, 'call-started'],
  [/^Tool '[^']*' completed successfully/, 'call-answered'],
  [/^Ignoring non-JSON line on stdout.*/, 'stdout-noise'],
  [/^wrote >16MB to stdout without a JSON-RPC message boundary/, 'transport-error'],
  [/^MCP session expired \(.*\)|^Connection (?:refused|reset) - .*/, 'transport-error'],
  [/^Connection error: (Received a (?:progress notification|response) for an unknown \w+(?: ID)?)/, 'transport-error'],
  [/^Connection error: (.*\b(?:EPIPE|ECONNRESET)\b.*)|^Closing transport \(stdio transport error.*/, 'transport-error'],
];

const FAILED_CALL = /^(Tool '[^']*' failed after [\w ]+?): (.*)/s;
const CALLED_TOOL = /^Calling MCP tool: (.+)|^Tool '([^']*)' (?:completed successfully|failed after|still running)/;
const SKIPPED_TOOL = /^Skipping tool "(.*?)": (.*)|^Tool "(.*?)" is not sent to Claude: (.*)/;

/** Errors of the client itself that can appear during a call, and must not be taken for the tool's error text. */
const DURING_CALLS = /^Ignoring non-JSON line on stdout: |^wrote >16MB to stdout /;

function failedCall(lead: string, error: string): Pick<LogRecord, 'kind' | 'text'> {
  const timeout = /^MCP server ".*" (tool ".*" timed out after \w+)/.exec(error)?.[1];
  if (timeout) return { kind: 'call-timed-out', text: timeout };
  // The server's process has ended, or its session is being renewed. What follows in the log says which.
  if (/^(?:MCP error -32000: )?Connection closed$/.test(error))
    return { kind: 'transport-error', text: `${lead}: ${error}` };
  const meaning = meaningOfError(error);
  return meaning.kind === 'call-timed-out' ? { ...meaning, text: `${lead}: it timed out` } : meaning;
}

function recordOf(at: number, text: string): LogRecord | undefined {
  const [, lead, error] = FAILED_CALL.exec(text) ?? [];
  if (lead !== undefined) return { at, endsCall: true, ...failedCall(lead, error ?? '') };
  const [tool, reason] =
    SKIPPED_TOOL.exec(text)
      ?.slice(1)
      .filter((group) => group !== undefined) ?? [];
  return reason ? { at, kind: 'tool-skipped', tool, text: reason } : matchLogLine(at, text, LINES);
}

export function parseLogLine(line: string): LogRecord | undefined {
  const fields = parseJson(line);
  const text = valueAt(fields, 'debug') ?? valueAt(fields, 'error');
  const stamp = valueAt(fields, 'timestamp');
  const at = typeof stamp === 'string' ? Date.parse(stamp) : Number.NaN;
  if (typeof text !== 'string' || Number.isNaN(at)) return undefined;
  // A tool's own error text is logged as an `error` with no `event`. A JSON-RPC error is not.
  const quoted =
    valueAt(fields, 'error') !== undefined && valueAt(fields, 'event') === undefined && !DURING_CALLS.test(text);
  const record = recordOf(at, text);
  const [, starting, ending] = CALLED_TOOL.exec(text) ?? [];
  if (record) return { tool: starting ?? ending, ...record, quoted };
  return quoted ? { at, kind: 'tool-error', text: '' } : undefined;
}
