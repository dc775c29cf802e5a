// Turns the end of a tool call, as a client's session file has it, into a record of its connection.
import { readCallError } from '../../../model/call-error.js';
import type { LogRecord } from '../../adapter.js';

/** How the clients' own transports fail. Only the part that matches is kept. */
const TRANSPORT =
  /^Transport (?:closed|send error)|MCP transport closed|^MCP error -32000: Connection closed|^Auth required|^Unable to connect|^Unauthorized|^HTTP \d{3}: Invalid OAuth error response/;
/** Clients on the Rust SDK put the name of their transport's type, hundreds of characters long, before the reason. */
const RUST_TRANSPORT = /^Transport send error: .*\] error: (.{1,160})/s;

export function answeredCall(at: number, server: string): LogRecord {
  return { at, server, kind: 'call-answered', text: '' };
}

/** An error can quote the call's arguments or result, so only the words that name a broken link are kept. */
export function meaningOfError(error: string): Pick<LogRecord, 'kind' | 'text'> {
  const read = readCallError(error);
  switch (read.kind) {
    case 'link':
      return { kind: 'call-broke', text: read.words };
    case 'timeout':
      return { kind: 'call-timed-out', text: 'no answer came within its time limit' };
    case 'request':
      return { kind: 'call-answered', text: '' };
    case 'cancelled':
      return { kind: 'call-cancelled', text: '' };
    case 'other':
      return { kind: 'call-failed', text: '' };
  }
}

/** `error` is the client's account of a call that got no result. `tool` is kept if the link broke. */
export function failedCall(at: number, server: string, error: string, tool?: string): LogRecord[] {
  const message = error
    .slice(0, 2000)
    .replace(/^MCP request failed: /, '')
    .replace(/^(?:McpError: )?(?:MCP error|Mcp error:) /, 'MCP error ');
  const words = RUST_TRANSPORT.exec(message)?.[1] ?? TRANSPORT.exec(message)?.[0];
  if (words !== undefined) return [{ at, server, kind: 'call-broke', text: words, tool }];
  const meaning = meaningOfError(message);
  // Without a JSON-RPC code it may be the tool's own error, or a permission that the user denied.
  return meaning.kind === 'call-failed' && !message.startsWith('MCP error ') ? [] : [{ at, server, ...meaning }];
}
