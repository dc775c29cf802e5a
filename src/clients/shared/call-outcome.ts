// Turns the end of a tool call, as a client's session file has it, into a record of its connection.
import { readCallError } from '../../model/call-error.js';
import type { LogRecord } from '../adapter.js';

/** How the clients' own transports fail. Only the part that matches is kept. */
const TRANSPORT =
  /^Transport closed|MCP transport closed|^MCP error -32000: Connection closed|(?<=^(?:MCP request failed: )?Transport send error: .*\] error: ).{1,160}|^(?:MCP request failed: )?Transport send error|^Auth required|^Unable to connect|^Unauthorized|^HTTP \d{3}: Invalid OAuth error response/s;

export function answeredCall(at: number, server: string): LogRecord {
  return { at, server, kind: 'call-answered', text: 'a call was answered' };
}

/**
 * `error` is the client's account of a call that got no result. It can quote the call's arguments, so the record keeps
 * only the words that name the failure. A call that the user cancelled says nothing, and gives no record.
 */
export function failedCall(at: number, server: string, error: string): LogRecord[] {
  const message = error.slice(0, 2000).replace(/^(?:McpError: )?(?:MCP error|Mcp error:) /, 'MCP error ');
  const words = TRANSPORT.exec(message)?.[0];
  const read = words === undefined ? readCallError(message) : ({ kind: 'link', words } as const);
  switch (read.kind) {
    case 'link':
      return [{ at, server, kind: 'call-broke', text: read.words }];
    case 'timeout':
      return [{ at, server, kind: 'call-timed-out', text: 'a call timed out' }];
    case 'request':
      return [answeredCall(at, server)];
    case 'cancelled':
      return [];
    case 'other': {
      const code = /^MCP error -?\d+/.exec(message)?.[0];
      return code ? [{ at, server, kind: 'call-failed', text: code }] : [];
    }
  }
}
