// Looks for the reason why a stdio server is running and has not answered the handshake.
import { LATEST_PROTOCOL_VERSION } from '@modelcontextprotocol/sdk/types.js';
import { waitAtMost } from './deadline.js';
import type { ProbeProcess } from './probe-process.js';
import { CLIENT } from './session.js';
import type { StdioTransport } from './stdio-transport.js';

const FRAMED_REPLY_WAIT_MS = 500;

/** A server that expects Content-Length headers says nothing until it gets one, so this sends it one. */
export async function usesContentLength(server: ProbeProcess, transport: StdioTransport): Promise<boolean> {
  if (transport.sawContentLength) return true;
  const params = { protocolVersion: LATEST_PROTOCOL_VERSION, capabilities: {}, clientInfo: CLIENT };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 'framed', method: 'initialize', params });
  const answered = new Promise((resolve) => server.stdout.once('data', resolve));
  // The line feeds end whatever a reader of headers has made of our first request.
  server.stdin.write(`\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  await waitAtMost(FRAMED_REPLY_WAIT_MS, answered);
  return transport.sawContentLength;
}
