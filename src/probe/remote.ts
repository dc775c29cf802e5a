import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { MEBIBYTE } from '../files/text-file.js';
import type { Environment } from '../model/host.js';
import type { RemoteLaunch } from '../model/launch.js';
import { parseJson, valueAt } from '../model/record.js';
import { waitAtMost, type Deadline } from './deadline.js';
import { HttpStatusError, BadResponseError, quote } from './failure.js';
import type { HttpRoute } from './proxy-route.js';
import { routeTo } from './route.js';
import { isProtocolMismatch, type ProbeSession } from './session.js';

const MAX_TOTAL_BYTES = 64 * MEBIBYTE;
const CLOSE_TIMEOUT_MS = 2000;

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

async function statusErrorOf(response: Response, inSession: boolean): Promise<HttpStatusError> {
  const { status, headers } = response;
  if (status === 401 || (status === 403 && headers.has('www-authenticate')))
    return new HttpStatusError(status, '', true);
  if (status === 404 && inSession) return new HttpStatusError(status, 'session not found');
  const body = await response.text().catch(() => '');
  const message = valueAt(parseJson(body), 'error', 'message') ?? body.trim().split('\n')[0];
  const isText = typeof message === 'string' && message !== '' && !message.startsWith('<');
  return new HttpStatusError(status, isText ? quote(message) : response.statusText);
}

/**
 * A `fetch` that limits how much a server can send and follows no redirect to another origin. It also passes each
 * error to `onError`, since the SDK reduces some of them to text.
 */
function probeFetch(
  route: HttpRoute,
  origin: string,
  deadline: Deadline,
  onError: (error: unknown) => void,
): FetchLike {
  let bytes = 0;
  const bounded = (source: ReadableStream<Uint8Array>, isReply: boolean): ReadableStream<Uint8Array> => {
    const reader = source.getReader();
    let cancelled = false;
    return new ReadableStream({
      async pull(controller) {
        try {
          const { done, value } = await reader.read();
          if (cancelled) return;
          if (done) return controller.close();
          bytes += value.length;
          if (bytes > MAX_TOTAL_BYTES) throw new BadResponseError(`it sent over ${MAX_TOTAL_BYTES / MEBIBYTE} MiB`);
          controller.enqueue(value);
        } catch (error) {
          if (isReply || error instanceof BadResponseError) deadline.fail(error);
          throw error;
        }
      },
      cancel(reason) {
        cancelled = true;
        return reader.cancel(reason);
      },
    });
  };

  const exchange: FetchLike = async (url, init) => {
    const headers = new Headers(init?.headers);
    const method = typeof init?.body === 'string' ? valueAt(parseJson(init.body), 'method') : undefined;
    const isModern = (headers.get('mcp-protocol-version') ?? '') >= '2026';
    if (isModern && typeof method === 'string') headers.set('mcp-method', method);
    const raw = await route.fetch(url, { ...init, headers, redirect: 'manual' });
    const location = raw.status >= 300 && raw.status < 400 ? raw.headers.get('location') : null;
    if (location !== null) {
      const target = new URL(location, url).origin;
      // The SDK follows a redirect within the origin. The entry's headers are not meant for any other.
      if (target === origin) return raw;
      await raw.body?.cancel();
      throw new HttpStatusError(raw.status, `it redirects to another origin, ${target}, which a probe does not follow`);
    }
    const response = raw.body ? new Response(bounded(raw.body, raw.ok && init?.method === 'POST'), raw) : raw;
    if (response.ok) return response;
    throw await statusErrorOf(response, headers.has('mcp-session-id') || /[?&]session_?id=/i.test(String(url)));
  };
  return (url, init) =>
    exchange(url, init).catch((error: unknown) => {
      onError(error);
      throw error;
    });
}

function isUnreadable(error: unknown): error is Error {
  return error instanceof Error && (error instanceof SyntaxError || /ZodError/.test(error.name));
}

/** Opens a session over HTTP, uses it and closes it. If Streamable HTTP is turned down, it tries the older SSE. */
export async function withRemote<T>(
  launch: RemoteLaunch,
  env: Environment,
  deadline: Deadline,
  newSession: () => ProbeSession,
  use: (session: ProbeSession) => Promise<T>,
): Promise<T> {
  const { url, headers } = addressOf(launch);
  const route = await routeTo(url, env);
  let fetchError: unknown;
  const options = {
    requestInit: { headers },
    fetch: probeFetch(route, url.origin, deadline, (error) => (fetchError = error)),
  };

  const attempt = async (transport: Transport, session: ProbeSession): Promise<T> => {
    fetchError = undefined;
    session.onerror = (error) => {
      if (error instanceof SseError && session.era)
        deadline.fail(fetchError ?? new BadResponseError('its event stream ended'));
    };
    try {
      await session.open(transport);
      return await use(session);
    } catch (error) {
      if (error instanceof SseError) throw fetchError ?? new BadResponseError(error.message);
      if (isUnreadable(error)) throw new BadResponseError('its answer is not JSON-RPC');
      throw error instanceof Error && error.message.includes('content type')
        ? new BadResponseError(error.message)
        : error;
    } finally {
      if (transport instanceof StreamableHTTPClientTransport)
        await waitAtMost(CLOSE_TIMEOUT_MS, Promise.allSettled([transport.terminateSession()]));
      await transport.close();
    }
  };

  const session = newSession();
  try {
    if (launch.transport === 'sse') return await attempt(new SSEClientTransport(url, options), session);
    return await attempt(new StreamableHTTPClientTransport(url, options), session);
  } catch (httpError) {
    if (launch.transport === 'sse' || session.era || !isProtocolMismatch(httpError)) throw httpError;
    const fallback = newSession();
    return await attempt(new SSEClientTransport(url, options), fallback).catch((error: unknown) => {
      throw fallback.era || (error instanceof HttpStatusError && error.needsLogin) ? error : httpError;
    });
  } finally {
    await route.close();
  }
}
