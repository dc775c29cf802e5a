// What Claude Code's log shows of a server's definition, for a server that is in no file.
import { isRecord, parseJson, valueAt } from '../../model/record.js';
import type { LoggedDetails } from '../adapter.js';

/** The client adds these by itself. */
const OWN_HEADERS = /^(?:user-agent|accept-encoding)$/i;
const SPAWN = /^Starting connection with timeout|^version negotiation probe .*; respawning/;

export function parseDetails(line: string): LoggedDetails {
  const fields = parseJson(line);
  // Not `error` lines, which may hold a tool's own text.
  const text = valueAt(fields, 'debug');
  if (typeof text !== 'string') return {};
  if (SPAWN.test(text)) return { spawnedAt: Date.parse(String(valueAt(fields, 'timestamp'))) || undefined };
  if (text.startsWith('SSE transport initialized')) return { transport: 'sse' };
  const url = /^Initializing HTTP transport to (\S+)/.exec(text)?.[1];
  if (url) return { transport: 'http', url };
  const options = /^HTTP transport options: (.*)/.exec(text)?.[1];
  if (options) {
    const headers = valueAt(parseJson(options), 'headers');
    const plain = isRecord(headers) && Object.keys(headers).every((name) => OWN_HEADERS.test(name));
    return { isComplete: plain && !options.includes('REDACTED') };
  }
  // A WebSocket, or a connector that Anthropic's servers relay, has no process either.
  return /^Successfully connected \(transport: (?!stdio|sse|http|sdk)/.test(text) ? { transport: 'http' } : {};
}
