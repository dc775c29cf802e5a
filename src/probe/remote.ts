import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { HttpBehaviour } from '../model/probe-facts.js';
import type { RemoteLaunch } from '../model/launch.js';
import { webAssemblyFailure } from '../model/webassembly.js';
import { failedResult, listedResult, NO_OUTPUT } from './conclusion.js';
import { Deadline, waitAtMost } from './deadline.js';
import { BadResponseError } from './failure.js';
import { readPages } from './pages.js';
import { ProbeFetch } from './probe-fetch.js';
import { MISMATCH_STATUSES, ProbeSession } from './session.js';
import type { ProbeOptions, ProbeResult } from './types.js';

const CLOSE_TIMEOUT_MS = 2000;
/** How long a look that only explains a failure may take. */
const SECOND_LOOK_MS = 2000;

/** For a probe that stands in for no client. */
const LENIENT: HttpBehaviour = { retriesWhenBusy: true, followsOtherOrigins: true, fallsBackToSse: true };

const TRANSPORTS = {
  http: { title: 'Streamable HTTP', other: 'sse', remedy: (asks = '"type": "http"') => `Use ${asks} in the entry.` },
  sse: {
    title: 'the older SSE transport',
    other: 'http',
    remedy: (asks = '"type": "sse"') =>
      `Use ${asks} in the entry. For a client without SSE, use the server's Streamable HTTP URL, which often ends in /mcp.`,
  },
} as const;

function addressOf(launch: RemoteLaunch): { url: URL; headers: Headers } {
  const url = URL.canParse(launch.url) ? new URL(launch.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error('its URL is not a valid http:// or https:// address');
  const headers = new Headers();
  // `fetch` refuses credentials in a URL.
  if (url.username || url.password) {
    const credentials = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set('authorization', `Basic ${Buffer.from(credentials).toString('base64')}`);
    url.username = '';
    url.password = '';
  }
  for (const [name, value] of Object.entries(launch.headers)) {
    try {
      headers.set(name, value);
    } catch {
      // Node's message would quote the value, which may be a secret.
      throw new Error(`its header ${name} holds a character that HTTP does not allow`);
    }
  }
  return { url, headers };
}

/** Puts the SDK's errors for an answer that it cannot read into our own words. */
function ownError(error: unknown, fetchError: unknown): unknown {
  if (error instanceof SseError) return fetchError ?? new BadResponseError(error.message);
  if (!(error instanceof Error)) return error;
  if (error instanceof SyntaxError || /ZodError/.test(error.name))
    return new BadResponseError('its answer is not JSON-RPC');
  return error.message.includes('content type') ? new BadResponseError(error.message) : error;
}

/** One session on the launch's own transport, closed again at its end. */
async function listOnce(launch: RemoteLaunch, options: ProbeOptions, deadline: Deadline): Promise<ProbeResult> {
  const isSse = launch.transport === 'sse';
  const http = new ProbeFetch(options.host.env, options.http ?? LENIENT, deadline, isSse);
  const session = new ProbeSession(options, deadline);
  session.onerror = (error) => {
    if (error instanceof SseError && session.era)
      deadline.fail(http.lastError ?? new BadResponseError('its event stream ended'));
  };
  const withFacts = (result: ProbeResult): ProbeResult => ({ ...result, seen: { ...result.seen, http: http.facts } });
  let transport: SSEClientTransport | StreamableHTTPClientTransport | undefined;
  try {
    const { url, headers } = addressOf(launch);
    const settings = { requestInit: { headers }, fetch: http.fetch };
    transport = isSse ? new SSEClientTransport(url, settings) : new StreamableHTTPClientTransport(url, settings);
    await session.open(transport);
    await readPages(session);
    return withFacts(listedResult(session, deadline, NO_OUTPUT));
  } catch (thrown) {
    const error = ownError(thrown, http.lastError);
    const ownFailure = webAssemblyFailure(error);
    if (ownFailure) throw new Error(ownFailure, { cause: thrown });
    return withFacts(failedResult(error, session, { ...NO_OUTPUT, isRemote: true }));
  } finally {
    if (transport instanceof StreamableHTTPClientTransport)
      await waitAtMost(CLOSE_TIMEOUT_MS, Promise.allSettled([transport.terminateSession()]));
    await transport?.close();
    await http.close();
  }
}

/** Whether an MCP server answers there. It has a short time of its own, since the probe's may be up. */
export async function answersAt(launch: RemoteLaunch, options: ProbeOptions): Promise<boolean> {
  const deadline = new Deadline({ ...options, timeoutMs: Math.min(options.timeoutMs, SECOND_LOOK_MS) });
  try {
    return (await listOnce(launch, options, deadline)).seen.handshake !== undefined;
  } finally {
    deadline.clear();
  }
}

/** A stateless Streamable HTTP server accepts an SSE client's GET, and then never names an endpoint. */
function mayBeOtherTransport({ kind, seen }: ProbeResult): boolean {
  const status = seen.http?.status;
  if (kind !== 'failed' || seen.handshake || status === undefined) return false;
  return MISMATCH_STATUSES.includes(status) || status === 406 || status === 200;
}

export async function listRemote(
  launch: RemoteLaunch,
  options: ProbeOptions,
  deadline: Deadline,
): Promise<ProbeResult> {
  const result = await listOnce(launch, options, deadline);
  if (!mayBeOtherTransport(result)) return result;
  const { title, other: transport } = TRANSPORTS[launch.transport];
  const other = { ...launch, transport };
  const { fallsBackToSse, triesHttpForSse, asksFor } = options.http ?? LENIENT;
  if (transport === 'sse' ? fallsBackToSse : triesHttpForSse) {
    const fallback = await listOnce(other, options, deadline);
    return fallback.seen.handshake || fallback.kind === 'needs-login' ? fallback : result;
  }
  if (!(await answersAt(other, options))) return result;
  return {
    kind: 'failed',
    diagnosis: {
      cause: 'wrong-transport',
      summary: 'wrong transport',
      remedy: TRANSPORTS[transport].remedy(asksFor?.[transport]),
    },
    message: `the server speaks ${TRANSPORTS[transport].title}, but the entry asks for ${title}`,
    stderr: '',
    seen: result.seen,
  };
}
