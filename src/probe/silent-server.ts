// Looks for the reason why a stdio server is running and has not answered the handshake.
import { LATEST_PROTOCOL_VERSION } from '@modelcontextprotocol/sdk/types.js';
import type { RemoteLaunch } from '../model/launch.js';
import { osOf } from '../os/index.js';
import { waitAtMost } from './deadline.js';
import type { ProbeProcess } from './probe-process.js';
import { CLIENT } from './session.js';
import type { StdioTransport } from './stdio-transport.js';
import type { ProbeFailure, ProbeOptions } from './types.js';

const FRAMED_REPLY_WAIT_MS = 500;
const MAX_ADDRESSES = 3;
const USUAL_ENDPOINTS = [
  ['http', '/mcp'],
  ['http', '/'],
  ['sse', '/sse'],
] as const;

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

/** Adds what the server's ports show. A port alone proves nothing, since it may be for metrics or a debugger. */
export async function withOpenPorts(
  failure: ProbeFailure,
  server: ProbeProcess,
  options: ProbeOptions,
): Promise<ProbeFailure> {
  const addresses = (await osOf(options.host).loopbackListeners(server.survivors())).slice(0, MAX_ADDRESSES);
  if (addresses.length === 0) return failure;
  const { answersAt } = await import('./remote.js');
  const launches = addresses.flatMap((address) =>
    USUAL_ENDPOINTS.map(
      ([transport, path]): RemoteLaunch => ({ transport, url: `http://${address}${path}`, headers: {} }),
    ),
  );
  const http = { retriesWhenBusy: false, followsOtherOrigins: false, fallsBackToSse: false } as const;
  const answers = await Promise.all(launches.map((launch) => answersAt(launch, { ...options, http })));
  const found = launches[answers.indexOf(true)];
  if (!found) {
    const remedy = `${failure.diagnosis.remedy} If it serves MCP on that port, give the entry its URL.`;
    return {
      ...failure,
      diagnosis: { ...failure.diagnosis, remedy },
      message: `it listens on ${addresses.join(' and ')}, but ${failure.message}`,
    };
  }
  return {
    ...failure,
    diagnosis: {
      cause: 'wrong-transport',
      summary: 'wrong transport',
      remedy: `Start it in its stdio mode, often with --stdio or --transport stdio. Or run it yourself, and give the entry "type": "${found.transport}" and that URL.`,
    },
    message: `it serves MCP over HTTP at ${found.url}, and does not answer on stdio`,
  };
}
